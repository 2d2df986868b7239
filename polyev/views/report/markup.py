"""The parts of a report in Markdown, and that as one self-contained page."""

import base64
import html
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt

from polyev.views.formats import printable
from polyev.views.tables import Table

# What Markdown, GitHub's maths or an automatic link would act on.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|$&~#]|:(?=//)|(?<=www)\.")
# What would start a list or a rule at the head of a line.
_OPENING = re.compile(r"^(?=[-+=])|^\d+(?=[.)] )")


class Markdown(str):
    """A block that is marked up already. Any other string is a paragraph of plain text."""


Block = str | Table


def _inline(text: str, bold: bool = False) -> str:
    text = _ACTIVE.sub(r"\\\g<0>", printable(text).strip())
    return f"**{text}**" if bold and text else text


def _line(text: str) -> str:
    return _OPENING.sub(r"\g<0>\\", _inline(text))


def heading(text: str, level: int = 2) -> Markdown:
    return Markdown(f"{'#' * level} {_line(text)}")


def strong(text: str) -> Markdown:
    return Markdown(_inline(text, bold=True))


def bullets(items: Iterable[str]) -> Markdown:
    return Markdown("\n".join(f"- {_line(item)}" for item in items if item))


def picture(file: str, description: str) -> Markdown:
    return Markdown(f"![{description}]({file})")


def verbatim(lines: Iterable[str]) -> Markdown:
    text = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markdown(f"{fence}\n{text}\n{fence}")


def _block(block: Block) -> str:
    if not isinstance(block, Table):
        return block if isinstance(block, Markdown) else _line(block)
    rows = [list(map(_inline, block.headers))]
    rows.append([":--" if k in block.words else "--:" for k in range(len(block.headers))])
    for number, row in enumerate(block.rows):
        rows.append([_inline(text, block.stands_out(number, k)) for k, text in enumerate(row)])
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", _line(block.note)]).strip()


def to_markdown(blocks: Iterable[Block]) -> str:
    """The blocks as one document, in which users' text stays text."""
    return "\n\n".join(map(_block, filter(None, blocks))) + "\n"


def to_html(markdown: str) -> str:
    """This preset has tables, and passes no raw HTML."""
    return str(MarkdownIt("js-default").render(markdown))


def to_page(markdown: str, title: str, pictures: Mapping[str, bytes]) -> str:
    """A page with its style and pictures inside it, and no script."""
    body, page = to_html(markdown), Path(__file__).with_name("page.html").read_text("utf-8")
    for name, content in pictures.items():
        encoded = base64.b64encode(content).decode()
        body = body.replace(f'src="{name}"', f'src="data:image/png;base64,{encoded}"')
    return Template(page).substitute(title=html.escape(printable(title)), body=body)

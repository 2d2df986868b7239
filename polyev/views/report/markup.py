"""The blocks of a report as Markdown, and as one self-contained page."""

import base64
import html
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.results.residuals import summarise_residuals
from polyev.views import sentences
from polyev.views.equations import equation_lines
from polyev.views.formats import printable
from polyev.views.report.content import Block, Bullets, Heading, Picture, Verbatim, Verdict
from polyev.views.tables import Table
from polyev.views.verdicts import curve_verdict

# What Markdown, GitHub's maths or an automatic link would act on.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|$&~#]|:(?=//)|(?<=www)\.")
# What would start a list or a rule at the head of a line.
_OPENING = re.compile(r"^(?=[-+=])|^\d+(?=[.)] )")


def escape_inline(text: str) -> str:
    """Text that Markdown shows as it is, within a line."""
    return _ACTIVE.sub(r"\\\g<0>", printable(text).strip())


def escape(text: str) -> str:
    """The same, for text that starts a line."""
    return _OPENING.sub(r"\g<0>\\", escape_inline(text))


def to_markdown(blocks: Iterable[Block]) -> str:
    """The blocks as Markdown."""
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {escape(block.text)}"
    if isinstance(block, Verdict):
        return f"**{escape_inline(block.text)}**"
    if isinstance(block, Bullets):
        return "\n".join(f"- {escape(item)}" for item in block.items)
    if isinstance(block, Picture):
        return f"![{block.description}]({block.file})"
    if isinstance(block, Verbatim):
        text = "\n".join(map(printable, block.lines))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}\n{text}\n{fence}"
    return _table(block) if isinstance(block, Table) else escape(block)


def _table(table: Table) -> str:
    def cell(text: str, bold: bool) -> str:
        text = escape_inline(text)
        return f"**{text}**" if bold and text else text

    rows = [[cell(text, False) for text in table.headers]]
    rows.append([":--" if k in table.words else "--:" for k in range(len(table.headers))])
    rows += [
        [cell(text, table.stands_out(number, k)) for k, text in enumerate(row)]
        for number, row in enumerate(table.rows)
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", escape(table.note)] if table.note else lines)


def fit_as_html(fit: Fit) -> str:
    """A few lines for a notebook. The class keeps MathJax away from a user's dollar signs."""
    settings = [*sentences.settings_lines(Result(fit, ())), curve_verdict(fit)]
    settings = [*filter(None, settings), f"Curve: {sentences.curves_used(fit)}"]
    residuals = sentences.residual_lines(summarise_residuals(fit), fit)
    parts = ("p", settings), ("pre", equation_lines(fit)), ("p", residuals)
    body = "".join(
        f"<{tag}>{'<br>'.join(html.escape(printable(line)) for line in lines)}</{tag}>"
        for tag, lines in parts
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def to_html(blocks: Iterable[Block], title: str, pictures: Mapping[str, bytes]) -> str:
    """A page with its style and pictures inside it, and no script."""
    from jinja2 import Template

    def shown(value: object) -> object:
        return printable(value) if type(value) is str else value

    page = Path(__file__).with_name("page.html").read_text("utf-8")
    template = Template(page, autoescape=True, trim_blocks=True, finalize=shown)
    encoded = {name: base64.b64encode(content).decode() for name, content in pictures.items()}
    return str(template.render(title=title, blocks=blocks, pictures=encoded))

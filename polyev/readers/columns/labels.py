"""Columns of labels, which split the rows into groups or choose among them."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Integers
from polyev.readers.cells import is_number, parse_cell


def tidy(label: str) -> str:
    """A label without padding, and with its spaces and accents written one way."""
    return unicodedata.normalize("NFC", " ".join(label.replace("\0", " ").split()))


def group_rows(cells: Sequence[str]) -> dict[str, Integers]:
    """The rows that hold each label, in the sequence in which the labels first appear."""
    labels: dict[str, int] = {}
    code_of = {cell: labels.setdefault(tidy(cell), len(labels)) for cell in dict.fromkeys(cells)}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
    ends = np.cumsum(np.bincount(codes))
    return dict(zip(labels, np.split(np.argsort(codes, kind="stable"), ends[:-1]), strict=False))


def combined_groups(columns: Sequence[Sequence[str]]) -> dict[tuple[str, ...], Integers]:
    """The rows that hold each combination of several columns' labels, as they first appear."""
    groups: dict[tuple[str, ...], Integers] = {
        (label,): rows for label, rows in group_rows(columns[0]).items()
    }
    for cells in columns[1:]:
        groups = {
            (*labels, label): rows[within]
            for labels, rows in groups.items()
            for label, within in group_rows([cells[row] for row in rows.tolist()]).items()
        }
    return dict(sorted(groups.items(), key=lambda group: group[1][0]))


def matching_labels(labels: Sequence[str], value: str) -> list[str]:
    """The labels that a typed value means: itself, else the same number, else in another case."""
    value = tidy(value)
    if is_number(value) and len(value) < 16:  # longer identifiers may differ beyond a float
        return [label for label in labels if is_number(label) and _same_number(label, value)]
    if value in labels:
        return [value]
    others = [label for label in labels if label.casefold() == value.casefold()]
    return others if len(others) == 1 else []


def _same_number(one: str, other: str) -> bool:
    return one == other or parse_cell(one, "," in one) == parse_cell(other, "," in other)

"""Every row of an input, with what became of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import OptionError
from polyev.data.dataset import Dataset
from polyev.readers.cells import cell_text


class WholeTable(NamedTuple):
    """Every row of data in the input's sequence, or with ``--by`` every row of one group.

    Attributes
    ----------
    columns
        The text of every column, by name. A name that is repeated gains its column's number.
    x, y : (n_rows,)
        In the dataset's units, with NaN where there is no value.
    status : (n_rows,)
        ``used``, ``excluded`` by the user's choice of rows, or ``missing``.
    rows : (n_rows,)
        The index of each used row in the dataset, and -1 for the others.
    """

    columns: Mapping[str, Sequence[str]]
    x: Floats
    y: Floats
    status: NDArray[np.object_]
    rows: Integers


def whole_table(data: Dataset) -> WholeTable:
    """The rows from which a dataset was made.

    A file must have been loaded with ``keep_rows=True``. Arrays and data frames need nothing, and
    their columns are x and y. Give the dataset that was fitted, before any logs were taken.
    """
    source, kept = data.source, data.source.input_rows
    if kept is None:
        raise OptionError("the file's other rows were not kept. Load it with keep_rows=True.")
    used = np.isin(kept.line_numbers.at(np.arange(len(kept.x))), source.lines(range(data.n_points)))
    status = np.array(["missing", "used", "excluded"], object)[used + 2 * kept.excluded]
    columns = kept.columns
    if not columns:
        x, y = ([cell_text(v) if v == v else "" for v in part.tolist()] for part in kept[:2])
        if source.dates is not None:
            x = [text and source.dates.to_text(float(text)) for text in x]
        columns = {source.x: x, source.y if source.y != source.x else f"{source.y} (2)": y}
    return WholeTable(columns, kept.x, kept.y, status, np.where(used, used.cumsum() - 1, -1))

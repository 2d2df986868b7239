"""The checks that every dataset passes, and the lines that its rows keep."""

import numpy as np
import pytest

import polyev
from polyev.data.dataset import Source, make_dataset, rows_to_fit
from polyev.data.lines import LineNumbers

X = np.arange(20.0)


def with_gaps(count):
    return np.where(count > X, np.nan, 1.0)


def test_up_to_a_tenth_of_the_rows_may_lack_their_error_bar():
    assert rows_to_fit(make_dataset(X, X, with_gaps(2), Source()), False).n_points == 18
    for count in (3, 20):
        data = make_dataset(X, X, with_gaps(count), Source())
        assert rows_to_fit(data, True).n_points == 20
        with pytest.raises(polyev.DataError, match="--y-error none"):
            rows_to_fit(data, False)


def test_errors_in_x_may_be_zero_or_one_for_all():
    assert make_dataset(X, X, None, Source(), X).x_sigma.tolist() == X.tolist()
    assert make_dataset(X, X, None, Source(), 0.5).x_sigma.tolist() == [0.5] * 20
    assert make_dataset(X, X, None, Source(), with_gaps(1)).source.dropped_lines == (1,)
    for errors in (-X, with_gaps(3)):
        with pytest.raises(polyev.DataError, match="--x-error none"):
            make_dataset(X, X, None, Source(), errors)


@pytest.mark.parametrize("seed", range(10))
def test_line_numbers_survive_any_choice_of_rows(seed):
    random = np.random.default_rng(seed)
    lines = np.cumsum(random.choice([1, 1, 1, 2, 7], 50))
    rows = np.flatnonzero(random.random(50) < 0.6)
    chosen = LineNumbers.from_lines(lines).subset(rows)
    assert chosen.at(np.arange(len(rows))).tolist() == lines[rows].tolist()

"""Every layout of the coefficients gives the same vectors."""

import io
import json

import numpy as np
import pytest
from scipy.io import savemat

import polyev

X = np.arange(1.0, 7)
B = [[25.0], [-9.0, 10.0], [1.0, 2.0, 1.25], [1.5, 2.0, 1.25, 0.0]]
Y = np.polyval(B[2][::-1], X)
POINTS = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


def padded(filler, vectors=B):
    return np.array([b + [filler] * (4 - len(b)) for b in vectors])


def cells(shape):
    array = np.empty(len(B), object)
    array[:] = [np.array(b) for b in B]
    return array.reshape(shape)


def mat(**variables):
    buffer = io.BytesIO()
    savemat(buffer, variables)
    return buffer.getvalue()


def vectors(data):
    return [b.tolist() for b in data.coefficients.values()]


IN_MAT = {
    "cell row": {"b": cells((1, 4))},
    "cell column": {"B": cells((4, 1))},
    "rows, zeros": {"b": padded(0)},
    "rows, NaN": {"b": padded(np.nan)},
    "columns, zeros": {"b": padded(0).T},
    "columns, NaN": {"b": padded(np.nan).T},
    "numbered": {f"b{k}": b for k, b in enumerate(B)},
    "struct": {"b": {f"degree{k}": b for k, b in enumerate(B)}},
    "degree column": {"b": np.column_stack([range(4), padded(0)])},
    "in another struct": {"model": {"b": cells((1, 4))}},
    "struct array": {"b": np.array([(k, b) for k, b in enumerate(B)], [("p", "O"), ("c", "O")])},
}


@pytest.mark.parametrize("name", IN_MAT)
def test_layouts_in_a_mat_file(read, name):
    assert vectors(read(mat(x=X, y=Y, **IN_MAT[name]))) == B
    assert vectors(read(POINTS, b=mat(**IN_MAT[name]))) == B


IN_TEXT = {
    "ragged": "25\n-9,10\n1,2,1.25\n1.5,2,1.25,0\n",
    "spaces": "25\n-9 10\n1 2 1.25\n1.5 2 1.25 0\n",
    "decimal commas": "25;;;\n-9;10;;\n1;2;1,25;\n1,5;2;1,25;0\n",
    "zeros": "25,0,0,0\n-9,10,0,0\n1,2,1.25,0\n1.5,2,1.25,0\n",
    "bare degree column": "0,25\n1,-9,10\n2,1,2,1.25\n3,1.5,2,1.25,0\n",
    "header": "degree,b0,b1,b2,b3\n0,25,,,\n1,-9,10,,\n2,1,2,1.25,\n3,1.5,2,1.25,0\n",
    "header backwards": "b3,b2,b1,b0,rss\n,,,25,9\n,,10,-9,8\n,1.25,2,1,7\n0,1.25,2,1.5,6\n",
    "labels": "flat,25\nline,-9,10\nbowl,1,2,1.25\ncubic,1.5,2,1.25,0\n",
    "padded, with a degree column": "0,25,0,0,0\n1,-9,10,0,0\n2,1,2,1.25,0\n3,1.5,2,1.25,0\n",
    "R": '"","V1","V2","V3","V4"\n"1",25,NA,NA,NA\n"2",-9,10,NA,NA\n'
    '"3",1,2,1.25,NA\n"4",1.5,2,1.25,0',
    "pandas": "0,1,2,3\n25,,,\n-9,10,,\n1,2,1.25,\n1.5,2,1.25,0\n",
    "numbered models": "model,b0,b1,b2,b3\n1,25,,,\n2,-9,10,,\n3,1,2,1.25,\n4,1.5,2,1.25,0\n",
    "JSON list": json.dumps(B),
    "JSON object": json.dumps({"coefficients": B}),
}


@pytest.mark.parametrize("name", IN_TEXT)
def test_layouts_in_a_coefficient_file(read, name):
    assert vectors(read(POINTS, b=IN_TEXT[name])) == B


@pytest.mark.parametrize(
    "b",
    [
        "const,x1,x2\n1,2,1.25",
        "x^2,x,intercept\n1.25,2,1",
        "1,x,x^2\n1,2,1.25",
        "a,b,d\n1,2,1.25",
        "Polynomial degree,const,lin,quad\n2,1,2,1.25",
        ",b\n0,1\n1,2\n2,1.25",
        "power,coefficient\n2,1.25\n1,2\n0,1",
        "b2,1.25\nb1,2\nb0,1",
        '{"b": {"degree": 2, "coef": [1, 2, 1.25]}}',
        '{"b": {"c2": 1.25, "c1": 2, "c0": 1}}',
        '{"b0": 1, "b1": 2, "b2": 1.25}',
    ],
)
def test_one_vector_with_named_terms(read, b):
    assert vectors(read(POINTS, b=b)) == [B[2]]


def test_descending_does_not_undo_what_the_names_say(read):
    assert vectors(read(POINTS, b=IN_TEXT["header backwards"], descending=True)) == B


def test_one_vector_and_a_set_that_starts_above_zero(read):
    assert vectors(read(mat(x=X, y=Y, b=B[2]))) == [B[2]]
    assert vectors(read(mat(x=X, y=Y, b=padded(0, B[1:])))) == B[1:]


def test_polyfits_sequence_is_noticed_and_can_be_stated(read):
    backwards = [b[::-1] for b in B[2:]]
    with pytest.raises(polyev.DataError, match=r"--descending.*--ascending"):
        read(POINTS, b=json.dumps(backwards))
    assert vectors(read(POINTS, b=json.dumps(backwards), descending=True)) == B[2:]
    assert vectors(read(POINTS, b=json.dumps(backwards), descending=False)) == backwards


def test_polyfit_rows_padded_on_the_left(read):
    assert vectors(read(mat(x=X, y=Y, b=padded(0)[:, ::-1]), descending=True)) == B


def test_a_column_called_b_is_no_coefficients(read):
    assert not read(json.dumps({"x": [1, 2, 3], "y": [2, 3, 5], "b": [0, 1, 0]})).coefficients


@pytest.mark.parametrize(
    ("b", "message"),
    [
        ("1\n1,2\n3,4\n1,2,3\n", "both have degree 1"),
        ("Rows,7\nb0,b1\n1,2\n", "line 2.*between"),
        ("1,,3", "position 2"),
        ("1,two,3", "line 1.*'two'"),
        ("1,2,#VALUE!", "line 1.*#VALUE"),
        ("b0,b2\n1,3", "b0 and b2"),
        ("a,b1,b2\n1,2,3", "a, b1 and b2"),
        ("0\n1.1\n2.1", "line 1.*name or the constant"),
        ("1\n1,2o\n", "line 2.*'2o'"),
        ("degree,b0,b1\n0,1,2\n1,1,2\n", "line 2.*degree 0"),
        ("[[1], [1, null, 2]]", "vector 2.*position 2"),
        (",".join(["1"] * 32), "degree 31.*limit of 30"),
        ("[[1, 2], [3, 4]]", "neither one degree per row"),
        ('{"a": [1]}', "no b or coefficients"),
    ],
)
def test_refuses_by_cause(read, b, message):
    with pytest.raises(polyev.DataError, match=f"b.txt.*{message}"):
        read(POINTS, b=b)

"""MAT and JSON files, the stated limits, and damaged bytes."""

import io
import json
import random
import struct
import sys
import zlib

import numpy as np
import pytest
from conftest import DATA, codes
from scipy import sparse
from scipy.io import savemat

import polyev

h5py = pytest.importorskip("h5py", reason="it has no build for this Python")

X, Y = [1, 2, 3, 200], [10.5, -20.25, 30.0, 1040.5]


def mat(variables, **options):
    buffer = io.BytesIO()
    savemat(buffer, variables, **options)
    return buffer.getvalue()


def mat73(fill):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", userblock_size=512) as file:
        fill(file)
    return b"MATLAB 7.0 MAT-file".ljust(512) + buffer.getvalue()[512:]


def with_cell(file):
    file["x"], file["y"] = [X], [Y]
    parts = [file.create_dataset(f"#refs#/{k}", data=np.ones((k + 1, 1))).ref for k in range(3)]
    file.create_dataset("b", data=np.array(parts, h5py.ref_dtype)[:, None])


def element(kind, payload):
    return struct.pack("<II", kind, len(payload)) + payload + bytes(-len(payload) % 8)


def opaque(name, kind):
    """A MATLAB object, as MATLAB stores it."""
    flags, reference = element(6, struct.pack("<II", 17, 0)), mat({"a": np.uint32([1])})[128:]
    return element(14, flags + b"".join(element(1, s) for s in (name, b"MCOS", kind)) + reference)


def array(name, kind, shape, *parts):
    """A MAT v5 array of this class, made of these elements."""
    flags, size = element(6, struct.pack("<II", kind, 0)), element(5, struct.pack("<ii", *shape))
    return element(14, flags + size + element(1, name) + b"".join(parts))


def octave_text(name):
    """Octave states the size of text in bytes."""
    return array(name, 4, (1, 4), element(16, "µg/".encode()))


def struct_with(extra):
    names = element(5, struct.pack("<i", 2)) + element(1, b"x\0z\0y\0")
    x, y = (array(b"", 6, (1, 4), element(9, np.array(v, "<f8").tobytes())) for v in (X, Y))
    return mat({}) + array(b"run", 2, (1, 1), names, x, extra, y)


def struct73(file):
    run = file.create_group("run")
    run["volts"], run["amps"], run["good"] = [X], [Y], np.ones((1, 4), "u1")
    run["good"].attrs["MATLAB_class"] = np.bytes_("logical")
    fields = np.empty(3, object)
    fields[:] = [np.frombuffer(name, "S1") for name in (b"volts", b"amps", b"good")]
    run.attrs.create("MATLAB_fields", fields, dtype=h5py.vlen_dtype(np.dtype("S1")))


RECORDS = [{"x": x, "y": y} for x, y in zip(X, Y, strict=True)]
CLEAN = {
    "v4": mat({"x": np.array(X, float), "y": Y}, format="4"),
    "v6": mat({"x": X, "y": Y}, oned_as="column"),
    "v7": mat({"x": X, "y": Y, "note": "text"}, do_compression=True),
    "uint8 and single": mat({"X": np.uint8(X), "Y": np.float32(Y)}),
    "struct": mat({"run": {"x": X, "y": Y}, "fit": {"sigma": 3}}),
    "x beside a design matrix X": mat({"X": np.ones((4, 2)), "x": X, "y": Y}),
    "one matrix": mat({"data": np.column_stack([X, Y])}),
    "beside a table": mat({"x": X, "y": Y}) + opaque(b"T", b"table"),
    "v7.3": mat73(with_cell),
    "object": json.dumps({"y": Y, "x": X, "title": "run"}),
    "nested object": json.dumps({"meta": {"n": 4}, "data": RECORDS}),
    "beside a mask": mat({"t": X, "good": np.ones(4, bool), "v": Y}),
    "null sigma": json.dumps({"x": X, "y": Y, "sigma": None}),
    "records with a text b": json.dumps([record | {"b": "left"} for record in RECORDS]),
    "beside a sparse matrix": mat({"x": X, "y": Y, "s": sparse.eye(3), "sigma": []}),
    "records": json.dumps(RECORDS),
    "lines": "\n".join(map(json.dumps, RECORDS)) + "\n\n",
    "pairs": json.dumps(list(zip(X, Y, strict=True))),
    "numbers as text": json.dumps({"x": list(map(str, X)), "y": Y}),
    "pandas": json.dumps({"x": dict(enumerate(X)), "y": dict(enumerate(Y))}),
    "saved twice": mat({"x": X, "y": [0, 0, 0, 1]}) + mat({"y": Y})[128:],
    "v4 saved twice": mat({"x": X, "y": [0.0, 1]}, format="4") + mat({"y": Y}, format="4"),
    "beside Octave's text": mat({"x": X, "y": Y}) + octave_text(b"unit"),
    "struct with Octave's text": struct_with(octave_text(b"")),
    "struct with a large sparse field": mat({"run": {"x": X, "s": sparse.eye(20_000), "y": Y}}),
    "struct with a sparse mask": mat({"run": {"x": X, "s": sparse.eye(3, dtype=bool), "y": Y}}),
    "struct with a mask": mat({"run": {"volts": X, "amps": Y, "good": np.ones(4, bool)}}),
    "v7.3 struct with a mask": mat73(struct73),
    "lines of pairs": "\n".join(map(json.dumps, zip(X, Y, strict=True))),
    "rows under names": json.dumps([["y", "x"], *zip(Y, X, strict=True)]),
    "pandas split": json.dumps(
        {"columns": ["a", "b2"], "index": [2, 0, 3, 1], "data": list(zip(X, Y, strict=True))}
    ),
    "pandas index of labels": json.dumps(dict(zip("abcd", RECORDS, strict=True))),
    "pandas, with rows taken out": json.dumps(
        {"columns": ["dose", "a"], "index": [0, 1, 5, 7], "data": list(zip(X, Y, strict=True))}
    ),
    "beside text named b": mat({"x": X, "y": Y, "b": "batch 7", "b1": "text"}),
    "struct with text named b": mat({"run": {"x": X, "y": Y, "b": "batch 7"}}),
    "beside a struct of text named b": mat({"x": X, "y": Y, "b": {"who": "Ann"}}),
    "beside words named b": json.dumps({"x": X, "y": Y, "b": ["left", "right"]}),
    "one cell matrix": mat({"data": np.array([["y", "x"], *zip(Y, X, strict=True)], object)}),
    "pandas Series": json.dumps(dict(zip(X, Y, strict=True))),
    "a web service's status": json.dumps({"x": X, "y": Y, "error": 0}),
    "pandas index": json.dumps(dict(enumerate(RECORDS))),
    "UTF-16": json.dumps(RECORDS).encode("utf-16"),
}


@pytest.mark.parametrize("name", CLEAN)
def test_reads_like_a_clean_file(read, name):
    data = read(CLEAN[name])
    assert (data.x.tolist(), data.y.tolist(), data.sigma) == (X, Y, None)


@pytest.mark.parametrize("name", ["v4", "v7", "v7.3", "lines"])
def test_every_format_works_on_standard_input(run_json, name):
    assert run_json("loglik", "-", "--sigma", 500, stdin=CLEAN[name])["input"]["n_points"] == 4


def test_v73_cells_and_transposed_matrices(read):
    def with_matrix(file):
        file["x"], file["y"], file["b"] = [X], [Y], np.array([[1, 2, 0], [3, 4, 5.0]]).T

    assert list(read(CLEAN["v7.3"]).coefficients) == [0, 1, 2]
    assert read(mat73(with_matrix), descending=False).coefficients[2].tolist() == [3, 4, 5]


def test_v73_without_h5py_names_the_remedy(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    monkeypatch.delitem(sys.modules, "polyev.readers.mat.hdf5", raising=False)
    with pytest.raises(polyev.DataError, match="pip install h5py"):
        read(CLEAN["v7.3"])


def test_error_bars_and_missing_values(read):
    assert read(mat({"x": X, "y": Y, "sigma": 2})).sigma == 2
    lines = '{"x": 1, "y": 2, "dy": 1}\n\n{"x": 2, "dy": 1}\n{"x": 3, "y": 4, "dy": 2}\n'
    data = read(lines)
    assert (data.sigma.tolist(), data.source.dropped_lines) == ([1, 2], (3,))


def test_unnamed_mat_variables_draw_a_warning(read):
    assert "columns_by_position" in codes(polyev.loglik(read(mat({"volts": X, "amps": Y}))))


def huge_mat(rows):
    """A compressed x whose header claims `rows` numbers."""
    head = element(6, struct.pack("<II", 6, 0)) + element(5, struct.pack("<ii", rows, 1))
    body = head + element(1, b"x") + struct.pack("<II", 2, rows)
    packed = zlib.compress(struct.pack("<II", 14, len(body) + rows) + body + bytes(1000))
    return mat({"y": Y}) + struct.pack("<II", 15, len(packed)) + packed


def huge_mat73(file):
    file.create_dataset("x", (1, 10**10), "f8", chunks=(1, 1000))
    file["y"] = [Y]


def cell_matrix73(file):
    parts = [file.create_dataset(f"#refs#/{x}", data=[[x]]).ref for x in X]
    file["x"], file["y"] = np.array(parts, h5py.ref_dtype).reshape(2, 2), [Y]


REFUSED = {
    "matrix": (mat({"x": np.ones((11, 4)), "y": Y}), "x is a 11 x 4 matrix"),
    "cell matrix": (mat({"x": np.array(X, object).reshape(2, 2), "y": Y}), "x is a 2 x 2 matrix"),
    "v7.3 cell matrix": (mat73(cell_matrix73), "x is a 2 x 2 matrix"),
    "an index that may be x": (
        json.dumps({"v": dict(zip(X, Y, strict=True)), "temp": dict(zip(X, Y, strict=True))}),
        "v, temp and index",
    ),
    "complex": (mat({"x": X, "y": np.array(Y) * 1j}), "complex"),
    "table": (mat({}) + opaque(b"T", b"table"), "T .a MATLAB table.*writetable"),
    "datetime": (mat({"y": Y}) + opaque(b"x", b"datetime"), "x is a MATLAB datetime"),
    "two structs": (mat({"a": {"x": X, "y": Y}, "c": {"x": X, "y": Y}}), "a.x.*c.x"),
    "truncated": (CLEAN["v7"][:-9], "truncated"),
    "wrong checksum": (CLEAN["v7"][:-1] + bytes([CLEAN["v7"][-1] ^ 1]), "damaged"),
    "too many cells": (mat({}) + array(b"c", 1, (10**4, 10**4)), "1,000,000 cells"),
    "truncated v7.3": (CLEAN["v7.3"][:900], "truncated"),
    "would unpack past the limit": (huge_mat(10**8 + 1), "limit of 100,000,000"),
    "v7.3 past the limit": (mat73(huge_mat73), "limit of 100,000,000"),
    "lengths": ('{"x": [1, 2, 3], "y": [1, 2]}', "3 values but y has 2"),
    "text": ('{"x": [1, "two"], "y": [1, 2]}', "element 2: x is 'two'"),
    "boolean": ('{"x": [1, true], "y": [1, 2]}', "element 2"),
    "nanoseconds": (json.dumps({"x": [2**60, 2**60 + 1], "y": [1, 2]}), "integers too long"),
    "short pair": ("[1, 2]\n[2, 3]\n[3]\n[4, 5]", "line 3.*1 value"),
    "error bars of another length": (mat({"x": X, "y": Y, "err": [1, 2]}), "--y-error none"),
    "key twice": ('{"x": [1], "y": [1], "x": [2]}', "twice"),
    "syntax": ('{"x": [1, 2],\n "y": [1, 2,]}', "line 2, column 1[23]"),
    "syntax in a later line": ('{"x": 1, "y": 1}\n{"x": 2, "y": }', "line 2"),
    "deep arrays": ("[" * 200_000, "nested"),
    "deep objects": ('{"a":' * 100 + "1" + "}" * 100, "nested"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refuses_by_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(polyev.DataError, match=f"points.txt.*{message}"):
        read(content)


@pytest.mark.parametrize("name", ["v6", "v7", "v7.3"])
def test_a_mat_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr("polyev.readers.mat.values.Allowance.size", 50)
    with pytest.raises(polyev.DataError, match="unpacks past the limit"):
        read(CLEAN[name])


def test_too_many_rows_are_refused_before_any_is_parsed(read, monkeypatch):
    for module in ("data.dataset", "readers.opening"):
        monkeypatch.setattr(f"polyev.{module}.MAX_ROWS", 100)
    monkeypatch.setattr("polyev.readers.opening.BLOCK", 64)
    assert read(json.dumps({name: [1] * 100 for name in ("x", "y", "dy")})).n_points == 100
    for content in ("1,oops\n" * 200, '{"x": [' + "?," * 100 + "?]}", "[" + '{"?"},' * 200):
        with pytest.raises(polyev.DataError, match="limit of 100 rows"):
            read(content)


SAMPLES = {
    **{name: (DATA / name).read_bytes() for name in ("INPUT.mat", "INPUT.json", "calibration.csv")},
    **{name: CLEAN[name] for name in ("v4", "v7", "struct", "beside a table", "v7.3", "UTF-16")},
}


def damage(content, pick):
    data = bytearray(content)
    for _ in range(pick.choice([1, 1, 2, 8])):
        at, size = pick.randrange(len(data) + 1), pick.choice([1, 1, 1, 4, 40])
        junk = pick.choice([pick.randbytes(size), bytes(pick.choices(b'\0\n",;[]{}e-.#9', k=size))])
        data[at : at + pick.choice([size, size, 0])] = pick.choice([junk, junk, b""])
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes_are_read_or_refused(read, name):
    pick, outcomes = random.Random(name), set()
    for _ in range(250):
        try:
            result = polyev.loglik(read(damage(SAMPLES[name], pick)), max_degree=1)
            outcomes.add(polyev.to_dict(result)["command"])
        except polyev.DataError as error:
            outcomes.add("refused" if "points.txt" in str(error) else str(error))
    assert "refused" in outcomes
    assert outcomes <= {"loglik", "refused"}


def test_damaged_coefficients_are_read_or_refused(read):
    points, b = ((DATA / f"INPUT{part}.csv").read_bytes() for part in ("", "-coefficients"))
    pick, outcomes = random.Random(0), set()
    for _ in range(400):
        try:
            outcomes.add(bool(read(points, b=damage(b, pick)).coefficients))
        except polyev.DataError as error:
            outcomes.add("refused" if "b.txt" in str(error) else str(error))
    assert outcomes == {True, "refused"}


def test_an_integer_index_is_x_beside_one_column_and_its_error_bars(read):
    columns = {"signal": dict(zip(X, Y, strict=True)), "sd": dict.fromkeys(X, 0.5)}
    data = read(json.dumps(columns))
    assert (data.x.tolist(), data.y.tolist(), data.sigma.tolist()) == (X, Y, [0.5] * 4)

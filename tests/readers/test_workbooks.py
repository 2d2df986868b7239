"""Workbooks go through the same table finder as text."""

import io
import random
import re
import zipfile
from datetime import date, datetime, timedelta

import openpyxl
import pytest
import xlsxwriter

import polyev

X, Y = [1, 2.5, 950, 1.075], [10.5, -20.25, 30, 1040.5]
ROWS = [list(row) for row in zip(X, Y, strict=True)]
TABLE = [["conc", "signal"], *ROWS]


def xlsx(*, hidden=(), stray=None, **sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    book.save(buffer)
    return buffer.getvalue()


def archive(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return buffer.getvalue()


def ods(rows):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    content = f'<office:document><table:table table:name="A">{body}</table:table></office:document>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


NOTES = [["Notes"], ["Operator", "Ann"], ["Version", 3], ["Runs", 4]]
CLEAN = {
    "plain": xlsx(A=TABLE),
    "titled and offset": xlsx(A=[[], ["Run 12"], [], *([None, *row] for row in TABLE)]),
    "numbers as text": xlsx(A=[list(map(str, row)) for row in TABLE]),
    "total set apart": xlsx(A=[*TABLE, [], ["Total", "=SUM(B2:B5)"]]),
    "beside notes and an empty sheet": xlsx(Notes=NOTES, Data=TABLE, Sheet3=[]),
    "beside a hidden table": xlsx(Data=TABLE, Old=TABLE[:3], hidden=["Old"]),
    "ods": ods(ROWS),
}


@pytest.mark.parametrize("name", CLEAN)
def test_reads_like_a_clean_file(read, name):
    data = read(CLEAN[name])
    assert (data.x.tolist(), data.y.tolist()) == (X, Y)


def test_error_cells_are_dropped_under_the_sheets_own_row_numbers(read):
    data = read(xlsx(A=[[], [], *TABLE, [7, "#DIV/0!"], [8, None], [9, 1]]))
    assert (data.source.dropped_lines, data.source.place(4)) == ((8, 9), "row 10")


def test_dates_and_times(read):
    days = [date(2024, 1, 31), datetime(2024, 2, 1, 12), date(2024, 3, 1)]
    data = read(xlsx(A=[["level", "day"], *([k, day] for k, day in enumerate(days))]))
    assert data.x.tolist() == [0, 1.5, 30]


def test_a_sheet_is_chosen_by_name_or_number(read):
    content = xlsx(Monday=TABLE, Tuesday=TABLE[:3])
    for sheet in ("tuesday", 2):
        data = read(content, sheet=sheet)
        assert (data.n_points, data.source.sheet) == (2, "Tuesday")
    with pytest.raises(polyev.DataError, match="matches none of Monday and Tuesday"):
        read(content, sheet="Friday")


def test_coefficients_in_a_workbook(read):
    data = read(xlsx(A=TABLE), b=xlsx(B=[["b0", "b1"], [1], [1, 2.5]]), descending=False)
    assert [b.tolist() for b in data.coefficients.values()] == [[1], [1, 2.5]]


REFUSED = {
    "two tables": (xlsx(Monday=TABLE, Tuesday=TABLE), "Monday and Tuesday.*--sheet"),
    "one of two is faulty": (xlsx(A=TABLE, B=[*TABLE[:3], *TABLE]), "--sheet"),
    "no table": (xlsx(A=[["words"]], B=[]), "none of the sheets A and B"),
    "text": (xlsx(A=[*TABLE, [5, "about 7"]]), "row 6: signal is 'about 7'"),
    "one formula": (xlsx(A=[*TABLE, [5, "=A6*2"]]), "row 6.*formula with no stored value"),
    "a column of formulas": (
        xlsx(A=[["x", "y"], *([k, f"=A{k}*2"] for k in range(2, 6))]),
        "row 2: y is a formula with no stored value",
    ),
    "a stray cell": (xlsx(A=TABLE, stray="XFD1048576"), "limit of 100,000,000 cells"),
    "an archive": (archive({"a.csv": "1,2"}), "archive"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refuses_by_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(polyev.DataError, match=f"points.txt.*{message}"):
        read(content)


def test_a_damaged_workbook_is_read_rightly_or_refused(read):
    pick, outcomes = random.Random(0), set()
    for _ in range(100):
        content = bytearray(CLEAN["plain"])
        content[pick.randrange(4, len(content))] ^= 1 << pick.randrange(8)
        try:
            outcomes.add(read(bytes(content)).y.tolist() == Y)
        except polyev.DataError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("n_notes", [1, 3])
def test_figures_in_the_margin_are_no_part_of_the_table(read, n_notes):
    rows = [[*row, None, "slope", 2.5] for row in ROWS[:n_notes]]
    data = read(xlsx(A=[["volts", "amps"], *rows, *ROWS[n_notes:]]))
    assert (data.source.x, data.x.tolist(), data.y.tolist()) == ("volts", X, Y)


@pytest.mark.parametrize("first", ["conc", "age"])
def test_numbers_can_be_the_names_of_columns(read, first):
    data = read(xlsx(A=[[first, 450, 520], *([x, 0, y] for x, y in ROWS)]), x=1, y=520)
    assert (data.source.y, data.x.tolist(), data.y.tolist()) == ("520", X, Y)


def test_a_number_is_not_scaled_by_decimal_commas_in_cells_of_text(read):
    data = read(xlsx(A=[["x", "y"], ["0,5", 120], ["1,5", 1.234], ["2,5", 250]]))
    assert data.y.tolist() == [120, 1.234, 250]
    data = read(xlsx(A=[["x", "y"], [0, 1.125], [1, 2.375], [2, "1.234,5"]]))
    assert data.y.tolist() == [1.125, 2.375, 1234.5]
    data = read(xlsx(A=[["x", "y"], [0, 2.5], [1, "3,5"], [2, 1.125]]))
    assert data.y.tolist() == [2.5, 3.5, 1.125]


def written(fill, calculation="auto"):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.set_calc_mode(calculation)
        fill(book, book.add_worksheet())
    return buffer.getvalue()


@pytest.mark.parametrize("calculation", ["auto", "manual", "auto_except_tables"])
@pytest.mark.parametrize("array", [False, True])
def test_a_zero_that_stands_in_for_a_formula_is_refused(read, calculation, array):
    def fill(_, sheet):
        sheet.write_row("A1", ["x", "z", "y"])
        sheet.write_column("A2", X)
        sheet.write_formula("C2", "=A2*2", None, 2)
        if array:
            sheet.write_array_formula("B3:C5", "{=A3:A5*2}")
        else:
            sheet.write_column("C3", ["=A3*2", 7, 8])

    with pytest.raises(polyev.DataError, match="row 3: y is a formula with no stored value"):
        read(written(fill, calculation))


def with_formulas(_, sheet):
    sheet.write_row("A1", ["site", "x", "v", "y"])
    for row, x in enumerate(X, 1):
        sheet.write_row(row, 0, ['="north"', x, x, "=2*3"])


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"<(/?)(?=\w)", r"<\1x:"), ("(?=<[fv]>)", "\n  "), ("<v>0<", "<v>0.0<")],
)
def test_a_bare_formula_is_refused_however_its_xml_is_written(read, old, new):
    content = zipfile.ZipFile(io.BytesIO(written(with_formulas)))
    parts = {name: content.read(name).decode() for name in content.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(old, new, parts[sheet])
    with pytest.raises(polyev.DataError, match="row 2: y is a formula with no stored value"):
        read(archive(parts))


def test_a_bare_formula_is_no_label(read):
    with pytest.raises(polyev.DataError, match="row 2: site is a formula with no stored value"):
        read(written(with_formulas), y="v", by="site")


def merged(_, sheet):
    sheet.merge_range("B2:B3", "sample")
    sheet.merge_range("C2:C3", "conc")
    sheet.write_row("D2", ["signal", "mean"])
    sheet.write_row("D3", ["mV", "mV"])
    sheet.write_column("D4", [1, 2, 3, 4, 5, 6])
    sheet.merge_range("B4:B7", "Pb")
    sheet.merge_range("B8:B9", "Cd")
    for k in range(3):
        for column, value in ((2, 10 * k), (4, 1.5 + 2 * k)):
            sheet.merge_range(3 + 2 * k, column, 4 + 2 * k, column, "")
            sheet.write(3 + 2 * k, column, value)


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    data = read(written(merged), y="signal", where="sample=Pb")
    assert (data.x.tolist(), data.y.tolist()) == ([0, 0, 10, 10], [1, 2, 3, 4])


def test_a_merged_y_is_one_measurement(read):
    data = read(written(merged), y="mean")
    assert (data.x.tolist(), data.y.tolist()) == ([0, 10, 20], [1.5, 3.5, 5.5])


def test_merged_cells_in_ods(read):
    content = zipfile.ZipFile(io.BytesIO(ods([[1, 2], [0, 3], [5, 7]])))
    parts = {name: content.read(name).decode() for name in content.namelist()}
    spaces = 'xmlns:office="o" xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"'
    for old, new in {
        "<office:document>": f"<office:document {spaces}>",
        'value="1"': 'value="1" table:number-rows-spanned="2"',
        'table-cell office:value-type="float" office:value="0"': "covered-table-cell",
    }.items():
        parts["content.xml"] = parts["content.xml"].replace(old, new)
    assert read(archive(parts)).x.tolist() == [1, 1, 5]


def test_durations_of_a_day_or_more(read):
    rows = [[timedelta(hours=hours), 1] for hours in (0.5, 12, 24, 49.25)]
    data = read(xlsx(A=[["elapsed", "y"], *rows]), time_unit="hours")
    assert (data.x.tolist(), data.source.x) == ([0.5, 12, 24, 49.25], "elapsed (hours)")

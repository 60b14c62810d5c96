"""Tables in and out of spreadsheets, the targets in them, and Matrix Market."""

import csv
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import require_extra
from damage import refusals_among_damaged
from hypothesis import given
from hypothesis import strategies as st

import gromov
from gromov.io._outputs import write_rows
from gromov.io._table_text import parse_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLOUD = [["x", "y"], [0, 0], [3, 4]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def workbook(**sheets):
    book = require_extra("openpyxl").Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return book


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("First", [["These points were measured in May."], ["Ask Ann about the units here."]]),
        ("First", [["Measured in May, 2020"], [], [None, "Units: mm; see page 3"]]),
        ("First", [["Draft"]]),
        (
            "First",
            [["column", "meaning"], ["x", "how far to the east"], ["smiles", "not used in it"]],
        ),
        ("About", [["Author", "Ann"], ["Year", 2020]]),
    ],
)
def test_a_sheet_of_notes_is_no_graph(title, rows):
    workbook(**{title: rows}, Data=CLOUD)
    with pytest.warns(UserWarning, match=f"left out the notes in sheet {title}"):
        (g,) = gromov.read("book.xlsx")
    assert (g.name, g.structure[0, 1]) == ("book", 5)


def test_a_single_column_is_split_only_if_it_holds_a_pasted_table():
    workbook(a=[["These were measured."], ["Ask Ann today."]])
    with pytest.raises(ValueError, match="it holds no edges, points or matrix"):
        gromov.read("book.xlsx")
    edges = [["from", "to"], ["New York", "Bath, UK"]]
    workbook(nodes=[["id"], ["New York"], ["Bath, UK"], ["San Jose"]], edges=edges)
    assert list(gromov.read("book.xlsx")[0].node_names) == ["New York", "Bath, UK", "San Jose"]
    workbook(a=[["x,y"], ["0,0"], ["3,4"]], b=[["depth"], [1.5], [6.5]])
    assert [g.structure[0, 1] for g in gromov.read("book.xlsx")] == [5, 5]


def test_empty_formatted_cells_cost_nothing():
    book = workbook(a=CLOUD)
    for place in ("XFD1", "A20000", "XFD20001"):
        book["a"][place].font = require_extra("openpyxl.styles").Font(bold=True)
    book.save("book.xlsx")
    gromov.read("book.xlsx")
    tracemalloc.start()
    try:
        assert gromov.read("book.xlsx")[0].points.tolist() == CLOUD[1:]
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_a_small_table_cannot_stand_for_a_huge_grid():
    Path("g.csv").write_text(",".join(f"c{k}" for k in range(9000)) + "\n1,2" * 9000)
    with pytest.raises(ValueError, match="rows lack 80,982,000 cells; the limit"):
        gromov.read("g.csv")


def targets_from(classes):
    names = [f"-g{k}" for k in range(len(classes))]
    for name in names:
        Path(f"{name}.csv").write_text("x,y\n0,1\n")
    write_rows(Path("t.tsv"), [("graph", "predicted"), *zip(names, classes, strict=True)])
    return gromov.read([f"{name}.csv" for name in names], target_table="t.tsv").targets.tolist()


def test_classes_that_look_like_formulas_come_back():
    classes = ["+", "-", "+/-", "=1+1", "@home", "'tis", "'+", "None", "Na"]
    assert targets_from(classes) == classes
    assert "\t'=1+1" in Path("t.tsv").read_text()


@pytest.mark.parametrize(
    "missing", ["", "NA", "nan", "NaN", "#N/A", "n/a", "<NA>", "NULL", "#REF!", "#NV", "n.a."]
)
def test_a_missing_class_is_no_class(missing):
    with pytest.raises(ValueError, match="no target for -g1"):
        targets_from(["yes", missing, "no"])


def test_a_molecule_without_a_class_can_be_skipped():
    require_extra("rdkit")
    Path("m.csv").write_text("smiles,active\nCC,yes\nCO,NA\nCN,no\n")
    with pytest.raises(ValueError, match="no value for its target, but 'NA'"):
        gromov.read("m.csv", target="active")
    with pytest.warns(UserWarning, match="left out"):
        data = gromov.read("m.csv", target="active", skip_unreadable=True)
    assert data.targets.tolist() == ["yes", "no"]


WORDS = st.from_regex(r"[a-zé0-9]([a-z0-9 ,;|\"'#(){}.-]{0,6}[a-z])?", fullmatch=True)


@given(
    st.integers(2, 4).flatmap(lambda n: st.lists(st.tuples(*[WORDS] * n), min_size=1, max_size=5)),
    st.sampled_from("\t;,|"),
)
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    table = parse_table(Path("t.csv").read_text("utf-8"), separator)
    assert table.grid.tolist() == [*map(list, rows)]


@pytest.mark.parametrize("layout", [scipy.sparse.coo_array, np.array])
@pytest.mark.parametrize("kind", ["uint8", "uint32", "uint64", "int64", "float32", "float64"])
@pytest.mark.parametrize("is_symmetric", [False, True])
def test_what_scipy_writes_as_matrix_market_is_read_back(layout, kind, is_symmetric):
    matrix = np.random.default_rng(0).integers(0, 99, (5, 5)).astype(kind) * ~np.eye(5, dtype=bool)
    matrix[0, 1] = np.iinfo(kind).max // 2 + 1 if "int" in kind else 0.125
    matrix = np.maximum(matrix, matrix.T) if is_symmetric else matrix
    scipy.io.mmwrite("m.mtx", layout(matrix))
    (g,) = gromov.read("m.mtx", format="adjacency", length="weight")
    assert np.array_equal(g.adjacency.toarray(), matrix)
    assert np.array_equal(gromov.read("m.mtx", format="matrix")[0].structure, matrix)


@pytest.mark.parametrize("field", ["double", "Unsigned-Integer", "INTEGER"])
def test_other_spellings_in_matrix_market(field):
    Path("m.mtx").write_text(f"%%MatrixMarket Matrix Coordinate {field} General\n\n2 2 1\n 1\t2 +3")
    assert gromov.read("m.mtx", length="weight")[0].adjacency[0, 1] == 3


@pytest.mark.parametrize(
    "text",
    [
        "%%MatrixMarket matrix coordinate real symmetric\n% a\n3 3 2\n2 1 0.5\n3 2 2\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    ],
)
def test_damaged_matrix_market_is_read_or_refused(text, tmp_path):
    Path("m.mtx").write_text(text)
    assert 0 < refusals_among_damaged(tmp_path, format="adjacency") < 1

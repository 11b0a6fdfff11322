"""CSV, Excel and Parquet: headers, columns, quotes and sheets."""

import csv
import datetime
import gzip
import io
import json
from unittest.mock import patch

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from test_sources_reading import REPORTS, batches, damaged, documents, texts, write

from kb.errors import KbError
from kb.sources import delimited, find_column, read_table, stream

HEADER = ["Crew", "Site", "What happened"]
ROWS = [[str(n), "North yard", text] for n, text in enumerate(REPORTS, 101)]


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


GRIDS = {
    "clean": [HEADER, *ROWS],
    "no header": ROWS,
    "no header, in Idaho": [[row[0], "ID", row[2]] for row in ROWS],
    "titles": [["Incidents of the year, by site."], ["Exported", "2024-01-05"], [], HEADER, *ROWS],
    "groups": [["", "Place", "Place"], HEADER, [" "], *ROWS],
    "empty rows": [[], HEADER, ROWS[0], ["", "", ""], [], *ROWS[1:], []],
    "no figures": [row[1:] for row in [HEADER, *ROWS]],
    "one column": [row[2:] for row in [HEADER, *ROWS]],
    "one column, no header": [row[2:] for row in ROWS],
    "one column, title": [["Incident log"], [], *(row[2:] for row in [HEADER, *ROWS])],
    "a question": [["Crew", "Site", "In your own words, what went wrong today?"], *ROWS],
}


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("separator", [*",;\t|", None])
def test_any_grid_gives_the_reports_with_their_row_numbers(tmp_path, grid, separator):
    rows = GRIDS[grid]
    if separator:
        path = write(tmp_path / "a.csv", as_csv(rows, delimiter=separator))
    else:
        path = workbook(tmp_path / "a.xlsx", Log=rows)
    numbered = [
        (f"row {n}", row[-1]) for n, row in enumerate(rows, 1) if row and row[-1] in REPORTS
    ]
    assert documents(path) == numbered


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
        "\n".join(",".join(row) for row in [HEADER, *ROWS]),
        "\n".join(["Report", *REPORTS]),
        as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
        as_csv([HEADER, *ROWS]).replace('""', '\\"'),
        as_csv([HEADER, *ROWS]).replace('""', '"'),
    ],
    ids=["declared", "unquoted", "one unquoted", "spaces", "backslashes", "undoubled"],
)
def test_csv_as_people_type_it(tmp_path, content):
    assert texts(write(tmp_path / "a.csv", content)) == REPORTS


@pytest.mark.parametrize("name", ["a.txt", "a.xls", "a"])
def test_a_table_is_known_by_its_content(tmp_path, name):
    content = as_csv([["Log"], HEADER, *ROWS], delimiter="\t").encode("utf-16")
    assert texts(write(tmp_path / name, content)) == REPORTS


def test_a_short_first_note_is_no_header(tmp_path):
    notes = ["Rain caused floods", "Fire caused thick smoke"]
    assert texts(write(tmp_path / "a.csv", "\n".join(notes))) == notes
    assert texts(write(tmp_path / "a.csv", "\n".join(["Note", *notes]))) == notes


def test_columns_by_name_or_number(tmp_path):
    path = write(tmp_path / "a.csv", as_csv([HEADER, *ROWS]))
    assert batches(path)[0].notes == ["a.csv: text read from column 'What happened'"]
    [batch] = batches(
        path, text_columns=("what_HAPPENED", "2"), id_column="1", keep_columns=("site",)
    )
    text, name, kept, *_ = batch.documents.row(0)
    assert (text, name) == (f"{REPORTS[0]}\n\nNorth yard", "101")
    assert json.loads(kept) == {"Site": "North yard"}
    with pytest.raises(KbError, match="no column 'story'.*1 Crew, 2 Site, 3 What happened"):
        texts(path, text_columns=("story",))


def test_rival_columns_are_listed_and_namesakes_read_together(tmp_path):
    path = write(tmp_path / "a.csv", as_csv([["Story", "Story"], REPORTS[:2], REPORTS[1:]]))
    with pytest.raises(KbError, match=r"--text-column.*\n +1 +Story: The pump.*\n +2 +Story: José"):
        texts(path)
    assert texts(path, text_columns=("story",))[0] == "\n\n".join(REPORTS[:2])
    with pytest.raises(KbError, match="Give a number: 1 or 2"):
        texts(path, text_columns=("1",), id_column="story")


def test_damaged_rows_are_reported_by_line(tmp_path):
    path = write(
        tmp_path / "a.csv",
        'id,text\n1,"Two\nlines."\n2,"Left open\n3,Fine.\n4,"Also, fine."\n5,x,y\n6,A 5" pipe.\n',
    )
    assert texts(path) == ["Two\nlines.", "Fine.", "Also, fine.", 'A 5" pipe.']
    assert [message.split(" (")[0] for message in damaged(path)] == [
        "a.csv, line 4: a quote is never closed",
        "a.csv, line 7: 3 cells in a table of 2 columns",
    ]


def test_a_huge_cell(tmp_path):
    cell = "It rained, so it flooded.\n" * 200_000 + "The end."
    path = write(tmp_path / "a.csv", as_csv([HEADER, ["1", "Dock", cell], *ROWS]))
    assert texts(path) == [cell, *REPORTS]


CELLS = st.lists(st.sampled_from(["a", "é b", ",", '"', "\n", " "]), max_size=6).map("".join)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(CELLS, max_size=2), max_size=25), st.booleans(), st.integers(60, 200))
def test_polars_and_python_agree_whatever_the_batches(tmp_path_factory, rows, is_valid, size):
    top = [["site", "text"], *[["1", "Fine."]] * 4]
    body = as_csv(rows) if is_valid else "".join(",".join(row) + "\n" for row in rows)
    path = write(tmp_path_factory.mktemp("csv") / "a.csv", as_csv(top) + body)
    with patch.object(stream, "HEAD_BYTES", 40):
        whole = documents(path), damaged(path)
        with patch.object(stream, "BATCH_BYTES", size), patch.object(delimited, "SAMPLE_ROWS", 4):
            assert (documents(path), damaged(path)) == whole
    if is_valid:
        assert [text for _, text in whole[0][4:]] == [
            row[1].strip() for row in rows if row[1:] and row[1].strip()
        ]


def test_every_sheet_is_read_or_named(tmp_path):
    sheets = {
        "May": [HEADER, ROWS[0]],
        "Notes": [["Draft"], ["v2"]],
        "June": [HEADER, *ROWS[1:]],
        "Z": [],
    }
    path = workbook(tmp_path / "a.xlsx", **sheets)
    names = ["May, row 2", "June, row 2", "June, row 3"]
    assert documents(path) == list(zip(names, REPORTS, strict=True))
    assert any("left out sheet 'Notes'" in note for batch in batches(path) for note in batch.notes)
    with pytest.raises(KbError, match="cut short"):
        texts(write(path, path.read_bytes()[:-200]))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_cells_become_text(tmp_path, suffix):
    record = {"id": 200361855, "day": datetime.date(2024, 1, 5), "cost": 1.5, "text": REPORTS[0]}
    path = tmp_path / f"a.{suffix}"
    if suffix == "xlsx":
        workbook(path, Log=[list(record), list(record.values())])
    else:
        pl.DataFrame([record | {"tags": [1], "more": {"a": 1}, "raw": b"\xff"}]).write_parquet(path)
    [(_, name, kept, *_)] = batches(path, keep_columns=("day", "cost"))[0].documents.rows()
    assert (name, json.loads(kept)) == ("200361855", {"day": "2024-01-05", "cost": "1.5"})


def test_read_table_finds_an_expected_header(tmp_path):
    path = write(tmp_path / "a.csv", "My pairs;draft\nCause;Effect\nrain;flood\n;\nfire;smoke\n")
    [frame] = read_table(str(path), expected=["cause", "effect"])
    assert frame.rows() == [("rain", "flood"), ("fire", "smoke")]
    assert find_column("EFFECT", frame.columns) == find_column(2, frame.columns) == "Effect"


def test_read_table_without_a_header(tmp_path):
    content = 'rain\tflood\t3\n5"\tnull\t1\n' * 9000
    path = write(tmp_path / "net.txt.gz", gzip.compress(content.encode()))
    frame = pl.concat(read_table(str(path), header=False))
    assert frame.rows() == [("rain", "flood", "3"), ('5"', "null", "1")] * 9000


def test_read_table_refuses_or_lists_damage(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"a": 1, "b": 2}\n{"b": 3}\n{"a\n')
    with pytest.raises(KbError, match="a.jsonl, line 3"):
        list(read_table(str(path)))
    skipped = []
    assert pl.concat(read_table(str(path), damaged=skipped)).rows() == [("1", "2"), (None, "3")]
    assert len(skipped) == 1


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        ({"Site": "A B C", "ACN": "17 18 29"}, "acn"),
        ({"Ticket_No.": "T1 T2 T2"}, "ticket no."),
        ({"Site": "A B C", "incidentId": "4 5 6"}, "incidentid"),
        ({"Log": "INC-1 INC-2 INC-7"}, "log"),
        ({"Site": "A B C", "Employee ID": "17 18 29"}, None),
        ({"Case": "upper lower mixed"}, None),
        ({"Number": "1 1 1"}, None),
        ({"Incident": "2024-01-01 2024-01-02 2024-01-03"}, None),
        ({"Age": "31 45 52"}, None),
    ],
)
def test_a_key_column_is_found_where_there_plainly_is_one(tmp_path, columns, key):
    cells = zip(*(values.split() for values in columns.values()), REPORTS, strict=True)
    path = write(tmp_path / "a.csv", as_csv([[*columns, "text"], *cells]))
    assert batches(path)[0].layout.key_column == key

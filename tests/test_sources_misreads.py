"""Ordinary files that a careless reader would misread without a word."""

import datetime
import gzip
import io
import json
import struct

import brotlicffi
import polars as pl
import pytest
import xlsxwriter
from test_sources_markup import PAGE, PAGE_TEXT, dump, response, warc_record
from test_sources_reading import REPORTS, batches, damaged, documents, texts, write
from test_sources_tables import as_csv
from xopen import xopen

from kb.errors import KbError


def kept(path, *columns, **options):
    found = batches(path, keep_columns=columns, **options)
    return [json.loads(values or "{}") for batch in found for values in batch.documents["kept"]]


def notes(path, **options):
    return " ".join(note for batch in batches(path, **options) for note in batch.notes)


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(data)
    return packed.getvalue()


def test_every_list_of_a_json_object_is_read(tmp_path):
    one, two, three = ({"text": text} for text in REPORTS)
    path = write(tmp_path / "a.json", json.dumps({"open": [one], "closed": [two, three]}))
    assert texts(path) == REPORTS
    assert [row["list"] for row in kept(path, "list")] == ["open", "closed", "closed"]
    by_year = {"2023": {"open": [one]}, "2024": {"open": [two, three]}}
    assert texts(write(path, json.dumps(by_year))) == REPORTS
    assert texts(write(path, json.dumps({"open": REPORTS[:1], "closed": REPORTS[1:]}))) == REPORTS


@pytest.mark.parametrize("count", [1, 600])
def test_a_kept_value_is_found_in_any_letter_case(tmp_path, count):
    records = [{"text": "One.", "site": "Leeds"}] * count + [{"text": "Two.", "Site": "Derby"}]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    assert kept(path, "SITE")[-2:] == [{"site": "Leeds"}, {"site": "Derby"}]


@pytest.mark.parametrize("last", ['It cracked the pipe of 5"', 'A 5" pipe cracked.'])
@pytest.mark.parametrize("above", [0, 600])
def test_a_quote_in_a_tsv_swallows_no_row(tmp_path, last, above):
    cells = ["It rained."] * above + ['"Big leak, he said.', "Rain caused floods.", last]
    lines = ["id\ttext", *(f"{n}\t{cell}" for n, cell in enumerate(cells, 1))]
    assert texts(write(tmp_path / "a.tsv", "\n".join(lines))) == cells


def test_a_quoted_cell_of_a_tsv_may_have_several_lines(tmp_path):
    cells = ["Steps:\n\tone\n\ttwo", "It rained.\nIt flooded."]
    path = write(tmp_path / "a.tsv", as_csv([["id", "text"], *enumerate(cells)], delimiter="\t"))
    assert texts(path) == cells


def test_a_very_wide_table(tmp_path):
    rows = [
        [*(f"q{n}" for n in range(1000)), "text"],
        *([*["x"] * 1000, text] for text in REPORTS * 200),
    ]
    assert texts(write(tmp_path / "a.csv", as_csv(rows))) == REPORTS * 200


@pytest.mark.parametrize("first", ["Rust caused leaks", "Pump leaked.", "Late due to fog"])
@pytest.mark.parametrize("site", [[], ["North"]])
def test_a_short_first_report_is_no_header(tmp_path, first, site):
    path = write(tmp_path / "a.csv", as_csv([*site, text] for text in [first, *REPORTS]))
    assert texts(path) == [first, *REPORTS]


@pytest.fixture
def log(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        sheet = book.add_worksheet("May")
        sheet.write_row("B2", ["Site", "Time", "Text"])
        sheet.merge_range("B3:B5", "Leeds")
        sheet.write("C3", datetime.time(12), book.add_format({"num_format": "hh:mm"}))
        sheet.write("D3", REPORTS[0])
        sheet.merge_range("D4:D5", REPORTS[1])
        backup = book.add_worksheet("Backup")
        backup.write_column("A1", ["Text", REPORTS[2]])
        backup.hide()
    return tmp_path / "log.xlsx"


def test_a_merged_value_holds_for_each_row_and_a_merged_text_counts_once(log):
    assert documents(log) == [("May, row 3", REPORTS[0]), ("May, row 4", REPORTS[1])]
    assert kept(log, "site", "time") == [
        {"Site": "Leeds", "Time": "12:00:00"},
        {"Site": "Leeds", "Time": None},
    ]


def test_a_hidden_sheet_is_read_only_by_name(log):
    assert "hidden sheet 'Backup'" in notes(log)
    assert texts(log, sheets=("backup",)) == texts(log, sheets=("2",)) == REPORTS[2:]
    with pytest.raises(KbError, match="no sheet 'June'.*May, Backup"):
        texts(log, sheets=("June",))


def test_parquet_with_pictures_bytes_and_nested_fields(tmp_path):
    picture = {"bytes": b"\x89PNG\0\xff", "path": "a.png"}
    rows = [
        {"image": picture, "more": [picture], "raw": text.encode(), "report": {"body": text}}
        for text in REPORTS
    ]
    pl.DataFrame(rows).write_parquet(path := tmp_path / "a.parquet")
    assert texts(path, text_columns=("raw",)) == REPORTS
    assert texts(path, text_columns=("report.body",)) == REPORTS


@pytest.mark.parametrize(
    ("name", "pack"), [("br", brotlicffi.compress), ("zstd", zstd), ("gzip", gzip.compress)]
)
def test_a_packed_page_is_unpacked(tmp_path, name, pack):
    record = response("200 OK", f"text/html\r\nContent-Encoding: {name}", pack(PAGE.encode()))
    assert texts(write(tmp_path / "a.warc", record * 2)) == [PAGE_TEXT] * 2


def test_a_page_that_only_claims_utf16(tmp_path):
    pages = [b'<meta charset="utf-16"><p>Rain caused floods.' + b" " * n for n in (0, 1)]
    records = b"".join(response("200 OK", "text/html", page) for page in pages)
    assert texts(write(tmp_path / "a.warc", records)) == ["Rain caused floods."] * 2


@pytest.mark.parametrize("length", [b"5", b"90"])
@pytest.mark.parametrize("place", [0, 1])
def test_a_wrong_length_costs_no_page(tmp_path, length, place):
    records = [warc_record("conversion", "text/plain", b"Rain caused floods.")] * 2
    records[place] = records[place].replace(b"Length: 19", b"Length: " + length)
    path = write(tmp_path / "a.wet.gz", b"".join(map(gzip.compress, records)))
    assert (texts(path), damaged(path)) == (["Rain caused floods."] * 2, [])


def test_pages_marked_as_not_english_are_skipped(tmp_path):
    def marked(languages):
        mark = f"text/plain\r\nWARC-Identified-Content-Language: {languages}"
        return warc_record("conversion", mark, languages.encode())

    spanish = b'x: 1\r\nlanguages-cld2: {"languages":[{"code":"es","code-iso-639-3":"spa"}]}'
    fetched = response("200 OK", "text/html", b"Hola") + warc_record("metadata", "x/y", spanish)
    path = write(tmp_path / "a.warc", marked("eng,fra") + marked("fra,eng") + fetched)
    assert texts(path) == ["eng,fra"]
    assert sum(batch.foreign for batch in batches(path)) == 2


@pytest.mark.parametrize(
    "top", ["---\nSite: Leeds\ncode: 007\n---\n", "+++\nSite = 'Leeds'\ncode = '007'\n+++\n"]
)
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_front_matter_can_be_kept(tmp_path, top, name):
    path = write(tmp_path / name, f"{top}\nRain caused floods.\n")
    assert kept(path, "site", "code") == [{"Site": "Leeds", "code": "007"}]
    assert "no column or front matter called 'shift'" in notes(path, keep_columns=("shift",))


def test_the_output_of_pzstd(tmp_path):
    frame = zstd(b"Rain caused floods.\n")
    skippable = struct.pack("<III", 0x184D2A50, 4, len(frame))
    assert (
        texts(write(tmp_path / "a.txt.zst", (skippable + frame) * 2)) == ["Rain caused floods."] * 2
    )


def test_a_wiki_page_with_a_second_slot(tmp_path):
    slot = "<content><role>mediainfo</role><text>{}</text></content></revision>"
    content = dump(("Rain", "<ns>0</ns>", "Rain causes floods.")).replace("</revision>", slot)
    assert texts(write(tmp_path / "a.xml", content)) == ["Rain causes floods."]


def test_a_page_nested_past_the_limit_is_refused(tmp_path):
    with pytest.raises(KbError, match="nests more than 10,000"):
        texts(write(tmp_path / "a.html", "<div>" * 100_000 + "Rain caused floods."))
    assert texts(write(tmp_path / "a.html", "<div><p>Rain.<br></div>" * 11_000))


def test_a_codec_that_is_no_encoding(tmp_path):
    with pytest.raises(KbError, match="no encoding called 'idna'"):
        texts(write(tmp_path / "a.txt", REPORTS[0]), encoding="idna")

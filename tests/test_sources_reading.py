"""Reading any source: compression, encodings, parts and progress."""

import bz2
import gzip
import hashlib
import json
import lzma
import pickle
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from kb.errors import KbError
from kb.sources import (
    DOCUMENT_SCHEMA,
    ReadOptions,
    digest,
    find_sources,
    open_text,
    read,
    split,
)

REPORTS = [
    "The pump failed because the seal didn’t hold, and the floor was wet.",
    'José slipped due to the "wet" floor.',
    "Heavy rain led to a delay; the café closed.",
]


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def batches(path, part_size=None, **options):
    options = ReadOptions(**options)
    [source] = find_sources([str(path)], options, path.parent).sources
    parts = split(source, options, part_size) if part_size else [source]
    found = [batch for part in parts for batch in read(pickle.loads(pickle.dumps(part)), options)]
    assert all(batch.documents.schema == DOCUMENT_SCHEMA for batch in found)
    assert sum(batch.size for batch in found) == source.size
    return found


def documents(path, part_size=None, **options):
    """By paragraph, so that a short text shows where a long one would be cut."""
    found = batches(path, part_size, **{"paragraphs": path.suffix != ".html"} | options)
    return [(name, text) for batch in found for text, name, *_ in batch.documents.rows()]


def texts(path, **options):
    return [text for _, text in documents(path, **options)]


def damaged(path, **options):
    return [message for batch in batches(path, **options) for message in batch.damaged]


def as_json_lines(reports):
    return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in reports)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_an_archive_reads_whole_or_not_at_all(tmp_path, suffix):
    path = tmp_path / f"reports.jsonl.{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(as_json_lines(REPORTS * 2000).encode())
    assert texts(path) == REPORTS * 2000
    write(path, path.read_bytes()[:-9])
    with pytest.raises(KbError, match=f"reports.jsonl.{suffix} is cut short"):
        texts(path)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, bytes])
def test_content_tells_the_compression_and_the_format(tmp_path, compress):
    assert texts(write(tmp_path / "data", compress(as_json_lines(REPORTS).encode()))) == REPORTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(tmp_path, encoding, newline):
    path = write(tmp_path / "a.txt", (newline * 2).join(REPORTS).encode(encoding))
    assert documents(path) == list(zip(["line 1", "line 3", "line 5"], REPORTS, strict=True))
    with open_text(str(path)) as file:
        assert file.read() == "\n\n".join(REPORTS)


def test_an_accent_far_down_a_windows_file_is_read(tmp_path):
    path = write(tmp_path / "a.txt", b"It rained.\n" * 9000 + b"A caf\xe9.\n")
    assert set(texts(path)) == {"It rained.", "A café."}


@settings(max_examples=200)
@given(st.text(st.sampled_from("aé ’”😀€±°#日ß\n"), max_size=12))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, more):
    path = write(tmp_path_factory.getbasetemp() / "utf8.txt", f"{more} Rain caused floods.")
    with open_text(str(path)) as file:
        assert file.read() == f"{more} Rain caused floods."


def test_an_encoding_can_be_named(tmp_path):
    path = write(tmp_path / "a.txt", "Łódź flooded.".encode("cp1250"))
    assert texts(path, encoding="cp1250") == ["Łódź flooded."]
    with pytest.raises(KbError, match="no encoding called 'klingon'"):
        texts(path, encoding="klingon")


def test_nuls_and_colour_codes_are_dropped(tmp_path):
    text = "\x1b[32mRain\0 caused floods.\x1b[0m"
    assert texts(write(tmp_path / "a.txt", text)) == ["Rain caused floods."]
    assert texts(write(tmp_path / "a.jsonl", as_json_lines([text]))) == ["Rain caused floods."]


@pytest.mark.parametrize(
    "suffix", ["txt", "jsonl", "json", "csv", "xlsx", "parquet", "md", "html", "warc"]
)
def test_an_empty_file_has_no_documents(tmp_path, suffix):
    assert texts(write(tmp_path / f"a.{suffix}", "")) == []


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "parquet"])
def test_parts_give_the_documents_of_the_whole(tmp_path, suffix):
    path, reports = (
        tmp_path / f"a.{suffix}",
        [f"{text} Case {n}." for n in range(900) for text in REPORTS],
    )
    if suffix == "parquet":
        pl.DataFrame({"text": reports}).write_parquet(path, row_group_size=500)
    else:
        write(path, as_json_lines(reports) if suffix == "jsonl" else "\r\n\r\n".join(reports))
    [source] = find_sources([str(path)], ReadOptions(), tmp_path).sources
    size = source.size // 5
    assert [part.index for part in split(source, ReadOptions(), size)][:5] == [0, 1, 2, 3, 4]
    assert documents(path, size) == documents(path)
    assert texts(path) == reports
    assert digest(source) == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", '{"text": "%s"}\n'), ("a.json", '[{"text": "%s"}]'), ("a.csv", "id,text\n1,%s\n")],
)
def test_a_record_past_the_limit_is_refused(tmp_path, name, content):
    with pytest.raises(KbError, match="one record may hold 32 MB"):
        texts(write(tmp_path / name, content % ("a" * (37 << 20))))


def test_piped_data_needs_no_options_and_no_heavy_library(tmp_path):
    program = """
import pathlib, sys
from kb.sources import ReadOptions, find_sources, read
[source] = find_sources(["-"], ReadOptions(), pathlib.Path(sys.argv[1])).sources
print(source.name, sum(len(batch.documents) for batch in read(source, ReadOptions())))
print({"fsspec", "requests", "python_calamine", "markdown_it"} & set(sys.modules))
"""
    data = gzip.compress(as_json_lines(REPORTS).encode())
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path], input=data, capture_output=True
    )
    assert done.stdout.split() == [b"stdin", b"3", b"set()"]

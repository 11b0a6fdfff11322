"""Web archives: WARC holds pages as they were fetched, and WET their text."""

import io
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from xopen import xopen

from kb.errors import KbError, require
from kb.sources.batching import FOREIGN, Item, batched
from kb.sources.decoding import decoded
from kb.sources.html import prose
from kb.sources.model import BATCH_BYTES, RECORD_BYTES, Batch, Layout, ReadOptions
from kb.sources.stream import Stream, compression_of, cut_short, failing_as

CHARSET = re.compile(r"charset=[\"']?([\w-]+)", re.IGNORECASE)
# Common Crawl names a page's languages, the main one first: in the headers of a WET record, and
# in the record of metadata that follows a fetched page.
LANGUAGE_IN_HEADERS = re.compile(rb"\nWARC-Identified-Content-Language: *(\w+)", re.IGNORECASE)
LANGUAGE_IN_METADATA = re.compile(rb'\nlanguages-cld2: [^\n]*?"code-iso-639-3":"(\w+)')
# A record's headers are looked for in so many of its bytes.
HEADER_BYTES = 4096


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    return batched(_documents(stream), Layout(is_crawl=True, key_column="address"))


def _documents(stream: Stream) -> Iterator[Item]:
    loader = require("warcio.recordloader", "web").ArcWarcRecordLoader(verify_http=False)
    records = pairwise(chain(_records(stream), [b""]))
    for number, (data, following) in enumerate(records, 1):
        where = f"{stream.name}, record {number}"
        if not following and not _is_whole(data):
            raise cut_short(stream.name)
        if _is_foreign(data, following):
            yield FOREIGN
            continue
        try:
            with failing_as(where):
                item = _document(_parsed(data, loader), where)
        except KbError:
            item = f"{where}: damaged, or nested too deeply"
        if item:
            yield item


def _records(stream: Stream) -> Iterator[bytes]:
    """Cut where a record opens, so that a wrong Content-Length spoils no neighbour.

    Of a record that is too long to be a page, only the start and the end are given.
    """
    newline = b"\r\n" if stream.raw_head.partition(b"\n")[0].endswith(b"\r") else b"\n"
    opening = re.compile(newline + rb"(?=WARC/\d\.\d+" + newline + rb"[\w-]+:)")
    if not stream.raw_head.lstrip().startswith(b"WARC/"):
        raise cut_short(stream.name)
    rest = b""
    while block := stream.read(BATCH_BYTES):
        *whole, rest = opening.split(rest + block)
        yield from filter(bytes.strip, whole)
        if len(rest) > RECORD_BYTES + 2 * HEADER_BYTES:
            rest = rest[: RECORD_BYTES + HEADER_BYTES] + rest[-HEADER_BYTES:]
    yield rest


def _is_whole(last_record: bytes) -> bool:
    """Whether it has as many bytes as it declares, or ends as a record does."""
    parts = re.split(rb"\r?\n\r?\n", last_record, maxsplit=1)
    length = re.search(rb"\nContent-Length: *(\d+)", parts[0], re.IGNORECASE)
    if not length or len(parts) < 2:
        return False
    return len(parts[1]) >= int(length[1]) or parts[1].endswith(b"\r\n\r\n")


def _is_foreign(data: bytes, following: bytes) -> bool:
    language = LANGUAGE_IN_HEADERS.search(data, 0, HEADER_BYTES)
    if not language and b"WARC-Type: metadata" in following[:HEADER_BYTES]:
        language = LANGUAGE_IN_METADATA.search(following, 0, HEADER_BYTES)
    return language is not None and language[1].lower() not in (b"eng", b"en")


def _parsed(data: bytes, loader: Any) -> Any:
    file = io.BytesIO(data)
    record = loader.parse_record_stream(file, known_format="warc")
    if data[file.tell() + record.raw_stream.limit :].strip():  # it is longer than it declares
        record.raw_stream.limit = len(data)
    return record


def _document(record: Any, where: str) -> Item | None:
    http = record.http_headers
    if record.rec_type not in ("response", "resource", "conversion"):
        return None
    if http and not http.get_statuscode().startswith("2"):
        return None
    kind = (http or record.rec_headers).get_header("Content-Type", "").lower()
    if "html" not in kind and not kind.startswith("text/plain"):
        return None
    body = record.content_stream().read(RECORD_BYTES + 1)
    if compression := compression_of(body):  # warcio unpacks gzip and Brotli, but not zstd
        body = xopen(io.BytesIO(body), "rb", threads=0, format=compression).read(RECORD_BYTES + 1)
    if len(body) > RECORD_BYTES:
        return f"{where}: larger than the {RECORD_BYTES >> 20} MB that one page may hold"
    declared = CHARSET.search(kind + " " + body[:1024].decode("latin-1"))
    text = decoded(body, declared[1] if declared else None)
    if "html" in kind:
        text = prose(text, where)
    elif record.rec_type == "conversion":
        text = text.replace("\n", "\n\n")  # Each line was a block of the page.
    address = record.rec_headers.get_header("WARC-Target-URI", where)
    return text, re.sub(r"(?<=://)[^/]*@", "", address, count=1)

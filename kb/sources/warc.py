"""Web archives: WARC holds pages as they were fetched, and WET their text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kb.errors import require
from kb.sources.batching import Item, batched
from kb.sources.html import prose
from kb.sources.model import RECORD_BYTES, Batch, Layout, ReadOptions
from kb.sources.stream import Stream, as_utf8, cut_short, failing_as

CHARSET = re.compile(r"charset=[\"']?([\w-]+)", re.IGNORECASE)


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    return batched(_documents(stream), Layout(is_crawl=True, key_column="address"))


def _documents(stream: Stream) -> Iterator[Item]:
    archive = require("warcio.archiveiterator", "web").WARCIterator(stream)
    with failing_as(stream.name):
        for number, record in enumerate(archive, 1):
            if record.length is None:
                raise cut_short(stream.name)
            if item := _document(record, f"{stream.name}, record {number}"):
                yield item
            while record.raw_stream.read(1 << 20):
                pass
            if record.raw_stream.limit:
                raise cut_short(stream.name)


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
    if len(body) > RECORD_BYTES:
        return f"{where}: larger than the {RECORD_BYTES >> 20} MB that one page may hold"
    text = _decoded(body, kind)
    if "html" in kind:
        text = prose(text)
    elif record.rec_type == "conversion":
        text = text.replace("\n", "\n\n")  # Each line was a block of the page.
    address = record.rec_headers.get_header("WARC-Target-URI", where)
    return text, re.sub(r"(?<=://)[^/]*@", "", address, count=1)


def _decoded(body: bytes, kind: str) -> str:
    declared = CHARSET.search(kind + " " + body[:1024].decode("latin-1"))
    # Pages that claim Latin-1 are Windows-1252 or UTF-8.
    if declared and not re.search(r"8859-1$|latin-?1$", declared[1], re.IGNORECASE):
        with suppress(LookupError, ValueError):
            return body.decode(declared[1])
    return as_utf8(body).decode()

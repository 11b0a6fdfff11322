"""Parquet. Only the columns and row groups that a part needs are fetched."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import polars as pl

from kb.errors import require
from kb.sources.local import printable
from kb.sources.model import SAMPLE_ROWS, ReadOptions, Rows, Table, is_url
from kb.sources.stream import Stream, failing_as
from kb.sources.tabular import in_batches
from kb.sources.typed_cells import text_cells

WINDOW_BYTES = 16 << 20
POLARS_URL = re.compile(r"(file|s3|gs|az|abfss?)://(?!.*::)")


def _scan(stream: Stream) -> pl.LazyFrame:
    location = stream.part.source.location
    # Polars opens only some kinds of URL, and no path that is not Unicode.
    can_open = POLARS_URL.match(location) if is_url(location) else location == printable(location)
    if stream.compressed or not can_open:
        with stream.from_the_top() as whole:
            return pl.scan_parquet(io.BytesIO(whole.read()))
    return pl.scan_parquet(location, glob=False, hive_partitioning=False)


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    """A part's share of the bytes stands for the same share of the rows."""
    is_streamed = stream.part.source.is_streamed and not stream.compressed
    yield _on_a_server(stream) if is_streamed else _scanned(stream)


def _on_a_server(stream: Stream) -> Table:
    """Polars would fetch by itself. PyArrow reads through our file, which retries and resumes."""
    part, size = stream.part, stream.part.source.size or 1

    def row_group(number: int, names: list[str] | None = None) -> pl.DataFrame:
        with failing_as(stream.name):
            return pl.DataFrame(file.read_row_group(number, names, use_threads=False))

    with failing_as(stream.name):
        file = require("pyarrow.parquet", "web").ParquetFile(stream.stored, pre_buffer=False)
    groups = range(file.num_row_groups)
    firsts = list(accumulate((file.metadata.row_group(n).num_rows for n in groups), initial=1))
    top = row_group(0).head(SAMPLE_ROWS) if groups else pl.DataFrame()

    def rows(columns: list[str]) -> Iterator[Rows]:
        stored = [name for name in top.columns if any(c.startswith(name) for c in columns)]
        for number in groups:
            if part.start <= size * number // len(groups) < (part.stop or size):
                frame = row_group(number, stored)
                cells = text_cells(frame.schema)
                yield from in_batches(frame.select(cells[c] for c in columns), firsts[number])

    return Table(top.select(text_cells(top.schema).values()), rows)


def _scanned(stream: Stream) -> Table:
    part = stream.part
    size = part.source.size or 1
    end = part.stop or size
    with failing_as(stream.name):
        scan = _scan(stream)
        height = scan.select(pl.len()).collect().item()
        cells = text_cells(scan.collect_schema())
        sample = scan.head(SAMPLE_ROWS).select(cells.values()).collect()

    def row_at(offset: int) -> int:
        return height * offset // size

    def rows(columns: list[str]) -> Iterator[Rows]:
        wanted = scan.select(cells[name] for name in columns)
        # In windows, because Polars' own streaming reads far ahead of a slow consumer.
        for start, stop in pairwise([*range(part.start, end, WINDOW_BYTES), end]):
            with failing_as(stream.name):
                frame = wanted.slice(row_at(start), row_at(stop) - row_at(start)).collect()
            yield from in_batches(frame, row_at(start) + 1, stop - start)

    return Table(sample, rows)

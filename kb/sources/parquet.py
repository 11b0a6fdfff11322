"""Parquet. Polars fetches only the columns and row groups that a part needs."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import polars as pl

from kb.sources.model import SAMPLE_ROWS, ReadOptions, Rows, Table
from kb.sources.stream import Stream, failing_as, is_url
from kb.sources.tabular import in_batches
from kb.sources.typed_cells import text_cells

WINDOW_BYTES = 16 << 20
POLARS_URL = re.compile(r"(file|s3|gs|az|abfss?)://(?!.*::)")


def _scan(stream: Stream) -> pl.LazyFrame:
    location = stream.part.source.location
    if stream.compressed or (is_url(location) and not POLARS_URL.match(location)):
        with stream.from_the_top() as whole:
            return pl.scan_parquet(io.BytesIO(whole.read()))
    return pl.scan_parquet(location, glob=False, hive_partitioning=False)


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    """A part's share of the bytes stands for the same share of the rows."""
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

    yield Table(sample, rows)

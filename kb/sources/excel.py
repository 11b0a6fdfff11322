"""Excel and OpenDocument workbooks: every sheet is a table."""

import io
import zipfile
from collections.abc import Iterator, Sequence

import fastexcel
import polars as pl

from kb.errors import KbError
from kb.sources.columns import column_names
from kb.sources.header import TOP_ROWS, find_header
from kb.sources.model import SAMPLE_ROWS, Rows, Table
from kb.sources.stream import Stream, failing_as
from kb.sources.tabular import in_batches

# A sheet cannot be streamed, and takes several times its unpacked size in memory.
WORKBOOK_BYTES = 512 << 20


def tables(stream: Stream, expected: Sequence[str] | None) -> Iterator[Table]:
    data = stream.read(WORKBOOK_BYTES + 1)
    with failing_as(stream.name):
        if len(data) > WORKBOOK_BYTES or _unpacked_size(data) > WORKBOOK_BYTES:
            raise KbError(
                f"{stream.name} unpacks to more than the {WORKBOOK_BYTES >> 20} MB that a workbook "
                "may hold. Save it as CSV, which has no limit."
            )
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise KbError(f"{stream.name} has a password. Save a copy without one.")
        workbook = fastexcel.read_excel(data)
    for name in workbook.sheet_names:
        with failing_as(stream.name):
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            grid = pl.DataFrame(sheet)
        if not grid.is_empty():
            yield _table(grid, expected, name if workbook.sheet_names[1:] else None)


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    return sum(member.file_size for member in members if "/media/" not in member.filename)


def _table(grid: pl.DataFrame, expected: Sequence[str] | None, sheet: str | None) -> Table:
    # A date has no time of day, and Excel writes a CR as _x000D_.
    grid = grid.select(
        pl.all()
        .str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        .str.replace_all("_x000D_", "\r", literal=True)
    )
    top = grid.head(2 * TOP_ROWS).fill_null("").rows()
    header = None if expected is None else find_header(top, expected)
    start = 0 if header is None else header + 1
    body = grid[start:]
    body.columns = column_names([""] * grid.width if header is None else top[header])

    def rows(columns: list[str]) -> Iterator[Rows]:
        return in_batches(body[columns], start + 1)

    filled = body.filter(pl.any_horizontal(pl.all().is_not_null()))
    return Table(filled.head(SAMPLE_ROWS), rows, sheet=sheet)

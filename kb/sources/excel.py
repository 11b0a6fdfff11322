"""Excel and OpenDocument workbooks: every visible sheet is a table."""

import datetime
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from kb.errors import KbError
from kb.sources.columns import column_names, matching_columns
from kb.sources.header import TOP_ROWS, find_header
from kb.sources.model import SAMPLE_ROWS, ReadOptions, Rows, Table
from kb.sources.office import office_file
from kb.sources.stream import Stream, failing_as
from kb.sources.tabular import in_batches


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    workbook = _open(stream)
    names = workbook.sheet_names
    is_ods = b"opendocument" in stream.raw_head[:100]  # the library cannot tell its merged cells
    hidden = [s.name for s in workbook.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
    chosen = [_sheet_called(wanted, names, stream.name) for wanted in options.sheets]
    notes = [f"left out the hidden sheet '{name}'; --sheet reads it" for name in hidden]
    for name in dict.fromkeys(chosen) or [name for name in names if name not in hidden]:
        with failing_as(stream.name):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        if sheet.start:
            table = _table(sheet, [] if is_ods else sheet.merged_cell_ranges, expected)
            yield replace(table, sheet=name if names[1:] else None, notes=[] if chosen else notes)


def _open(stream: Stream) -> CalamineWorkbook:
    data = office_file(stream, "Save it as CSV")
    with failing_as(stream.name):
        return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _sheet_called(wanted: str, names: list[str], source: str) -> str:
    if found := matching_columns(wanted, names):
        return found[0]
    raise KbError(f"{source} has no sheet '{wanted}'. Its sheets are: {', '.join(names)}.")


def _table(sheet: Any, merged_ranges: list, expected: Sequence[str] | None) -> Table:
    # The grid starts at the sheet's first row, and at its first column in use.
    empty_rows, empty_columns = sheet.start
    columns = zip(*sheet.to_python(empty_as_none=True), strict=True)
    grid = pl.DataFrame(
        [
            pl.Series(str(place), [None] * empty_rows + list(map(_as_text, cells)), pl.String)
            for place, cells in enumerate(columns)
        ]
    )
    top = grid.head(2 * TOP_ROWS).fill_null("").rows()
    header = None if expected is None else find_header(top, expected)
    start = 0 if header is None else header + 1
    grid.columns = column_names([""] * grid.width if header is None else top[header])
    unmerged = grid[start:]
    merged = [
        (first_row - start, last_row - start, column - empty_columns)
        for (first_row, column), (last_row, _) in merged_ranges
        if start <= first_row < last_row
    ]
    body = _filled_down(unmerged, merged)

    def rows(columns: list[str]) -> Iterator[Rows]:
        for batch in in_batches(body[columns], start + 1):
            first = batch.numbers[0] - start - 1
            yield replace(batch, unmerged=unmerged.slice(first, len(batch.cells)))

    filled = unmerged.filter(pl.any_horizontal(pl.all().is_not_null()))
    return Table(filled.head(SAMPLE_ROWS), rows)


def _filled_down(body: pl.DataFrame, merged: list[tuple[int, int, int]]) -> pl.DataFrame:
    """A merged cell's value in each of its rows. Each has its first row, last row and column."""
    origins: dict[int, list[int]] = {}
    for first, last, column in merged:
        if 0 <= column < body.width:
            if column not in origins:
                origins[column] = list(range(len(body)))
            for row in range(first, min(last + 1, len(body))):
                origins[column][row] = first
    return body.with_columns(body.to_series(column)[rows] for column, rows in origins.items())


def _as_text(cell: Any) -> str | None:
    """As a CSV of the sheet would have it. Excel writes a CR as _x000D_."""
    if isinstance(cell, str):
        return cell.replace("_x000D_", "\r")
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return None if cell is None else str(cell).lower()

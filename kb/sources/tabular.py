"""From the rows of any table to documents."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from kb.sources.batching import clean_text, frame_of, with_null_columns
from kb.sources.columns import (
    MissingColumn,
    find_column,
    find_text_column,
    matching_columns,
    name_key,
)
from kb.sources.keys import find_key_column, other_columns
from kb.sources.model import (
    BATCH_BYTES,
    RECORD_BYTES,
    SMALL_BYTES,
    Batch,
    Layout,
    ReadOptions,
    Rows,
    Table,
)
from kb.sources.stream import COLOUR_CODE, too_long


@dataclass
class Choice:
    """The columns to read."""

    texts: list[str]
    id: str | None
    kept: list[str]
    others: list[str]
    notes: list[str]


def batches(
    tables: Iterable[Table], name: str, options: ReadOptions, is_bulk: bool
) -> Iterator[Batch]:
    """Documents from every table. A sheet without the columns is noted, unless all lack them.

    `is_bulk` says that the source is large, and in a format in which crawls come.
    """
    passed_over: list[tuple[Table, MissingColumn]] = []
    any_read = False
    for table in tables:
        where = f"{name}, sheet '{table.sheet}'" if table.sheet else name
        try:
            choice = _choose(table, options, where, is_bulk)
        except MissingColumn as error:
            passed_over.append((table, error))
            continue
        any_read = True
        notes = [f"{where}: {note}" for note in choice.notes]
        columns = [*choice.texts, *filter(None, [choice.id]), *choice.kept, *choice.others]
        layout = Layout(
            is_crawl=is_bulk and not choice.kept,
            key_column=choice.id and name_key(choice.id),
            other_columns=tuple(map(name_key, choice.others)),
        )
        for rows in table.rows(list(dict.fromkeys(columns))):
            if rows.cells.estimated_size() < SMALL_BYTES and len(rows.cells) < 100:
                documents = _few_documents(rows, table, choice)
            else:
                documents = _documents(rows, table, choice, where)
            damaged = rows.damaged + (rows.incomplete if len(choice.texts) == 1 else [])
            yield Batch(documents, rows.size, layout, notes, damaged)
            notes = []
    for table, missing in passed_over:
        if not any_read:
            raise missing
        note = f"{name}: left out sheet '{table.sheet}', which lacks the columns to read"
        yield Batch(frame_of([]), notes=[note])


def _choose(table: Table, options: ReadOptions, where: str, is_bulk: bool) -> Choice:
    columns, notes = table.sample.columns, []
    texts = [
        column
        for wanted in options.text_columns
        for column in matching_columns(wanted, columns) or [find_column(wanted, columns, where)]
    ]
    if len(texts) > len(options.text_columns):
        notes.append("text read from " + " and ".join(f"'{name}'" for name in texts))
    if not texts and not table.sample.is_empty():
        # A workbook's sheet of notes is often one column too, so there it must read like prose.
        only = columns if len(columns) == 1 and not table.sheet else []
        texts = matching_columns("text", columns) or only or [find_text_column(table.sample, where)]
        if table.unit == "row" or texts[0].lower() != "text":
            notes.append(f"text read from column '{texts[0]}'".replace("column 'column", "'column"))
    if options.id_column:
        id_column: str | None = find_column(options.id_column, columns, where)
    else:
        id_column = find_key_column(table.sample, texts)
        if id_column and (table.unit == "row" or id_column.lower() != "id"):
            notes.append(
                f"rows told apart by column '{id_column}'".replace("column 'column", "'column")
            )
    kept = [find_column(wanted, columns, where) for wanted in options.keep_columns]
    # Reading every column is worth its time only where no key tells the rows apart.
    others = sorted(set(kept), key=name_key)
    if not (id_column or is_bulk):
        others = other_columns(table.sample, texts or columns)
    return Choice(
        list(dict.fromkeys(texts or columns)), id_column, [*dict.fromkeys(kept)], others, notes
    )


def in_batches(cells: pl.DataFrame, first_row: int, size: int = 0) -> Iterator[Rows]:
    """Rows that are already in memory, a batch at a time. `size` is their stored bytes."""
    ends = cells.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64)).cum_sum())
    start = 0
    for height in (ends.to_series() // BATCH_BYTES).unique_counts():
        stop = start + height
        numbers = pl.int_range(first_row + start, first_row + stop, eager=True)
        share = size * stop // len(cells) - size * start // len(cells)
        yield Rows(cells[start:stop], numbers, size=share)
        start = stop


def clean(cells: pl.Series) -> pl.Series:
    """Cells without NULs, colour codes, CRs or outer white space; null if nothing is left."""
    if cells.str.contains(r"[\r\x00\x1b]").any():
        cells = cells.str.replace_all(COLOUR_CODE, "")
        cells = cells.str.replace_many(["\0", "\r\n", "\r"], ["", "\n", "\n"], leftmost=True)
    return cells.str.strip_chars().replace("", None)


def _place(table: Table) -> str:
    return f"{table.sheet}, {table.unit} " if table.sheet else f"{table.unit} "


def _few_documents(rows: Rows, table: Table, choice: Choice) -> pl.DataFrame:
    """The same as `_documents`, without the millisecond that its queries take to start."""
    documents, kept, keys, rests = [], [], [], []
    for number, row in zip(rows.numbers.to_list(), rows.cells.rows(named=True), strict=True):
        cells = {name: clean_text(cell or "") or None for name, cell in row.items()}
        if text := "\n\n".join(filter(None, map(cells.get, choice.texts))):
            keys.append(choice.id and cells[choice.id])
            documents.append((text, keys[-1] or f"{_place(table)}{number}"))
            rests.append(
                "\t".join(cells[name] or "" for name in choice.others) if choice.others else None
            )
            values = {name: cells[name] for name in choice.kept}
            kept.append(
                json.dumps(values, ensure_ascii=False, separators=(",", ":")) if values else None
            )
    return frame_of(documents, kept=kept, key=keys, rest=rests)


def _documents(rows: Rows, table: Table, choice: Choice, where: str) -> pl.DataFrame:
    def cells(name: str) -> pl.Expr:
        return pl.lit(clean(rows.cells.get_column(name))).alias(name)

    texts = list(map(cells, choice.texts))
    place = pl.lit(_place(table)) + pl.lit(rows.numbers).cast(pl.String)
    columns = {"text": texts[0], "name": place}
    if texts[1:]:
        columns["text"] = pl.concat_str(texts, separator="\n\n", ignore_nulls=True)
    if choice.id:
        key = cells(choice.id)
        columns |= {"key": key, "name": key.fill_null(place)}
    if choice.kept:
        columns["kept"] = pl.struct(map(cells, choice.kept)).struct.json_encode()
    if choice.others:
        others = [cells(name).fill_null("") for name in choice.others]
        columns["rest"] = pl.concat_str(others, separator="\t")
    documents = with_null_columns(pl.select(value.alias(name) for name, value in columns.items()))
    sizes = documents["text"].str.len_bytes()
    if (sizes > RECORD_BYTES).any():
        raise too_long(f"{where}, {table.unit} {rows.numbers[sizes.arg_max() or 0]}")
    return documents.filter(sizes > 0)

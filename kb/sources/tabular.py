"""From the rows of any table to documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from kb.errors import KbError
from kb.sources.batching import frame_of
from kb.sources.columns import (
    MissingColumn,
    find_column,
    find_text_column,
    matching_columns,
    name_key,
)
from kb.sources.decoding import COLOUR_CODE
from kb.sources.keys import find_key_column, other_columns
from kb.sources.model import (
    ARROW,
    BATCH_BYTES,
    DOCUMENT_SCHEMA,
    RECORD_BYTES,
    Batch,
    Layout,
    ReadOptions,
    Rows,
    Table,
)
from kb.sources.stream import too_long

# The columns in which FineWeb and its like mark a page's language.
LANGUAGE, LANGUAGE_SCORE = "language", "language_score"
_NO_VALUES = {name: pl.lit(None, kind) for name, kind in DOCUMENT_SCHEMA.items()}


@dataclass
class Choice:
    """The columns to read."""

    texts: list[str]
    id: str | None
    kept: list[str]
    others: list[str]
    notes: list[str]
    # Whether the two texts are a cause and its effect.
    is_paired: bool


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
        marks_language = {LANGUAGE, LANGUAGE_SCORE} <= set(table.sample.columns)
        columns += [LANGUAGE] if marks_language else []
        for rows in table.rows(list(dict.fromkeys(columns))):
            english = _in_english(rows) if marks_language else rows
            documents = _documents(english, table, choice, where)
            damaged = rows.damaged + (rows.incomplete if len(choice.texts) == 1 else [])
            if choice.is_paired:
                damaged += _half_pairs(rows, choice, f"{where}, {table.unit}")
            notes += [f"{name}: {note}" for note in table.notes]
            foreign = len(rows.cells) - len(english.cells)
            yield Batch(documents, rows.size, layout, notes, damaged, foreign)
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
    pair = [wanted for wanted in (options.cause_column, options.effect_column) if wanted]
    texts += [find_column(wanted, columns, where) for wanted in pair]
    if pair and texts[0] == texts[1]:
        raise KbError("--cause-column and --effect-column name the same column.")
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
    texts, kept = list(dict.fromkeys(texts or columns)), list(dict.fromkeys(kept))
    return Choice(texts, id_column, kept, others, notes, is_paired=bool(pair))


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


def clean(cells: pl.DataFrame) -> pl.DataFrame:
    """Cells without NULs, colour codes, CRs or outer white space; null if nothing is left."""
    cell = pl.all()
    # Replacing copies every text, so it is done only where there is something to replace.
    if any(cells.select(cell.str.contains(r"\r|\x00|\x1b").any()).row(0)):
        cell = cell.str.replace_all(rf"{COLOUR_CODE}|\x00", "").str.replace_all(r"\r\n?", "\n")
    cell = cell.str.strip_chars()
    return cells.select(pl.when(cell != "").then(cell))


def _in_english(rows: Rows) -> Rows:
    is_english = rows.cells[LANGUAGE].str.contains("(?i)^en").fill_null(True)
    cells, numbers = rows.cells.filter(is_english), rows.numbers.filter(is_english)
    return replace(rows, cells=cells, numbers=numbers, unmerged=None)


def _half_pairs(rows: Rows, choice: Choice, where: str) -> list[str]:
    cause, effect = clean(rows.cells[choice.texts]).get_columns()
    is_half = cause.is_null() != effect.is_null()
    return [
        f"{where} {number}: it has no {'effect' if given else 'cause'}"
        for number, given in zip(rows.numbers.filter(is_half), cause.filter(is_half), strict=True)
    ]


def _documents(rows: Rows, table: Table, choice: Choice, where: str) -> pl.DataFrame:
    cells = rows.cells
    if rows.unmerged is not None and not choice.is_paired:
        cells = cells.with_columns(rows.unmerged[choice.texts].get_columns())
    places = {name: place for place, name in enumerate(cells.columns)}

    def cell(name: str) -> pl.Expr:
        return pl.nth(places[name])  # pl.col would take a name such as "*" for a pattern

    texts = list(map(cell, choice.texts))
    unit = f"{table.sheet}, {table.unit} " if table.sheet else f"{table.unit} "
    place = pl.lit(unit) + pl.lit(rows.numbers).cast(pl.String)
    columns = _NO_VALUES | {"text": texts[0], "name": place}
    if choice.is_paired:
        columns["text"] = pl.concat_str(texts, separator=ARROW)
        columns["cause_length"] = texts[0].str.len_chars()
    elif texts[1:]:
        columns["text"] = pl.concat_str(texts, separator="\n\n", ignore_nulls=True)
    if choice.id:
        columns |= {"key": cell(choice.id), "name": cell(choice.id).fill_null(place)}
    if choice.kept:
        columns["kept"] = pl.struct(map(cell, choice.kept)).struct.json_encode()
    if choice.others:
        others = [cell(name).fill_null("") for name in choice.others]
        columns["rest"] = pl.concat_str(others, separator="\t")
    documents = clean(cells).select(**columns)
    sizes = documents["text"].str.len_bytes()
    if sizes.sum() > RECORD_BYTES and (sizes > RECORD_BYTES).any():
        raise too_long(f"{where}, {table.unit} {rows.numbers[sizes.arg_max() or 0]}")
    return documents if sizes.min() and not sizes.has_nulls() else documents.filter(sizes > 0)

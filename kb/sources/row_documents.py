"""From a run of a table's rows to documents."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from kb.sources.decoding import COLOUR_CODE
from kb.sources.model import ARROW, DOCUMENT_SCHEMA, RECORD_BYTES, Rows
from kb.sources.stream import too_long

CONTROL_CODE = r"\r|\x00|\x1b"


@dataclass(frozen=True)
class Choice:
    """The columns to read."""

    texts: tuple[str, ...]
    id: str | None
    kept: tuple[str, ...]
    others: tuple[str, ...]
    # Whether the two texts are a cause and its effect.
    is_paired: bool

    @property
    def columns(self) -> list[str]:
        return list(
            dict.fromkeys([*self.texts, *filter(None, [self.id]), *self.kept, *self.others])
        )


def clean(cells: pl.DataFrame) -> pl.DataFrame:
    """Cells without NULs, colour codes, CRs or outer white space; null if nothing is left."""
    return cells.select(_trimmed(_without_control_codes(pl.all())))


def _without_control_codes(cell: pl.Expr) -> pl.Expr:
    return cell.str.replace_all(rf"{COLOUR_CODE}|\x00", "").str.replace_all(r"\r\n?", "\n")


def _trimmed(cell: pl.Expr) -> pl.Expr:
    cell = cell.str.strip_chars()
    return pl.when(cell != "").then(cell)


def documents_of_rows(rows: Rows, choice: Choice, unit: str, source: str) -> pl.DataFrame:
    """`unit` stands before a row's number in its name: "row ", or "May, row "."""
    cells = rows.cells
    if rows.unmerged is not None and not choice.is_paired:
        cells = cells.with_columns(rows.unmerged[list(choice.texts)].get_columns())
    # Under plain names, since Polars would take one such as "*" for a pattern.
    columns = [cells.get_column(name).alias(str(n)) for n, name in enumerate(choice.columns)]
    cells = pl.DataFrame([*columns, rows.numbers.cast(pl.String).alias("number")])
    documents = cells.select_seq(_expressions(choice, unit))
    if documents["is_unclean"].any():  # cleaning copies every text, so it is done only now
        documents = clean(cells).select_seq(_expressions(choice, unit))
    sizes = documents.drop_in_place("size")
    documents.drop_in_place("is_unclean")
    if (sizes > RECORD_BYTES).any():
        raise too_long(f"{source}, {unit}{rows.numbers[sizes.arg_max() or 0]}")
    is_filled = sizes > 0
    return documents if is_filled.all(ignore_nulls=False) else documents.filter(is_filled)


@lru_cache(maxsize=16)
def _expressions(choice: Choice, unit: str) -> list[pl.Expr]:
    """One query, built once, since a folder may hold thousands of tiny tables of one kind."""
    stored = {name: pl.col(str(place)) for place, name in enumerate(choice.columns)}
    cells = {name: _trimmed(cell).alias(name) for name, cell in stored.items()}
    texts = [cells[name] for name in choice.texts]
    place = pl.lit(unit) + pl.col("number")
    columns = {name: pl.lit(None, kind) for name, kind in DOCUMENT_SCHEMA.items()}
    columns |= {"text": texts[0], "name": place}
    if choice.is_paired:
        columns["text"] = pl.concat_str(texts, separator=ARROW)
        columns["cause_length"] = texts[0].str.len_chars()
    elif texts[1:]:
        columns["text"] = pl.concat_str(texts, separator="\n\n", ignore_nulls=True)
    if choice.id:
        columns |= {"key": cells[choice.id], "name": cells[choice.id].fill_null(place)}
    if choice.kept:
        columns["kept"] = pl.struct(cells[name] for name in choice.kept).struct.json_encode()
    if choice.others:
        others = [cells[name].fill_null("") for name in choice.others]
        columns["rest"] = pl.concat_str(others, separator="\t")
    columns["size"] = columns["text"].str.len_bytes()
    columns["is_unclean"] = pl.any_horizontal(c.str.contains(CONTROL_CODE) for c in stored.values())
    return [expression.alias(name) for name, expression in columns.items()]

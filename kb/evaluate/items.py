"""Two-way choices: COPA's XML, its SuperGLUE form, and e-CARE."""

from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.sources import read_table
from kb.sources.columns import matching_columns
from kb.sources.reading import open_stream

# Our name for each column of a table of items, with SuperGLUE's and e-CARE's.
_COLUMNS = {
    "premise": ("premise",),
    "first": ("choice1", "hypothesis1"),
    "second": ("choice2", "hypothesis2"),
    "asks_for": ("question", "ask-for", "asks-for"),
    "label": ("label",),
}
_IDS = ("idx", "index", "id")
_SCHEMA = dict.fromkeys(["id", *_COLUMNS], pl.String)


@dataclass(frozen=True)
class Items:
    name: str
    # id, premise, first, second, asks_for ("cause" or "effect") and correct (1 or 2).
    table: pl.DataFrame

    def __len__(self) -> int:
        return len(self.table)

    @property
    def correct(self) -> np.ndarray:
        return self.table["correct"].to_numpy()

    def sentence_pairs(self) -> tuple[pl.Series, pl.Series]:
        """Causes and effects: all the first alternatives, then all the second."""
        both = pl.concat(self.table.with_columns(choice=name) for name in ("first", "second"))
        forward = pl.when(asks_for="effect")
        pairs = both.select(
            cause=forward.then("premise").otherwise("choice"),
            effect=forward.then("choice").otherwise("premise"),
        )
        return pairs["cause"], pairs["effect"]

    def half(self, odd: bool) -> "Items":
        """The items whose ids end in an odd number, or in an even one."""
        return replace(self, table=self.table.filter(pl.col("id").str.contains("[13579]$") == odd))


def read_items(path: str | Path) -> Items:
    with open_stream(str(path)) as stream:
        if stream.head.lstrip().startswith("<"):
            return items_in_xml(stream.utf8().read().decode(), stream.name)
        # The location, since a pipe can be read only once, and the stream has a copy of it.
        return _items_in_table(stream.part.source.location, stream.name)


def items_in_xml(text: str, name: str) -> Items:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise KbError(f"{name} is not valid XML ({error}). Get another copy of it.") from error
    rows = [
        (
            item.get("id"),
            *(item.findtext(tag) for tag in ("p", "a1", "a2")),
            item.get("asks-for"),
            item.get("most-plausible-alternative"),
        )
        for item in root.iter("item")
    ]
    return _checked(pl.DataFrame(rows, _SCHEMA, orient="row"), name, labels=("1", "2"))


def _items_in_table(path: str, name: str) -> Items:
    table = pl.concat(list(read_table(path, expected=["premise"])) or [pl.DataFrame()])

    def column(names: tuple[str, ...]) -> pl.Series | None:
        found = [match for each in names for match in matching_columns(each, table.columns)]
        return table[found[0]] if found else None

    columns = {ours: column(theirs) for ours, theirs in _COLUMNS.items()}
    if missing := [_COLUMNS[ours][0] for ours, found in columns.items() if found is None]:
        raise KbError(
            f"{name} has no column '{missing[0]}'. Give COPA's XML, or a table with the columns "
            f"{', '.join(theirs[0] for theirs in _COLUMNS.values())}."
        )
    rows = pl.DataFrame(columns).with_columns(id=pl.lit(column(_IDS), pl.String))
    return _checked(rows.select(*_SCHEMA), name, labels=("0", "1"))


def _checked(table: pl.DataFrame, name: str, labels: tuple[str, str]) -> Items:
    if table.is_empty():
        raise KbError(f"{name} holds no items. Give COPA's XML, its SuperGLUE form or e-CARE.")
    table = table.select(pl.all().str.strip_chars().replace("", None)).with_columns(
        pl.col("id").fill_null(pl.int_range(1, len(table) + 1).cast(pl.String)),
        pl.col("asks_for").str.to_lowercase(),
        pl.col("label").str.replace(r"[.,]0+$", ""),
    )
    rules = {
        "a premise and two alternatives": pl.all_horizontal(
            pl.col("premise", "first", "second").is_not_null()
        ),
        "to ask for 'cause' or 'effect'": pl.col("asks_for").is_in(["cause", "effect"]),
        "the right answer, as {} or {}".format(*labels): pl.col("label").is_in(labels),
        "an id of its own": pl.col("id").is_first_distinct(),
    }
    for need, met in rules.items():
        if len(broken := table.filter(~met.fill_null(False))):
            raise KbError(f"In {name}, item {broken['id'][0]} needs {need}. Mend or remove it.")
    correct = 1 + (pl.col("label") == labels[1]).cast(pl.Int8)
    return Items(name, table.with_columns(correct=correct).drop("label"))

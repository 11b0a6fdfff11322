"""Columns: naming them, finding the one a user means, and telling which holds the text."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from kb.errors import KbError

# Prose is full of these words; titles, codes and keyword lists are not.
FUNCTION_WORD = (
    r"(?i-u)\b(?:the|a|an|of|to|in|on|by|and|was|were|is|are|not|that|it|he|she|we|i|"
    r"because|due|from|with|for|so|after|when|caused|causes)\b"
)
# A column with this share of the wordiest one's function words is a candidate too.
RIVAL_SHARE = 0.15
PLACE = re.compile(r" \(column \d+\)$")


class MissingColumn(KbError):
    """A table lacks the column that was asked for, or any column of text."""


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and underscores."""
    return re.sub(r"[\s_\ufeff-]+", " ", name).strip().casefold()


def column_names(header: Sequence[str]) -> list[str]:
    """Distinct names. A blank or repeated one is told apart by its number."""
    names = [" ".join(cell.split()) for cell in header]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} (column {n})" if name else f"column {n}"
        for n, name in enumerate(names, 1)
    ]


def matching_columns(wanted: str | int, columns: Sequence[str]) -> list[str]:
    """Every column with this name, else the one with this number."""
    wanted = str(wanted)
    if wanted in columns:
        return [wanted]
    key = name_key(wanted)
    named = [name for name in columns if key in (name_key(name), name_key(PLACE.sub("", name)))]
    if not named and wanted.strip().isdecimal() and 1 <= int(wanted) <= len(columns):
        return [columns[int(wanted) - 1]]
    return named


def find_column(wanted: str | int, columns: Sequence[str], where: str = "The table") -> str:
    """The one of `columns` that a name in any case, or a number from 1, stands for."""
    found = matching_columns(wanted, columns)
    if len(found) > 1:
        numbers = " or ".join(str(columns.index(name) + 1) for name in found)
        raise KbError(f"{where} has several columns called '{wanted}'. Give a number: {numbers}.")
    if not found:
        listed = ", ".join(f"{n} {_short(name, 40)}" for n, name in enumerate(columns, 1))
        if all(name == f"column {n}" for n, name in enumerate(columns, 1)):
            listed = f"1 to {len(columns)}, without a header"
        raise MissingColumn(
            f"{where} has no column '{wanted}'. Give the name or number of one of these: {listed}."
        )
    return found[0]


def find_text_column(sample: pl.DataFrame, where: str) -> str:
    """The only column that reads like prose."""
    candidates = _prose_columns(sample)
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise KbError(
            f"{where} has several columns that could be the text. Choose with --text-column, "
            f"by name or number; repeat it to read more than one.\n{_listing(sample, candidates)}"
        )
    raise MissingColumn(
        f"{where} has no column that looks like text. Name one with --text-column.\n"
        + _listing(sample, sample.columns[:30])
    )


def _prose_columns(sample: pl.DataFrame) -> list[str]:
    cell = pl.col("cell")
    words = cell.str.count_matches(r"[^\s\d]{2}\S*")
    measures = (
        pl.DataFrame({"column": sample.columns, "cell": sample.get_columns()})
        .lazy()
        .explode("cell", empty_as_null=False)
        .with_columns(cell.str.strip_chars())
        .filter(cell != "")
        .group_by("column", maintain_order=True)
        .agg(
            words=words.mean(),
            sentences=((words > 3) & cell.str.contains(r"[.!?]\W?$")).mean(),
            prose=cell.str.count_matches(FUNCTION_WORD).sum(),
        )
        .filter(pl.col("words") >= 2.5)
        .filter(
            (pl.col("prose") >= RIVAL_SHARE * pl.col("prose").max())
            | ((pl.col("sentences") > 0.5) & (pl.col("prose") > 0))
        )
    )
    return measures.collect()["column"].to_list()


def _short(text: str, width: int) -> str:
    """One line that is safe to print."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * width]).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def _listing(sample: pl.DataFrame, names: list[str]) -> str:
    lines = []
    for name in names:
        example = next((cell for cell in sample[name] if cell and cell.strip()), "")
        number = sample.columns.index(name) + 1
        lines.append(f"  {number:>3}  {_short(PLACE.sub('', name), 30)}: {_short(example, 60)}")
    return "\n".join(lines)

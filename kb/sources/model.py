"""What readers take and what they give."""

from dataclasses import dataclass, field

import polars as pl

# text: never null or blank. name: the document's own id, else where it stands ("row 12",
# "line 340"). kept: a JSON object of the kept columns with text values, or null.
DOCUMENT_SCHEMA = pl.Schema({"text": pl.String, "name": pl.String, "kept": pl.String})


@dataclass(frozen=True)
class ReadOptions:
    """How to read sources. Columns are names in any case, or numbers from 1."""

    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    format: str | None = None
    encoding: str | None = None


@dataclass
class Batch:
    """Whole documents from one source: about as much text as one core takes at a time."""

    documents: pl.DataFrame
    # How many of the source's stored bytes this batch stands for, to show progress.
    size: int = 0
    # Whether `name` holds the documents' own ids.
    has_ids: bool = False
    # What the summary should say, such as which text column was chosen.
    notes: list[str] = field(default_factory=list)
    # One message for each skipped record, with its line.
    damaged: list[str] = field(default_factory=list)

"""The columns of a statement that show it to a reader."""

import numpy as np
import polars as pl

from kb.extract.cues.candidates import Candidates
from kb.extract.slots.ranges import Ranges
from kb.extract.text.tokens import Tokens

# Evidence is the whole sentence, unless that runs this many characters past the slots.
_CONTEXT = 300
_ARROW = "→"


def evidence(tokens: Tokens, cues: Candidates, cause: Ranges, effect: Ranges) -> pl.DataFrame:
    """Each statement's sentence, and where its parts are in it."""
    parts = {"cause": cause, "cue": Ranges(cues.start, cues.end), "effect": effect}
    first = np.min([part.start for part in parts.values()], axis=0)
    last = np.max([part.end for part in parts.values()], axis=0) - 1
    text_start = np.maximum(tokens.start[tokens.edges.last(first)], tokens.start[first] - _CONTEXT)
    text_end = np.minimum(tokens.start[tokens.edges.next(last)], tokens.end[last] + _CONTEXT)
    text = pl.Series(tokens.spans(text_start, text_end), dtype=pl.String).str.strip_chars_end()
    columns = {"text": text}
    for name, part in parts.items():
        columns[f"{name}_start"] = pl.Series(tokens.start[part.start] - text_start, dtype=pl.Int32)
        columns[f"{name}_end"] = pl.Series(tokens.end[part.end - 1] - text_start, dtype=pl.Int32)
    return pl.DataFrame(columns)


def statements_of_cells(
    rows: np.ndarray, texts: pl.Series, events: pl.Series, heads: pl.Series
) -> pl.DataFrame:
    """Statements that read "cause → effect". Each series has the causes, then the effects."""
    size = len(rows)
    cause_end = texts[:size].str.len_chars().cast(pl.Int32)
    text = texts[:size] + f" {_ARROW} " + texts[size:]
    return pl.DataFrame({"text": text}).with_columns(
        cause_start=pl.lit(0, pl.Int32),
        cause_end=cause_end,
        cue_start=cause_end + len(" "),
        cue_end=cause_end + len(f" {_ARROW}"),
        effect_start=cause_end + len(f" {_ARROW} "),
        effect_end=text.str.len_chars().cast(pl.Int32),
        document=pl.Series(rows, dtype=pl.UInt32),
        line=pl.lit(0, pl.UInt32),
        cue=pl.lit(_ARROW),
        polarity=pl.lit("asserted"),
        hedged=False,
        implied=False,
        causes=events[:size],
        effects=events[size:],
        cause_head=heads[:size],
        effect_head=heads[size:],
    )

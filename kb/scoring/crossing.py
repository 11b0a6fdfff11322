"""Every event of a cause with every event of its effect, for a whole batch."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kb.arrays import spread

# Event pairs in memory at a time.
_PAIRS_PER_SLICE = 1_000_000


def sizes(events: pl.DataFrame, texts: int) -> np.ndarray:
    """How many of the rows each text has."""
    return np.bincount(events["text"].to_numpy(), minlength=texts)


def summed(
    causes: pl.DataFrame,
    effects: pl.DataFrame,
    texts: int,
    strength: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """Each text's sum of `strength` over its pairs of ids. Both frames are in order of `text`."""
    text, cause_ids, effect_ids = (
        column.to_numpy() for column in (causes["text"], causes["id"], effects["id"])
    )
    bounds = np.concatenate([[0], np.cumsum(sizes(effects, texts))])
    start, end = bounds[text], bounds[text + 1]
    cuts = np.flatnonzero(np.diff(np.cumsum(end - start) // _PAIRS_PER_SLICE)) + 1
    sums = np.zeros(len(causes))
    for rows in np.split(np.arange(len(causes)), cuts):
        row, effect = spread(start[rows], end[rows])
        strengths = strength(cause_ids[rows][row], effect_ids[effect])
        sums[rows] = np.bincount(row, strengths, len(rows))
    return np.bincount(text, sums, texts)

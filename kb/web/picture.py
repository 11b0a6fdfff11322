"""The event page's picture: causes flow in from the left, and effects out to the right."""

import sqlite3
from dataclasses import dataclass
from math import sqrt

from kb.query import rankings
from kb.query.results import Pair
from kb.query.rows import Ranking

MOST_BANDS = 10
# Lengths are in hundredths of a row's height. Side by side, the bands fill at most _WAIST.
ROW, _THINNEST, _THICKEST, _WAIST = 100, 4, 60, 270


@dataclass
class Band:
    """A pair's band, from its label's row to the event. Heights are from the picture's middle."""

    pair: Pair
    thickness: float
    at_label: float
    at_event: float


def fans(db: sqlite3.Connection, causes: Ranking, effects: Ranking, sort: str) -> list[list[Band]]:
    """The bands of each side, on one scale."""
    sides = []
    for pairs in (causes, effects):
        # By its root, so that one strong pair does not thin all the others to a hair.
        weighed = [(pair, sqrt(_weight(db, pair, sort))) for pair in pairs[: 2 * MOST_BANDS]]
        sides.append([(pair, size) for pair, size in weighed if size][:MOST_BANDS])
    sizes = [[size for _, size in side] for side in sides if side]
    scale = min((min(_THICKEST / max(s), _WAIST / sum(s)) for s in sizes), default=0)
    return [_fan([(pair, max(size * scale, _THINNEST)) for pair, size in side]) for side in sides]


def _weight(db: sqlite3.Connection, pair: Pair, sort: str) -> float:
    """The number that ranks the pair. Without documents, distinct rows go by strength."""
    if sort != "distinct":
        return rankings.weight(db, pair, sort)
    return pair.documents or rankings.weight(db, pair, "strength")


def _fan(thicknesses: list[tuple[Pair, float]]) -> list[Band]:
    bands, edge = [], -sum(thickness for _, thickness in thicknesses) / 2
    for row, (pair, thickness) in enumerate(thicknesses):
        at_label = (row - (len(thicknesses) - 1) / 2) * ROW
        bands.append(Band(pair, round(thickness, 1), at_label, round(edge + thickness / 2, 1)))
        edge += thickness
    return bands

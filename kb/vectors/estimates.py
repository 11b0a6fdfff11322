"""What a file's vectors expect of a pair that it has not seen. This module imports NumPy."""

import json
import sqlite3
from collections.abc import Callable

import numpy as np

from kb.query.rankings import COLUMNS, TRIVIAL
from kb.query.results import Estimate, Event, Pair
from kb.vectors.calibration import Side, direction_features, lift_features
from kb.vectors.trained import Trained, unit

NEAREST = 5
# Seen pairs are sought among this many neighbours of either event, the event itself included.
_NEIGHBOURS = 150
_MIN_COSINE = 0.3

# Slices of event ids, with their unit vectors.
UnitVectors = list[tuple[np.ndarray, np.ndarray]]


def read_unit_vectors(db: sqlite3.Connection) -> UnitVectors:
    """The slow part of an estimate, and the same for every pair, so worth keeping."""
    return [(ids, unit(vectors)) for ids, vectors in Trained(db).mean_links()]


def estimate(
    db: sqlite3.Connection,
    unit_vectors: UnitVectors,
    cause: Event,
    effect: Event,
    reverse: Pair,
    pair_of: Callable[[tuple], Pair],
) -> Estimate:
    trained = Trained(db)
    causes, effects = sides = [_side(trained, event) for event in (cause, effect)]
    lift = forward = None
    if trained.lift and all(side.links.any() for side in sides):
        lift = trained.lift.of(lift_features(causes, effects)).item()
        # The direction was fitted on pairs that were seen neither way round.
        if trained.direction and not reverse.count:
            odds = trained.direction.of(direction_features(causes, effects)).item()
            forward = odds / (1 + odds)
    nearest = _nearest_pairs(db, *_neighbours(unit_vectors, sides))
    return Estimate(lift, forward, list(map(pair_of, nearest)), trained.stale)


def _side(trained: Trained, event: Event) -> Side:
    links = trained.of(np.array([event.id]))[..., trained.links]
    return Side(links, np.array([[event.as_cause], [event.as_effect]]))


def _neighbours(unit_vectors: UnitVectors, sides: list[Side]) -> list[dict[int, float]]:
    """For each side, the ids of the events most like it, with their cosines."""
    targets = unit(np.vstack([side.links.mean(axis=0) for side in sides]))
    ids, cosines = [np.zeros(0, int)], [np.zeros((len(sides), 0))]
    for some, vectors in unit_vectors:
        ids.append(some)
        cosines.append(targets @ vectors.T)
    every = np.concatenate(ids)
    return [
        {int(every[at]): row[at] for at in np.argsort(-row)[:_NEIGHBOURS] if row[at] >= _MIN_COSINE}
        for row in np.hstack(cosines)
    ]


def _nearest_pairs(
    db: sqlite3.Connection, causes: dict[int, float], effects: dict[int, float]
) -> list[tuple]:
    """By the product of the two cosines, discounted for a small count or a lift near chance."""
    sql = f"""
        SELECT {COLUMNS} FROM json_each(?) AS c CROSS JOIN json_each(?) AS e
        CROSS JOIN pair_strengths ON cause_id = c.key + 0 AND effect_id = e.key + 0
        WHERE multiword = 1 AND lift > 1 AND NOT ({TRIVIAL})
        ORDER BY c.value * e.value * count / (count + 0.5) * (1 - 1 / lift) DESC, cause, effect
        LIMIT {NEAREST}
    """
    return db.execute(sql, (json.dumps(causes), json.dumps(effects))).fetchall()

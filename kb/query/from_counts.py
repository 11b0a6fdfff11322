"""Distinct rows where a file has only counts: its strongest pairs, less those that repeat."""

from collections import Counter

from kb.query.naming import is_vague, words_of
from kb.query.results import Pair

# How many of the strongest pairs to consider, for each row that is wanted.
POOL = 10
# Among all pairs, one event may stand in so many rows, or one topic would fill the list.
_ROWS_OF_AN_EVENT = 2


def distinct_pairs(strongest: list[Pair], roles: list[int], limit: int) -> list[Pair]:
    """Of "give way" and "way" the phrase stays, unless the word is mostly seen without it."""
    sides = [(words_of([pair.cause]), words_of([pair.effect])) for pair in strongest]
    longer: dict[str, list[int]] = {}
    for place, (cause, effect) in enumerate(sides):
        for word in cause if len(cause) + len(effect) > 2 else ():
            longer.setdefault(word, []).append(place)
    dropped = {place for place, (cause, effect) in enumerate(sides) if cause & effect}
    for place, (pair, (cause, effect)) in enumerate(zip(strongest, sides, strict=True)):
        if any(is_vague((pair.cause, pair.effect)[role]) for role in roles):
            dropped.add(place)
        wholes = [
            other
            for other in longer.get(min(cause), [])
            if other != place and cause <= sides[other][0] and effect <= sides[other][1]
        ]
        within_phrases = sum(strongest[other].count or 0 for other in wholes)
        if 2 * within_phrases >= (pair.count or 0):
            dropped.add(place)
        elif place not in dropped:
            dropped.update(wholes)
    rows, uses = [], Counter[str]()
    for place, pair in enumerate(strongest):
        names = [(pair.cause, pair.effect)[role] for role in roles]
        is_new = len(roles) == 1 or all(uses[name] < _ROWS_OF_AN_EVENT for name in names)
        if place not in dropped and is_new:
            rows.append(pair)
            uses.update(names)
    return rows[:limit]

"""Distinct rows where a file has only counts: its strongest pairs, less those that repeat."""

import sqlite3
from collections import Counter

from kb.query.matching import CAUSE
from kb.query.naming import is_vague, part_of_speech, words_of
from kb.query.results import Pair

# How many of the strongest pairs to consider, for each row that is wanted.
POOL = 10
# Among all pairs, one event may stand in so many rows, or one topic would fill the list.
_ROWS_OF_AN_EVENT = 2
# One sentence, copied often, gives its cause several effects with nearly the same large count.
_COPIED_WORDS, _COPIED_COUNT, _NEARLY = 4, 20, 0.9


def _can_name(event: str, roles: list[int]) -> bool:
    """An adverb cannot. "tired" can be a cause, but among all pairs an adjective is a modifier."""
    modifiers = ("a", "r") if len(roles) > 1 else ("r",)
    return not is_vague(event) and part_of_speech(event) not in modifiers


def _is_boilerplate(db: sqlite3.Connection, cause: str) -> bool:
    """Whether its commonest effects are level with each other, and far above the next."""
    sql = (
        "SELECT count FROM pair_probabilities WHERE multiword = 1 AND cause = ? "
        "AND count >= ? AND effect_kind = 'word' ORDER BY count DESC"
    )
    counts = [count for (count,) in db.execute(sql, (cause, _COPIED_COUNT // 2))] or [0]
    level = [count for count in counts if count >= max(_NEARLY * counts[0], _COPIED_COUNT)]
    return len(level) >= _COPIED_WORDS and all(2 * c < level[-1] for c in counts[len(level) :])


def distinct_pairs(
    db: sqlite3.Connection, strongest: list[Pair], roles: list[int], limit: int
) -> list[Pair]:
    """Of "give way" and "way" the phrase stays, unless the word is mostly seen without it."""
    sides = [(words_of([pair.cause]), words_of([pair.effect])) for pair in strongest]
    longer: dict[str, list[int]] = {}
    for place, (cause, effect) in enumerate(sides):
        for word in cause if len(cause) + len(effect) > 2 else ():
            longer.setdefault(word, []).append(place)
    dropped = {place for place, (cause, effect) in enumerate(sides) if cause & effect}
    for place, (pair, (cause, effect)) in enumerate(zip(strongest, sides, strict=True)):
        if not all(_can_name((pair.cause, pair.effect)[role], roles) for role in roles):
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
    rows, uses = list[Pair](), Counter[str]()
    for place, pair in enumerate(strongest):
        names = [(pair.cause, pair.effect)[role] for role in roles]
        is_new = len(roles) == 1 or all(uses[name] < _ROWS_OF_AN_EVENT for name in names)
        if len(rows) < limit and place not in dropped and is_new:
            if CAUSE in roles and _is_boilerplate(db, pair.cause):
                continue
            rows.append(pair)
            uses.update(names)
    return rows

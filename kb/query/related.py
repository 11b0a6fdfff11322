"""Events of a file that are worth asking beside, or instead of, the one that was asked."""

import json
import sqlite3
from collections import Counter

from kb.query import events, kinship
from kb.query.matching import ROLES
from kb.query.naming import is_vague, words_of
from kb.query.phrases import Asked
from kb.query.reader import Reader
from kb.query.results import Event
from kb.query.rows import Row

MOST = 5
_LONGEST_ENDING = 5
# Beside an answer, an event is not worth asking if it is under this share as common.
_WORTH_ASKING = 0.02
# An event is used alike if it heads statements of so many of the first rows.
_ROWS_COMPARED, _ROWS_SHARED, _STATEMENTS_COMPARED = 8, 4, 300
# Those statements must make this share of its pairs, or it is merely common.
_OWN_SHARE = 0.03


def _frequency(event: Event, role: int) -> int:
    return event.as_effect if role else event.as_cause


def _family(db: sqlite3.Connection, word: str) -> list[Event]:
    start = word[: max(kinship.SHORTEST_STEM, len(word) - _LONGEST_ENDING)]
    found = [events.exact(db, kin) for kin in kinship.irregular_kin(word)]
    found += events.starting_with(db, start, 200)
    return [event for event in found if event and kinship.are_kin(word, event.text)]


def _best(asked: Asked, role: int, found: list[Event]) -> list[Event]:
    """Each once, if it is seen in the role and is not what was asked."""
    own = {phrase.text for phrase in asked.phrases}
    usable = (e for e in found if _frequency(e, role) and not is_vague(e.text))
    return list({event.id: event for event in usable if event.text not in own}.values())[:MOST]


def near(db: sqlite3.Connection, asked: Asked, role: int) -> list[Event]:
    """For a question that found nothing: its single words, their families, and longer events."""
    words = [part for event in asked.events[:MOST] for part in events.parts(db, event)]
    family = [kin for word in words for kin in _family(db, word.text)]
    longer = [event for word in words for event in events.starting_with(db, f"{word.text} ", MOST)]
    return _best(asked, role, [*asked.events, *words, *family, *longer])


def beside(reader: Reader, asked: Asked, role: int, rows: list[Row]) -> list[Event]:
    """For a question that was answered: words of its family, and events that share its rows."""
    singles = [phrase.events[0] for phrase in asked.phrases if len(phrase.events) == 1]
    family = [kin for event in singles for kin in _family(reader.db, event.text)]
    least = _WORTH_ASKING * sum(_frequency(event, role) for event in singles)
    found = family + _used_alike(reader, asked, role, rows)
    return _best(asked, role, [event for event in found if _frequency(event, role) >= least])


def _used_alike(reader: Reader, asked: Asked, role: int, rows: list[Row]) -> list[Event]:
    """Events that have these rows as their partners too, in statements that were not counted."""
    own = words_of(event.text for event in asked.events)
    names = [row.cause if role else row.effect for row in rows[:_ROWS_COMPARED]]
    partners = [event for name in names if (event := events.exact(reader.db, name))]
    slot = f"{ROLES[role]}s"
    sql = (
        f"SELECT {slot}, {ROLES[role]}_head FROM statement_events "
        "CROSS JOIN statements ON id = statement_id WHERE event_id = ? AND role = ? "
        "AND polarity = 'asserted' LIMIT ?"
    )
    shared, counts = Counter[str](), Counter[str]()
    for partner in partners:
        found = reader.db.execute(sql, (partner.id, 1 - role, _STATEMENTS_COMPARED)).fetchall()
        heads = Counter(head for held, head in found if head and own.isdisjoint(json.loads(held)))
        shared.update(heads.keys())
        counts.update(heads)
    alike = [
        event
        for head, number in shared.most_common(4 * MOST)
        if number >= _ROWS_SHARED and head not in names and (event := events.exact(reader.db, head))
    ]
    return [event for event in alike if counts[event.text] >= _OWN_SHARE * _frequency(event, role)]

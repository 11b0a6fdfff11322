"""From what a user types to an event, with no language tools."""

import re
import sqlite3
from itertools import islice, product
from math import log10

from kb.errors import KbError
from kb.query.results import Event
from kb.spelling import event_text

_COLUMNS = "SELECT id, text, kind, as_cause, as_effect FROM events"
_COMMONEST = "ORDER BY as_cause + as_effect DESC, text"
_ARTICLES = ("a", "an", "the", "to")
_NEGATORS = ("not", "no", "never", "without", "cannot")
_AUXILIARY = r"be|am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|may"
_LAST_CHARACTER = "\U0010ffff"


class UnknownEvent(KbError):
    """The file has no such event."""

    def __init__(self, text: str, close: list[str]) -> None:
        self.text, self.close = text, close
        hint = f"Close matches: {', '.join(close)}." if close else "Try one word or a set phrase."
        super().__init__(f"There is no event '{text}' in this knowledge base. {hint}")


def exact(db: sqlite3.Connection, text: str) -> Event | None:
    row = db.execute(f"{_COLUMNS} WHERE text = ?", (text,)).fetchone()
    return row and Event(*row)


def lemmas(db: sqlite3.Connection, form: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT lemma FROM word_forms WHERE form = ?", (form,))]


def _readings(db: sqlite3.Connection, words: list[str]) -> list[str]:
    """The words as typed, then as an alias, then with any of them uninflected."""
    choices = [[word, *lemmas(db, word)] for word in words[:8]]
    uninflected = map(" ".join, islice(product(*choices), 64)) if len(words) <= 8 else []
    return [" ".join(words), *lemmas(db, " ".join(words)), *uninflected]


def spelt(db: sqlite3.Connection, words: list[str], prefix: str = "") -> Event | None:
    """The event that just these words name, in any inflection."""
    return next(filter(None, (exact(db, prefix + text) for text in _readings(db, words))), None)


def negates(word: str) -> bool:
    return word in _NEGATORS or word.endswith("n't")


def find(db: sqlite3.Connection, typed: str) -> Event | None:
    words = event_text(typed).strip(".,;:!?'").split()
    # As it stands first: an event may end in a mark, and a link to it must lead back to it.
    candidates = [event_text(typed), *_readings(db, words)]
    if "_" in typed:
        candidates += _readings(db, " ".join(words).replace("_", " ").split())
    negators = [at for at, word in enumerate(words[:2]) if negates(word)]
    if negators and all(re.fullmatch(_AUXILIARY, word) for word in words[: negators[0]]):
        candidates += [f"not {text}" for text in _readings(db, words[negators[0] + 1 :])]
    elif len(words) > 1 and words[0] in _ARTICLES:
        candidates += _readings(db, words[1:])
    return next(filter(None, (exact(db, text) for text in candidates)), None)


def resolve(db: sqlite3.Connection, typed: str) -> Event:
    if event := find(db, typed):
        return event
    raise UnknownEvent(typed, close_matches(db, typed))


def starting_with(db: sqlite3.Connection, prefix: str, limit: int) -> list[Event]:
    """The commonest first."""
    sql = f"{_COLUMNS} WHERE text >= ? AND text < ? {_COMMONEST} LIMIT ?"
    return [Event(*row) for row in db.execute(sql, (prefix, prefix + _LAST_CHARACTER, limit))]


def parts(db: sqlite3.Connection, event: Event) -> list[Event]:
    """An event's single words, as the paper's figure 2 shows them beside an MWP."""
    if event.kind != "multiword":
        return [event]
    negation = "not " * event.text.startswith("not ")
    words = event.text.removeprefix(negation).split()
    return list(filter(None, (find(db, negation + word) for word in words)))


def containing(db: sqlite3.Connection, words: str, limit: int) -> list[Event]:
    """Longer events that hold these words, such as "give up" for "give". The commonest first."""
    sql = (
        f"{_COLUMNS} WHERE instr(text, :words) AND instr(' ' || text || ' ', ' ' || :words || ' ') "
    )
    sql += f"AND text != :words {_COMMONEST} LIMIT :limit"
    return [Event(*row) for row in db.execute(sql, {"words": words, "limit": limit})]


def completions(db: sqlite3.Connection, typed: str, limit: int = 8) -> list[Event]:
    """What a user may be typing. "gave u" gives "give up", and "leaki" gives "leak"."""
    words = event_text(typed[:100]).split()
    if not words:
        return []
    *before, last = words
    starts = dict.fromkeys(f"{start} " for start in _readings(db, before)[:8]) if before else [""]
    sql = "SELECT DISTINCT lemma FROM word_forms WHERE form >= ? AND form < ? LIMIT 40"
    ends = [row[0] for row in db.execute(sql, (last, last + _LAST_CHARACTER))]
    begun = [event for start in starts for event in starting_with(db, start + last, limit)]
    begun += filter(None, (exact(db, start + end) for start in starts for end in ends))
    begun.sort(key=lambda event: -event.as_cause - event.as_effect)
    if named := find(db, typed):
        begun = [named, *begun, *containing(db, named.text, limit)]
    return list({event.id: event for event in begun}.values())[:limit]


def close_matches(db: sqlite3.Connection, typed: str) -> list[str]:
    """The phrase's own words, then events that are spelt much like it."""
    import difflib

    text = event_text(typed)[:100]
    words = (find(db, word) for word in text.split()[:6]) if " " in text else ()
    similar = [event for size in (1, 2) for event in starting_with(db, text[:size], 3000)]
    similar += (Event(*row) for row in db.execute(f"{_COLUMNS} LIMIT 3000"))
    counts = {event.text: event.as_cause + event.as_effect for event in similar}

    def likelihood(guess: str) -> float:
        """By spelling alone, "rian" would be "riant" or "radian" before it was "rain"."""
        swapped = sorted(guess) == sorted(text)
        likeness = difflib.SequenceMatcher(None, guess, text).ratio()
        return likeness + 0.15 * swapped + 0.03 * log10(1 + max(counts[guess], 0))

    guesses = sorted(difflib.get_close_matches(text, counts, 40, 0.7), key=likelihood, reverse=True)
    close = [word.text for word in words if word and word.kind != "particle"]
    return list(dict.fromkeys(close + guesses[:5]))[:6]

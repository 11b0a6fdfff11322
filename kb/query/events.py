"""From what a user types to an event, with no language tools."""

import sqlite3
from itertools import islice, product

from kb.errors import KbError
from kb.query.results import Event
from kb.spelling import event_text

_COLUMNS = "SELECT id, text, kind, as_cause, as_effect FROM events"
_ARTICLES = ("a", "an", "the", "to")
_NEGATORS = ("not", "no", "never", "without", "cannot")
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
    spelt = map(" ".join, islice(product(*choices), 64)) if len(words) <= 8 else []
    return [" ".join(words), *lemmas(db, " ".join(words)), *spelt]


def find(db: sqlite3.Connection, typed: str) -> Event | None:
    words = event_text(typed).strip(".,;:!?'").split()
    candidates = _readings(db, words)
    if "_" in typed:
        candidates += _readings(db, " ".join(words).replace("_", " ").split())
    negators = [
        at for at, word in enumerate(words[:2]) if word in _NEGATORS or word.endswith("n't")
    ]
    if negators:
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
    sql = f"{_COLUMNS} WHERE text >= ? AND text < ? ORDER BY as_cause + as_effect DESC LIMIT ?"
    return [Event(*row) for row in db.execute(sql, (prefix, prefix + _LAST_CHARACTER, limit))]


def close_matches(db: sqlite3.Connection, typed: str) -> list[str]:
    """The phrase's own words, then events that are spelt much like it."""
    import difflib

    text = event_text(typed)[:100]
    words = (find(db, word) for word in text.split()[:6]) if " " in text else ()
    similar = {event.text for size in (1, 2) for event in starting_with(db, text[:size], 3000)}
    similar.update(row[0] for row in db.execute("SELECT text FROM events LIMIT 3000"))
    close = [word.text for word in words if word and word.kind != "particle"]
    return list(dict.fromkeys(close + difflib.get_close_matches(text, sorted(similar), 5, 0.7)))[:6]

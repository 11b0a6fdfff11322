"""Full-text search of a file's statements.

The FTS5 index is in a temporary database, which SQLite deletes when it is closed. So a build does
not wait for it, a read-only file of any format can have one, and no file keeps a removed word.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from threading import Lock

from kb.errors import KbError
from kb.query import events, matching
from kb.query.scope import Scope
from kb.store.opening import sqlite_uri

_TOKENIZER = "tokenize = 'porter unicode61 remove_diacritics 2'"
# Statements are indexed, and matches are narrowed, so many at a time.
_INDEXED_AT_ONCE, _NARROWED_AT_ONCE = 50_000, 5000
# Each word costs a pass over the file's inflections.
_MOST_WORDS = 30
# A beginning that is longer than its word's stem fits only a few words.
_MOST_BEGUN = 20
_START, _END = "\x01", "\x02"


def expression(db: sqlite3.Connection, typed: str) -> str:
    """FTS5's query for words, "phrases", beginnings* and OR. All else that is typed is text."""
    straight = re.sub("[“”„]", '"', typed.replace("\0", " "))
    terms = [
        term for term in re.findall(r'"[^"]*"|[^\s"]+', straight) if re.search(r"[^\W_]", term)
    ]
    if not 0 < len(terms) <= _MOST_WORDS:
        raise KbError(f"Type from 1 to {_MOST_WORDS} words to search for.")
    groups: list[list[str]] = []
    is_alternative = False
    for place, term in enumerate(terms):
        if term.lower() == "or" and 0 < place < len(terms) - 1:
            is_alternative = True
            continue
        if not is_alternative:
            groups.append([])
        groups[-1] += _spellings(db, term)
        is_alternative = False
    return " AND ".join(f"({' OR '.join(group)})" for group in groups)


def _spellings(db: sqlite3.Connection, term: str) -> list[str]:
    """The stemmer knows that "falls" is "fall". Only the file's inflections know "fell"."""
    if term.startswith('"'):
        return [term]
    if term.endswith("*"):
        # The index has "vibration" as "vibrat", which does not begin with "vibrati".
        begun = events.starting_with(db, term.lower().rstrip("*"), _MOST_BEGUN)
        return [f'"{term}"*', *(f'"{event.text}"' for event in begun if event.text.isalpha())]
    words = [term.lower(), *events.lemmas(db, term.lower())]
    sql = f"SELECT form FROM word_forms WHERE lemma IN ({', '.join('?' * len(words))})"
    words += [form for (form,) in db.execute(sql, words)]
    return [f'"{word}"' for word in dict.fromkeys(words) if '"' not in word]


def matched_spans(query: str, texts: list[str]) -> list[list[tuple[int, int]]]:
    """Where the query's words stand in each text."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE shown USING fts5(text, {_TOKENIZER})")
        unmarked = (re.sub(f"[\0{_START}{_END}]", " ", text) for text in texts)
        db.executemany("INSERT INTO shown (rowid, text) VALUES (?, ?)", enumerate(unmarked))
        sql = "SELECT rowid, highlight(shown, 0, ?, ?) FROM shown(?)"
        marked = dict(db.execute(sql, (_START, _END, query)))
    return [
        [
            # Each earlier match has put two marks into the text.
            (match.start() - 2 * earlier, match.end() - 2 * earlier - 2)
            for earlier, match in enumerate(
                re.finditer(f"(?s){_START}.*?{_END}", marked.get(at, ""))
            )
        ]
        for at in range(len(texts))
    ]


class TextIndex:
    """The index of one file as it is now. Several threads may search it, once it is filled."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect("", uri=True, check_same_thread=False, isolation_level=None)
        self._db.execute("PRAGMA trusted_schema = OFF")
        self._db.execute("ATTACH ? AS file", [sqlite_uri(path.absolute(), "ro")])
        self._db.execute(
            "CREATE VIRTUAL TABLE words "
            f"USING fts5(text, content = '', columnsize = 0, {_TOKENIZER})"
        )
        self._searching = Lock()
        # From 0 to 1.
        self.progress = 0.0

    def fill(self) -> None:
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM file.statements").fetchone()
        next_batch = (
            "SELECT max(id) FROM (SELECT id FROM file.statements WHERE id > ? ORDER BY id LIMIT ?)"
        )
        done = -1
        while (
            end := self._db.execute(next_batch, (done, _INDEXED_AT_ONCE)).fetchone()[0]
        ) is not None:
            self._db.execute(
                "INSERT INTO words (rowid, text) "
                "SELECT id, text FROM file.statements WHERE id > ? AND id <= ?",
                (done, end),
            )
            done, self.progress = end, end / max(last, 1)
        # Windows lets no build replace a file that is open.
        self._db.execute("DETACH file")

    def search(self, db: sqlite3.Connection, query: str, scope: Scope, limit: int) -> list[int]:
        """The ids of the first statements in scope that match, in the order of the file."""
        with (
            self._searching,
            closing(self._db.execute("SELECT rowid FROM words(?)", [query])) as ids,
        ):
            return list(islice(_in_scope(db, ids, scope), limit))


def _in_scope(db: sqlite3.Connection, ids: sqlite3.Cursor, scope: Scope) -> Iterator[int]:
    while batch := [statement for (statement,) in ids.fetchmany(_NARROWED_AT_ONCE)]:
        yield from batch if scope.is_whole_file else matching.within(db, batch, scope)

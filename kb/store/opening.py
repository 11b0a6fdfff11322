"""Opening a file that may have come from anyone. This module imports nothing heavy."""

import sqlite3
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kb.errors import KbError
from kb.resources import SCHEMA

FORMAT_VERSION = 1


@dataclass(frozen=True)
class About:
    """The one row of the table `about`."""

    preset: str
    analyzer: str
    extractor_version: int
    evidence: str = "complete"
    min_count: int = 1
    terms_removed: bool = False
    credit: str = ""

    @classmethod
    def of(cls, db: sqlite3.Connection) -> "About":
        named = "CASE WHEN json_valid(preset) THEN json_type(preset, '$.name') = 'text' END"
        row = db.execute(f"SELECT * FROM about WHERE {named}").fetchone()
        if row is None or list(map(type, row)) != [str, str, int, str, int, int, str]:
            raise KbError("The file's table `about` is damaged. Get another copy of the file.")
        return cls(*row)


def create_schema(db: sqlite3.Connection) -> None:
    db.executescript(SCHEMA.read_text("utf-8"))


def _definitions(db: sqlite3.Connection) -> dict[str, tuple[str, str]]:
    """Each table, index, view and trigger with its SQL, less comments and spacing."""
    rows = db.execute("SELECT name, type, sql FROM sqlite_master WHERE sql IS NOT NULL")
    return {
        name: (kind, " ".join(w for line in sql.split("\n") for w in line.split("--")[0].split()))
        for name, kind, sql in rows
    }


@cache
def _expected() -> tuple[int, dict[str, tuple[str, str]]]:
    db = sqlite3.connect(":memory:")
    create_schema(db)
    expected = db.execute("PRAGMA application_id").fetchone()[0], _definitions(db)
    db.close()
    return expected


def is_knowledge_base(db: sqlite3.Connection) -> bool:
    return db.execute("PRAGMA application_id").fetchone()[0] == _expected()[0]


def check(db: sqlite3.Connection, name: str) -> None:
    """Refuse a file unless it is ours, and its views compute what we say they do."""
    if not is_knowledge_base(db):
        raise KbError(
            f"{name} is not a kb file. Name one that `kb build` made, or a new one to build."
        )
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise KbError(
            f"{name} has format version {version}, and this kb reads up to {FORMAT_VERSION}. "
            "Upgrade kb to open it."
        )
    found = _definitions(db)
    altered = [key for key, definition in _expected()[1].items() if found.get(key) != definition]
    altered += [key for key, (kind, _) in found.items() if kind == "trigger"]
    if altered:
        raise KbError(
            f"{name} was altered outside kb: {altered[0]} does not match the schema of format "
            f"version {FORMAT_VERSION}. Get an unaltered copy, or build it again."
        )


def connect(path: Path) -> sqlite3.Connection:
    """A read-only connection to a checked file."""
    if not path.is_file():
        if path.is_dir():
            raise KbError(f"{path} is a folder. Name a file with --db.")
        raise KbError(f"There is no file {path}. Make it with `kb build`, or name another.")
    path.open("rb").close()  # the system says better than SQLite why a file cannot be read
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)
    try:
        db.execute("PRAGMA trusted_schema = OFF")
        check(db, str(path))
        db.execute("SELECT cs FROM causal_strength LIMIT 0")
    except KbError:
        db.close()
        raise
    except sqlite3.DatabaseError as error:
        db.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise KbError(
                f"{path} is not a kb file. Name one that `kb build` made, or a new one to build."
            ) from error
        if "no such function" in str(error):
            raise KbError("kb needs a Python whose SQLite is 3.35 or later, with math.") from error
        raise KbError(f"{path} is damaged ({error}). Get another copy of it.") from error
    return db

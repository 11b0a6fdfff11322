"""Opening a file that may have come from anyone. This module imports nothing heavy."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path, PurePath

from kb.errors import KbError
from kb.store import format_1
from kb.store.schema import check, format_version, not_ours, require_sqlite

# How long to wait for another program that has the file locked.
LOCK_SECONDS = 5.0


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


def sqlite_uri(path: PurePath, mode: str = "rwc") -> str:
    """SQLite takes no host in a URI, so a Windows network path goes whole into the URI's path."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?mode={mode}"


def connect_unchecked(path: Path) -> sqlite3.Connection:
    """A read-only connection, in which the file's views can call no function with side effects."""
    db = sqlite3.connect(
        sqlite_uri(path.absolute(), "ro"), LOCK_SECONDS, uri=True, check_same_thread=False
    )
    db.execute("PRAGMA trusted_schema = OFF")
    return db


def connect(path: Path) -> sqlite3.Connection:
    """A read-only connection to a checked file, in the shape of today's format."""
    require_sqlite()
    if not path.is_file():
        if path.is_dir():
            raise KbError(f"{path} is a folder. Name a file with --db.")
        raise KbError(f"There is no file {path}. Make it with `kb build`, or name another.")
    if not os.access(path, os.R_OK):
        path.open("rb").close()  # the system says better than SQLite why a file cannot be read
    db = connect_unchecked(path)
    try:
        check(db, str(path))
        if format_version(db) == 1:
            format_1.present_tables(db)
    except KbError:
        db.close()
        raise
    except sqlite3.DatabaseError as error:
        db.close()
        raise explained(error, str(path)) from error
    return db


def explained(error: sqlite3.DatabaseError, name: str) -> KbError:
    """Why SQLite could not read a file, and what to do about it."""
    kind = getattr(error, "sqlite_errorname", "")
    if kind == "SQLITE_NOTADB":
        return not_ours(name)
    if kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return KbError(f"{name} is locked by another program. Save or close it there, and retry.")
    if kind.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return KbError(
            f"{name} has a journal that another program started, and SQLite cannot use it here "
            f"({error}). Open the file once with that program, in a folder that you may write to."
        )
    return KbError(f"{name} is damaged ({error}). Get another copy of it.")

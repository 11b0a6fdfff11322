"""The file that a draft stands in for, which other programs may have open.

SQLite applies a journal to whatever file has the journal's name, so a file that has one in use must
not be replaced by renaming.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from kb.store import opening

_JOURNALS = ("-wal", "-shm", "-journal")


class Snapshot:
    """Copies the file as it is, and can tell afterwards whether another program has changed it."""

    def __init__(self, path: Path, copy: Path) -> None:
        self._db = opening.connect_unchecked(path)
        self._db.execute("BEGIN")
        self._version = self._data_version()  # reading keeps writers out until the rollback
        if _uses_wal(self._db):
            with closing(sqlite3.connect(copy)) as target:
                self._db.backup(target)
        else:
            shutil.copyfile(path, copy)
        self._db.rollback()

    def _data_version(self) -> int:
        return self._db.execute("PRAGMA data_version").fetchone()[0]

    def is_outdated(self) -> bool:
        return self._data_version() != self._version

    def close(self) -> None:
        self._db.close()


def _uses_wal(db: sqlite3.Connection) -> bool:
    return db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(opening.sqlite_uri(path, "rw"), opening.LOCK_SECONDS, uri=True))


def free_for_renaming(path: Path) -> bool:
    """Leave the file without a journal. False if another program has it open in WAL mode.

    While another program is in the middle of a change, SQLite's "database is locked" is raised.
    """
    try:
        if path.exists():
            with _connect(path) as db:
                db.executescript("BEGIN IMMEDIATE; ROLLBACK")
                if _uses_wal(db) and not _leaves_wal(db):
                    return False
    except sqlite3.DatabaseError as error:
        # `kb export --overwrite` replaces any file, also one that SQLite cannot read.
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
    for suffix in _JOURNALS:
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    return True


def _leaves_wal(db: sqlite3.Connection) -> bool:
    db.execute("PRAGMA busy_timeout = 0")
    try:
        return db.execute("PRAGMA journal_mode = DELETE").fetchone()[0] == "delete"
    except sqlite3.OperationalError:
        return False


def write_through_sqlite(draft: Path, path: Path) -> None:
    """Overwrite the file's content in one transaction, which its other users then see."""

    def give_up_if_locked(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("database is locked")

    with _connect(draft) as source, _connect(path) as target:
        source.backup(target, progress=give_up_if_locked)
        target.execute("PRAGMA wal_checkpoint(TRUNCATE)")

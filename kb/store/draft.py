"""Changing a file: on a copy, under a lock, renamed into place when complete.

Readers never wait, and a crash at any moment leaves the old file or the new one.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from kb.errors import KbError
from kb.store.opening import connect, create_schema
from kb.store.starter import refuse_starter


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def scratch_connection(path: Path) -> sqlite3.Connection:
    """For a file that is thrown away after a crash, and so needs no journal."""
    db = sqlite3.connect(path.as_uri(), uri=True, check_same_thread=False)
    for pragma in ("journal_mode = OFF", "synchronous = OFF", "trusted_schema = OFF"):
        db.execute(f"PRAGMA {pragma}")
    # A small cache makes SQLite sort an index in pieces, which it does on several threads.
    db.executescript("PRAGMA cache_size = -8000; PRAGMA threads = 4")
    return db


class Draft:
    """The next state of a file. Nothing reaches the file before `publish`."""

    def __init__(self, path: Path, folder: Path, blank: bool) -> None:
        self.path = path
        # Private to the user, and kept after a crash so that a build can resume.
        self.folder = folder
        self.is_new = blank or not path.exists()
        self.copy = folder / "draft.db"
        self.copy.unlink(missing_ok=True)
        # Set after deleting rows: the file is then rewritten, so that none stays in its bytes.
        self.holds_deleted_text = False

    @cached_property
    def db(self) -> sqlite3.Connection:
        if not self.is_new:
            shutil.copyfile(self.path, self.copy)
        db = scratch_connection(self.copy)
        if self.is_new:
            create_schema(db)
        return db

    def publish(self) -> None:
        if "db" in self.__dict__:
            self.db.commit()
            if self.holds_deleted_text:
                self.copy = self.folder / "rewritten.db"
                self.copy.unlink(missing_ok=True)
                self.db.execute("VACUUM INTO ?", (str(self.copy),))
            self.db.close()
        _sync(self.copy)
        if self.path.exists():
            shutil.copymode(self.path, self.copy)
        self.copy.replace(self.path)
        with suppress(OSError):  # Windows cannot sync a folder
            _sync(self.path.parent)

    def discard(self) -> None:
        if "db" in self.__dict__:
            self.db.close()
        self.copy.unlink(missing_ok=True)


@contextmanager
def drafting(path: Path, blank: bool = False, wait: bool = False) -> Iterator[Draft]:
    """Hold a file for changing. `blank` starts afresh, whatever the file holds."""
    if not wait:  # only the starter's own unpacking waits
        refuse_starter(path)
    if not path.absolute().parent.is_dir():
        raise KbError(f"There is no folder {path.parent} to hold {path.name}. Make it first.")
    if path.is_dir() or path.exists() and not blank:
        connect(path).close()
    if path.exists() and not os.access(path, os.W_OK):
        raise KbError(f"{path} is read-only. Make a copy to change with `kb export`.")
    target = path.resolve()
    folder = target.with_name(f".{target.name}.work")
    with _locked(target, wait):
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
        draft = Draft(target, folder, blank)
        try:
            yield draft
        except (sqlite3.Error, OSError) as error:
            draft.discard()
            raise KbError(f"Could not finish {path}: {error}. It is as it was.") from error
        except KbError:
            draft.discard()
            shutil.rmtree(folder)
            raise
        except BaseException:
            draft.discard()
            raise
        draft.discard()
        shutil.rmtree(folder)


@contextmanager
def _locked(path: Path, wait: bool) -> Iterator[None]:
    lock_path = path.with_name(f".{path.name}.lock")
    try:
        lock = FileLock(lock_path, timeout=-1 if wait else 0).acquire()
    except Timeout as error:
        raise KbError(f"{path} is busy: another kb is writing it. Try again after.") from error
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                lock_path.unlink()


@contextmanager
def changing(path: Path) -> Iterator[Draft]:
    """Change a file that must exist, and publish the change."""
    connect(path).close()
    with drafting(path) as draft:
        yield draft
        draft.publish()

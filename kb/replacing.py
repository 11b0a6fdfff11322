"""Replacing a file: on a copy, under a lock, renamed into place when complete.

Readers never wait, and a crash at any moment leaves the old file or the new one.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from kb.errors import KbError


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Replacement:
    """The next state of a file, written to `copy`. Nothing reaches the file before `publish`."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path
        # Private to the user, and kept after a crash so that a build can resume.
        self.folder = folder
        self.copy = folder / "draft.db"
        self.copy.unlink(missing_ok=True)

    def publish(self) -> None:
        _sync(self.copy)
        if self.path.exists():
            shutil.copymode(self.path, self.copy)
        self.copy.replace(self.path)
        with suppress(OSError):  # Windows cannot sync a folder
            _sync(self.path.parent)

    def discard(self) -> None:
        self.copy.unlink(missing_ok=True)


Kind = TypeVar("Kind", bound=Replacement)


@contextmanager
def replacing(path: Path, kind: Callable[[Path, Path], Kind], wait: bool = False) -> Iterator[Kind]:
    """Hold a file for replacing. With `wait`, another writer is waited for, and is no error."""
    if not path.absolute().parent.is_dir():
        raise KbError(f"There is no folder {path.parent} to hold {path.name}. Make it first.")
    if path.is_dir():
        raise KbError(f"{path} is a folder. Name a file.")
    if path.exists() and not os.access(path, os.W_OK):
        raise KbError(f"{path} is read-only. Make a copy to change with `kb export`.")
    target = path.resolve()
    folder = target.with_name(f".{target.name}.work")
    with _locked(target, wait):
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
        new = kind(target, folder)
        try:
            yield new
        except (sqlite3.Error, OSError) as error:
            new.discard()
            raise KbError(f"Could not finish {path}: {error}. It is as it was.") from error
        except KbError:
            new.discard()
            shutil.rmtree(folder)
            raise
        except BaseException:
            new.discard()
            raise
        new.discard()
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

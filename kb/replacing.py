"""Replacing a file: on a copy, under a lock, renamed into place when complete.

Readers never wait, and a crash at any moment leaves the old file or the new one.
"""

import os
import shutil
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from kb.errors import KbError

# Windows refuses a rename while a reader or a virus scanner has the file open. In seconds:
RENAME_PAUSES = [0.05, 0.1, 0.2, 0.5, 1, 1, 2, 0]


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
        # The files whose content it holds. Nobody may read it who could not read them.
        self.origins: list[Path] = []

    def publish(self) -> None:
        self._set_access()
        _sync(self.copy)
        for pause in RENAME_PAUSES:
            try:
                self.copy.replace(self.path)
                break
            except PermissionError:
                time.sleep(pause)
        else:
            raise self._kept_beside()
        with suppress(OSError):  # Windows cannot sync a folder
            _sync(self.path.parent)

    def _kept_beside(self) -> KbError:
        """Save the finished copy under another name, and give the error that says so."""
        names = (self.path.with_stem(f"{self.path.stem}.finished-{n}") for n in count(1))
        spare = next(name for name in names if not name.exists())
        self.copy.replace(spare)
        return KbError(
            f"{self.path.name} is open in another program, so it is as it was. The finished file "
            f"is {spare.name}: close that program, and rename it to {self.path.name}."
        )

    def _set_access(self) -> None:
        """That of the file which it replaces, and no wider than that of its origins."""
        if self.path.exists():
            shutil.copystat(self.path, self.copy)  # with access control lists
            os.utime(self.copy)
            self._take_group(self.path.stat())
            with suppress(OSError, AttributeError):  # only root may; Windows has no owners' ids
                os.chown(self.copy, self.path.stat().st_uid, -1)
        for origin in map(Path.stat, self.origins):
            self.copy.chmod(self.copy.stat().st_mode & (origin.st_mode | stat.S_IRWXU) & 0o777)
            if not origin.st_mode & stat.S_IROTH:
                self._take_group(origin)

    def _take_group(self, model: os.stat_result) -> None:
        """If the user may not, their own group gets no more than everybody has."""
        if model.st_gid != self.copy.stat().st_gid:
            try:
                os.chown(self.copy, -1, model.st_gid)
            except OSError:
                mode = stat.S_IMODE(self.copy.stat().st_mode)
                self.copy.chmod(mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)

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
        # The setgid bit gives new files the group of a team's folder.
        folder.chmod(0o700 | folder.stat().st_mode & stat.S_ISGID)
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
            # Only while it is held: a waiter that then locks the unlinked file notices, and tries
            # again. On Windows this fails, and filelock removes the file itself.
            with suppress(OSError):
                lock_path.unlink()

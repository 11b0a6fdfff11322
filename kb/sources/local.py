"""Sources on this machine: files, folders, globs and pipes."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO

from kb.errors import KbError
from kb.sources.model import Source
from kb.sources.stream import failing_as

WILDCARD = re.compile(r"[*?[]")
# Hidden files, Office's lock files, and the leavings of macOS and Windows.
HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)$")
SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".db-journal", ".db-wal", ".db-shm", ".db.lock")


def locate_path(path: str, spool: Path) -> Source | Iterator[Source]:
    if path == "-":
        if sys.stdin is None:
            raise KbError("There is no input to read for '-'. Pipe some in, or name a file.")
        return spooled(sys.stdin.buffer, "stdin", spool)
    local = _expanded(path)
    with failing_as(path):
        if folder := folder_at(path):
            return _sources(_walk(folder), folder)
        if path and local.exists():
            if local.is_file() and not path.startswith("/dev/"):
                return Source(printable(local.name), local.stat().st_size, str(_absolute(local)))
            with local.open("rb") as pipe:
                return spooled(pipe, "stdin" if path.startswith("/dev/") else local.name, spool)
        if WILDCARD.search(path):
            return _matching(local)
    raise KbError(f"There is no file or folder called '{path}'. Check the path.")


def folder_at(path: str) -> Path | None:
    return _absolute(_expanded(path)) if path and _expanded(path).is_dir() else None


def spooled(data: IO[bytes], name: str, spool: Path) -> Source:
    with tempfile.NamedTemporaryFile(dir=spool, delete=False) as copy:
        shutil.copyfileobj(data, copy)
        return Source(printable(name), copy.tell(), copy.name)


def printable(name: str) -> str:
    """A file's name need not be valid Unicode, but a source's must."""
    return name.encode(errors="replace").decode()


def is_hidden(relative: PurePath) -> bool:
    return relative.name.lower().endswith(SQLITE_SUFFIXES) or any(map(HIDDEN.match, relative.parts))


def fixed_folder(pattern: PurePath) -> PurePath:
    return next(folder for folder in pattern.parents if not WILDCARD.search(str(folder)))


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on "~$lock.xlsx")


def _absolute(path: Path) -> Path:
    """Without "..", but with the names of links as the user gave them."""
    return path.resolve() if ".." in path.parts else path.absolute()


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # A link back to a folder that holds it.
        return
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not HIDDEN.match(entry.name)]
    for entry in visible:
        if entry.is_dir():
            yield from _walk(folder / entry.name, (*above, real))
        elif entry.is_file():
            yield folder / entry.name


def _sources(files: Iterable[Path], folder: Path) -> Iterator[Source]:
    # A home folder is called after its user.
    skipped = len(folder.parts) - (bool(folder.name) and folder != Path.home())
    sources = [
        Source(printable("/".join(file.parts[skipped:])), file.stat().st_size, str(file))
        for file in files
        if not file.name.lower().endswith(SQLITE_SUFFIXES)
    ]
    return iter(sorted(sources, key=lambda source: source.name))


def _matching(pattern: Path) -> Iterator[Source]:
    folder = _absolute(Path(fixed_folder(pattern)))
    rest = str(pattern.relative_to(fixed_folder(pattern)))
    files: set[Path] = set()
    for match in glob.glob(rest, root_dir=folder, recursive=True):  # noqa: PTH207
        path = folder / match
        if not is_hidden(PurePath(match)):
            files.update(_walk(path) if path.is_dir() else [path] if path.is_file() else [])
    if not files:
        raise KbError(f"No file matches '{pattern}'. Check the pattern.")
    return _sources(files, folder)

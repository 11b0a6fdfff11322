"""From the paths that a user names to sources."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from kb.errors import KbError, require
from kb.sources.formats import FORMATS, Unsupported, check_format, format_by_name, format_of
from kb.sources.model import Found, Part, ReadOptions, Source
from kb.sources.own_output import is_own_output
from kb.sources.stream import Stream, failing_as, is_url

WILDCARD = re.compile(r"[*?[]")
# Hidden files, Office's lock files, and the leavings of macOS and Windows.
HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)$")
SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".db-journal", ".db-wal", ".db-shm", ".db.lock")


def find_sources(paths: Sequence[str], options: ReadOptions, spool: Path) -> Found:
    """The sources in files, folders, globs, URLs and "-", in a fixed order.

    What can be read only once (stdin, a pipe, a download) is copied into the folder `spool`.
    """
    check_format(options.format)
    sources: dict[str, Source] = {}
    everything = Found()
    for path in dict.fromkeys(map(os.fspath, paths)):
        located = locate(path, spool)
        if isinstance(located, Source):
            with Stream(Part(located), options.encoding) as stream:
                format_of(stream, options)
            sources.setdefault(located.location, located)
            continue
        found = _sorted_out(located, options, path)
        for source in found.sources:
            sources.setdefault(source.location, source)
        everything.unsupported += found.unsupported
        everything.own_output += found.own_output
        if not is_url(path) and (folder := _local(path)).is_dir():
            everything.folders.append(_absolute(folder))
    everything.sources = list(sources.values())
    return everything


def _sorted_out(files: list[Source], options: ReadOptions, path: str) -> Found:
    """The files of one folder or glob."""
    found = Found()
    for source in files:
        if not _is_readable(source, options):
            found.unsupported.append(source.name)
        elif is_own_output(source):
            found.own_output.append(source.name)
        else:
            found.sources.append(source)
    if not found.sources:
        passed_over = found.unsupported + found.own_output
        others = f", only {', '.join(passed_over[:3])}" if passed_over else ""
        raise KbError(
            f"There is no file that kb can read in {_shown(path)}{others}"
            f"{' and more' if len(passed_over) > 3 else ''}. It reads: {', '.join(FORMATS)}."
        )
    return found


def _local(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on "~$lock.xlsx")


def locate(path: str, spool: Path) -> Source | list[Source]:
    """The one file that a path names, or the files in a folder or glob."""
    if path == "-":
        if sys.stdin is None:
            raise KbError("There is no input to read for '-'. Pipe some in, or name a file.")
        return _spooled(sys.stdin.buffer, "stdin", spool)
    if re.match(r"https?://", path, re.IGNORECASE):
        return _download(path, spool)
    if is_url(path):
        return _remote(path)
    local = _local(path)
    with failing_as(path):
        if path and local.is_dir():
            folder = _absolute(local)
            return _local_sources(_walk(folder), folder)
        if path and local.exists():
            if local.is_file() and not path.startswith("/dev/"):
                return Source(_printable(local.name), local.stat().st_size, str(_absolute(local)))
            with local.open("rb") as pipe:
                return _spooled(pipe, "stdin" if path.startswith("/dev/") else local.name, spool)
        if WILDCARD.search(path):
            return _local_glob(local)
    raise KbError(f"There is no file or folder called '{path}'. Check the path.")


def _absolute(path: Path) -> Path:
    """Without "..", but with the names of links as the user gave them."""
    return path.resolve() if ".." in path.parts else path.absolute()


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode, but a source's must."""
    return name.encode(errors="replace").decode()


def _shown(path: str) -> str:
    """A path or URL without its credentials and query."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", path) if is_url(path) else path


def _is_hidden(relative: PurePath) -> bool:
    return relative.name.lower().endswith(SQLITE_SUFFIXES) or any(map(HIDDEN.match, relative.parts))


def _is_readable(source: Source, options: ReadOptions) -> bool:
    if format_by_name(source.name):
        return True
    # Other suffixes (.py, .css, .svg) are seldom prose, so only --format lets them in.
    if not options.format and re.search(r"\.(?!(xml|gz|bz2|xz|zst)$)[a-z]\w*$", source.name, re.I):
        return False
    try:
        with Stream(Part(source), options.encoding) as stream:
            format_of(stream, options)
    except KbError as error:
        # A damaged archive is a source that fails, not a file to pass over.
        return not isinstance(error, Unsupported)
    return True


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


def _local_sources(files: Iterator[Path], folder: Path) -> list[Source]:
    # A home folder is called after its user.
    skipped = len(folder.parts) - (bool(folder.name) and folder != Path.home())
    sources = [
        Source(_printable("/".join(file.parts[skipped:])), file.stat().st_size, str(file))
        for file in files
        if not file.name.lower().endswith(SQLITE_SUFFIXES)
    ]
    return sorted(sources, key=lambda source: source.name)


def _fixed_folder(pattern: PurePath) -> PurePath:
    return next(folder for folder in pattern.parents if not WILDCARD.search(str(folder)))


def _local_glob(pattern: Path) -> list[Source]:
    folder = _absolute(Path(_fixed_folder(pattern)))
    rest = str(pattern.relative_to(_fixed_folder(pattern)))
    files: set[Path] = set()
    for match in glob.glob(rest, root_dir=folder, recursive=True):  # noqa: PTH207
        path = folder / match
        if not _is_hidden(PurePath(match)):
            files.update(_walk(path) if path.is_dir() else [path] if path.is_file() else [])
    if not files:
        raise KbError(f"No file matches '{pattern}'. Check the pattern.")
    return _local_sources(iter(files), folder)


def _spooled(data: BinaryIO, name: str, spool: Path) -> Source:
    with tempfile.NamedTemporaryFile(dir=spool, delete=False) as copy:
        shutil.copyfileobj(data, copy)
        return Source(name, copy.tell(), copy.name)


def _download(url: str, spool: Path) -> Source:
    import fsspec

    require("aiohttp", "web")
    try:
        address = urlsplit(url)
        name = PurePosixPath(unquote(address.path)).name or address.hostname or "download"
        web = fsspec.filesystem("http", client_kwargs={"trust_env": True})
        with web.open(url, "rb", block_size=0, size=0) as body:
            return _spooled(body, name, spool)
    except Exception as error:  # Its text would repeat the URL, credentials and all.
        cause = getattr(error, "status", None) or type(error).__name__
        cause = "not found" if isinstance(error, FileNotFoundError) else cause
        raise KbError(
            f"Cannot download {_shown(url)} ({cause}). Check the address and the connection."
        ) from None


def _remote(url: str) -> Source | list[Source]:
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(url)
        if system.isfile(path):
            return Source(PurePosixPath(path).name, system.size(path) or 0, url)
        is_glob = bool(WILDCARD.search(path))
        entries = system.glob(path, detail=True) if is_glob else system.find(path, detail=True)
    except (ImportError, ValueError) as error:
        raise KbError(f"Cannot open {_shown(url)}: {error}") from None
    except Exception as error:
        raise KbError(
            f"Cannot open {_shown(url)} ({type(error).__name__}). "
            "Check the address and your credentials."
        ) from None
    if not entries:
        raise KbError(f"There is no file at {_shown(url)}. Check the address.")
    folder = _fixed_folder(PurePosixPath(path)) if is_glob else PurePosixPath(path)
    # Keep what the URL says around the path: a host, credentials, an enclosing archive.
    first, chained, outer = url.partition("::")
    before, _, after = first.rpartition(path) if path else (first, "", "")
    sources = []
    for file, entry in sorted(entries.items()):
        relative = PurePosixPath(file).relative_to(folder)
        if entry["type"] == "file" and not _is_hidden(relative):
            address = before + file + after.lstrip("/") if before else system.unstrip_protocol(file)
            name = str(folder.name / relative)
            sources.append(Source(name, entry["size"] or 0, address + chained + outer))
    return sources

"""From the paths that a user names to sources."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from kb.errors import KbError
from kb.sources.archives import ARCHIVE_NAME, unpacked
from kb.sources.crawl_lists import LIST_NAME, listed_sources
from kb.sources.formats import (
    FORMATS,
    Unsupported,
    check_format,
    format_by_name,
    format_of,
    is_archive,
)
from kb.sources.local import folder_at, locate_path
from kb.sources.model import Found, Part, ReadOptions, Source, is_url, without_secrets
from kb.sources.own_output import is_own_output
from kb.sources.stream import Stream

# Archives are opened this deep. One can be made to hold itself.
DEEPEST_ARCHIVE = 3


def find_sources(paths: Sequence[str], options: ReadOptions, spool: Path) -> Found:
    """The sources in files, folders, archives, globs, URLs and "-", in a fixed order.

    What cannot be read again where it is (a pipe, a small download, an archive's files) is copied
    into the folder `spool`.
    """
    check_format(options.format)
    everything = Found()
    for path in dict.fromkeys(map(os.fspath, paths)):
        found = _found_at(path, options, spool)
        everything.add(found)
        if not is_url(path) and (folder := folder_at(path)):
            everything.folders.append(folder)
    distinct: dict[str, Source] = {}
    for source in everything.sources:
        distinct.setdefault(source.origin or source.location, source)
    everything.sources = list(distinct.values())
    return everything


def locate(path: str, spool: Path) -> Source | Iterator[Source]:
    """The one file that a path names, or the files in a folder or glob."""
    if not is_url(path):
        return locate_path(path, spool)
    from kb.sources.remote import locate_url  # its libraries take a tenth of a second to load

    return locate_url(path, spool)


def _found_at(path: str, options: ReadOptions, spool: Path) -> Found:
    located = locate(path, spool)
    if isinstance(located, Source) and LIST_NAME.search(located.name):
        located = listed_sources(located, path)
    if isinstance(located, Source):
        with Stream(Part(located), options.encoding) as stream:
            if not is_archive(stream):
                format_of(stream, options)
                return Found([located])
        located = iter(unpacked(located, spool))
    found = _sorted_out(islice(located, options.max_files), options, spool)
    if not found.sources:
        passed_over = found.unsupported + found.own_output
        others = f", only {', '.join(passed_over[:3])}" if passed_over else ""
        raise KbError(
            "\n".join(found.failures)
            or f"There is no file that kb can read in {without_secrets(path)}{others}"
            f"{' and more' if len(passed_over) > 3 else ''}. It reads: {', '.join(FORMATS)}."
        )
    return found


def _sorted_out(
    files: Iterable[Source], options: ReadOptions, spool: Path, depth: int = 0
) -> Found:
    """The files of one folder, glob or archive."""
    found = Found()
    for source in files:
        if ARCHIVE_NAME.search(source.name) and depth < DEEPEST_ARCHIVE:
            try:
                found.add(_sorted_out(unpacked(source, spool), options, spool, depth + 1))
            except KbError as error:
                found.failures.append(str(error))
        elif not _is_readable(source, options):
            found.unsupported.append(source.name)
        elif not source.is_streamed and is_own_output(source):
            found.own_output.append(source.name)
        else:
            found.sources.append(source)
    return found


def _is_readable(source: Source, options: ReadOptions) -> bool:
    if format_by_name(source.name):
        return True
    # Other suffixes (.py, .css, .svg) are seldom prose, so only --format lets them in.
    if not options.format and re.search(r"\.(?!(xml|gz|bz2|xz|zst)$)[a-z]\w*$", source.name, re.I):
        return False
    try:
        with Stream(Part(source), options.encoding) as stream:
            return format_of(stream, options) != "sqlite"
    except KbError as error:
        # A damaged file is a source that fails, not a file to pass over.
        return not isinstance(error, Unsupported)

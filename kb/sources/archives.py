"""ZIP and tar: an archive is read as a folder of its name would be."""

import re
import shutil
import tarfile
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from kb.errors import KbError
from kb.sources.local import is_hidden, spooled
from kb.sources.model import BATCH_BYTES, Part, Source, without_secrets
from kb.sources.stream import Stream, cut_short, failing_as

ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tbz2?|txz|tar(\.(gz|bz2|xz|zst))?)$", re.IGNORECASE)
# Text seldom packs better than 20 to 1. An archive may unpack to this many times its size,
# or to the second limit if that is more.
MOST_GROWTH, SMALL_UNPACKED_BYTES = 200, 1 << 30
_ENCRYPTED = 1


@dataclass
class Member:
    path: str
    size: int
    saved: float
    data: IO[bytes]


def unpacked(archive: Source, spool: Path) -> list[Source]:
    """Copies of the files, in one pass. They get names of our own, so none can land elsewhere."""
    allowed = max(MOST_GROWTH * archive.size, SMALL_UNPACKED_BYTES)
    room = min(allowed, shutil.disk_usage(spool).free)
    sources, size = {}, 0
    with Stream(Part(archive)) as stream, failing_as(archive.name):
        for member in _zipped(stream) if stream.raw_head.startswith(b"PK") else _tarred(stream):
            parts = PurePosixPath(member.path.replace("\\", "/")).parts
            path = PurePosixPath(*(part for part in parts if part.strip("./")))
            if is_hidden(path):
                continue
            size += member.size
            if size > room:
                raise KbError(
                    f"{archive.name} unpacks to more than {room >> 20:,} MB. "
                    "Unpack it where there is room, and name the folder."
                )
            copy = spooled(member.data, f"{archive.name}/{path}", spool)
            is_lasting = archive.origin or not Path(archive.location).is_relative_to(spool)
            origin = f"{without_secrets(archive.origin or archive.location)}/{path}"
            sources[copy.name] = replace(
                copy, origin=origin if is_lasting else None, saved=member.saved
            )
    return [sources[name] for name in sorted(sources)]


def _zipped(stream: Stream) -> Iterator[Member]:
    with zipfile.ZipFile(stream.stored) as archive:
        # Where the end is cut off, zipfile may find the index of a ZIP file inside this one.
        if min((entry.header_offset for entry in archive.infolist()), default=0):
            raise cut_short(stream.name)
        for entry in archive.infolist():
            if entry.flag_bits & _ENCRYPTED:
                raise KbError(f"{stream.name} has a password. Unpack it and name the folder.")
            if not entry.is_dir():
                with archive.open(entry) as data:
                    saved = time.mktime((*entry.date_time, 0, 0, -1))
                    yield Member(entry.filename, entry.file_size, saved, data)


def _tarred(stream: Stream) -> Iterator[Member]:
    file: Any = stream
    with tarfile.open(fileobj=file, mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and (data := archive.extractfile(entry)):
                yield Member(entry.name, entry.size, entry.mtime, data)
        # tarfile ends without a word where the next header is cut off.
        if stream.position < archive.offset + tarfile.BLOCKSIZE:
            raise cut_short(stream.name)
    while stream.read(BATCH_BYTES):  # a compressed file's checksum is at its end
        pass

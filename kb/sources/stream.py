"""A source's stored bytes, decompressed and turned into UTF-8 with Unix line ends."""

import codecs
import hashlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Literal

from xopen import xopen

from kb.errors import KbError
from kb.sources.decoding import WIDE, as_utf8, encoding_of, unix_lines
from kb.sources.model import BATCH_BYTES, RECORD_BYTES, Part, Source, is_url, is_web

Compression = Literal["gz", "bz2", "xz", "zst"]

# Format, encoding and layout are judged from this much of a source, however it is split.
HEAD_BYTES = 64 << 10
COMPRESSIONS: dict[Compression, tuple[bytes, ...]] = {
    "gz": (b"\x1f\x8b",),
    "bz2": tuple(b"BZh%d" % level for level in range(1, 10)),
    "xz": (b"\xfd7zXZ",),
    "zst": (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"),  # the second is how pzstd starts
}


def compression_of(head: bytes) -> Compression | None:
    return next((kind for kind, starts in COMPRESSIONS.items() if head.startswith(starts)), None)


@contextmanager
def failing_as(name: str) -> Iterator[None]:
    """Turn a failure to fetch or unpack bytes into a message about the source."""
    try:
        yield
    except (KbError, ConnectionError):
        raise
    except Exception as error:  # Each decompressor and file system has its own exceptions.
        if isinstance(error, OSError) and error.strerror:
            raise KbError(f"Cannot read {name}: {error.strerror}.") from error
        raise cut_short(name) from error


def cut_short(where: str) -> KbError:
    return KbError(
        f"{where} is cut short or damaged, so none of it counts. Fetch or save it again."
    )


def open_stored(source: Source) -> AbstractContextManager[BinaryIO]:
    if is_web(source.location):
        from kb.sources.fetching import open_url

        return open_url(source.location)
    if is_url(source.location):
        import fsspec

        return fsspec.open(source.location, "rb", expand=False)
    return Path(source.location).open("rb")


def digest(source: Source) -> str:
    """The SHA-256 of the stored bytes, in hexadecimal. A corpus is not fetched twice for it."""
    if source.version is not None:
        return hashlib.sha256(source.version.encode()).hexdigest()
    sha = hashlib.sha256()
    with failing_as(source.name), open_stored(source) as stored:
        while block := stored.read(1 << 18):
            sha.update(block)
        with suppress(OSError):  # the latest rows of a SQLite file may be only in its log
            sha.update(Path(f"{source.location}-wal").read_bytes())
    return sha.hexdigest()


def too_long(where: str) -> KbError:
    return KbError(
        f"{where}: one record may hold {RECORD_BYTES >> 20} MB, and this holds more. "
        "Cut it into several, or save it as plain text, which has no limit."
    )


class Stream:
    """One pass over a part of a source. Use it in a `with` block."""

    def __init__(self, part: Part, encoding: str | None = None) -> None:
        self.part = part
        self.name = part.source.name
        self._given_encoding = encoding
        # Whether the block just given was the last.
        self.at_end = False

    def __enter__(self) -> "Stream":
        with ExitStack() as stack, failing_as(self.name):
            self.stored = self._file = stack.enter_context(open_stored(self.part.source))
            self.raw_head = self.stored.read(HEAD_BYTES)
            kind = compression_of(self.raw_head)
            self.compressed = kind is not None
            if kind:
                self.stored.seek(0)
                self._file = stack.enter_context(xopen(self.stored, "rb", threads=0, format=kind))
                self.raw_head = self._file.read(HEAD_BYTES)
            elif self.part.start:
                self.stored.seek(self.part.start)
            self._unread = b"" if self.part.start else self.raw_head[: self.part.stop]
            self.position = self.part.start
            # What is closed with the stream. A reader may add its own.
            self.resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()

    def from_the_top(self) -> "Stream":
        """Another pass, over the whole source."""
        return Stream(Part(self.part.source), self._given_encoding)

    def read(self, size: int = -1) -> bytes:
        """The next decompressed bytes of the part, in their own encoding."""
        if size < 0:
            return b"".join(iter(lambda: self.read(BATCH_BYTES), b""))
        if self.part.stop is not None:
            size = min(size, self.part.stop - self.position)
        data, self._unread = self._unread[:size], self._unread[size:]
        if len(data) < size and (self.part.start or len(self.raw_head) == HEAD_BYTES):
            with failing_as(self.name):
                data += self._file.read(size - len(data))
        self.position += len(data)
        return data

    def bytes_read(self) -> int:
        """How far into the part's stored bytes the reading has come."""
        return self.stored.tell() if self.compressed else self.position - self.part.start

    @cached_property
    def encoding(self) -> str | None:
        """The encoding to convert from, if it was given or is UTF-16 or UTF-32."""
        if self._given_encoding:
            try:
                bytes(4).decode(self._given_encoding, "replace")
            except (LookupError, ValueError):  # codecs such as idna are not for files
                raise KbError(
                    f"There is no encoding called '{self._given_encoding}'. "
                    "Try utf-8, utf-16 or cp1252."
                ) from None
            return self._given_encoding
        found = encoding_of(self.raw_head)
        return found if found in WIDE else None

    @cached_property
    def head(self) -> str:
        """The start of the source, whichever part is being read."""
        data = self.raw_head
        if self.encoding:
            data = data.decode(self.encoding, "replace").encode()
        elif len(data) == HEAD_BYTES:
            data = data[: _block_end(data)]
        return as_utf8(unix_lines(data.removeprefix(codecs.BOM_UTF8))).decode()

    def blocks(self) -> Iterator[bytes]:
        """The text, a batch at a time. A block ends with a line, unless the line is longer."""
        decoder = self.encoding and codecs.getincrementaldecoder(self.encoding)("replace")
        rest, is_first = b"", True
        while not self.at_end:
            data = self.read(BATCH_BYTES)
            self.at_end = len(data) < BATCH_BYTES
            if decoder:
                with failing_as(self.name):
                    data = decoder.decode(data, self.at_end).encode()
            if is_first:
                data, is_first = data.removeprefix(codecs.BOM_UTF8), False
            end = len(data) if self.at_end else _block_end(data)
            block, rest = b"".join((rest, memoryview(data)[:end])), data[end:]
            yield unix_lines(block) if decoder else as_utf8(unix_lines(block))

    def whole_lines(self) -> Iterator[bytes]:
        """Blocks that always end with a line break, for formats that have records."""
        rest = b""
        for block in self.blocks():
            if rest and len(rest) + len(block.partition(b"\n")[0]) > RECORD_BYTES:
                raise too_long(self.name)
            block = rest + block
            if self.at_end and block and not block.endswith(b"\n"):
                block += b"\n"
            end = block.rfind(b"\n") + 1
            rest = block[end:]
            if end or self.at_end:
                yield block[:end]

    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        """The source as a file on this machine, for libraries that want a path."""
        location = self.part.source.location
        if not self.compressed and not is_url(location):
            yield Path(location).absolute()
            return
        with tempfile.TemporaryDirectory(prefix="kb-") as folder:
            with Path(folder, "copy").open("wb") as copy:
                shutil.copyfileobj(self, copy)
            yield Path(copy.name)

    def utf8(self) -> BinaryIO:
        """The text as a file, for libraries that want one."""
        return io.BufferedReader(_Joined(self.blocks()))

    def whole_text(self) -> str:
        """All of a source that is one record, such as a web page."""
        text = b""
        for block in self.blocks():
            text += block
            if len(text) > RECORD_BYTES:
                raise too_long(self.name)
        return text.decode()


def _block_end(data: bytes) -> int:
    """Where to cut without parting a character's bytes, or CR from LF."""
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if not end:
        end = len(data) - 1
        while end > max(len(data) - 4, 0) and data[end] & 0xC0 == 0x80:
            end -= 1
    return end


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._block.readinto(buffer):
            return count
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)

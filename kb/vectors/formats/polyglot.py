"""Polyglot's pickle of (words, matrix), read without importing or calling what it names."""

import pickle
import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from kb.errors import KbError
from kb.vectors.space import Entry

# All that a pickled NumPy array refers to, from Python 2 to protocol 5.
_ARRAY_PARTS = {"ndarray", "dtype", "_reconstruct", "_frombuffer", "encode"}
_FLOATS = {"f2", "f4", "f8"}


def is_pickle(head: bytes) -> bool:
    # Protocols 2 and up say so; the older ones open a tuple, then its tuple or list of words.
    return head.startswith((b"\x80", b"((l", b"((V", b"((S", b"((X", b"((U", b"(]", b"(((", b"((]"))


def is_archive(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head[:257]


class _Call:
    """Stands in for every class and function, and only notes what it was given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if module.partition(".")[0] not in ("numpy", "_codecs") or name not in _ARRAY_PARTS:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which was not run")
        # A class of its own each time, since a pickle can set attributes on what it is handed.
        return type(name, (_Call,), {})


def read_pickle(name: str, stream: IO[bytes]) -> Iterator[Entry]:
    try:
        listed, array = _Unpickler(stream, encoding="bytes").load()
        if (
            isinstance(listed, tuple)
            and len(listed) == 2
            and not isinstance(listed[0], str | bytes)
        ):
            listed = listed[0]  # the words, beside their counts
        words, matrix = list(map(_text, listed)), _matrix(array)
        if matrix.ndim != 2 or len(words) != len(matrix):
            raise ValueError(f"{len(words):,} words, but a matrix of shape {matrix.shape}")
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise KbError(
            f"{name} is not Polyglot's pickle of words and a matrix: {error}. "
            "Get a whole copy, or save the vectors as text."
        ) from error
    for row, word in enumerate(words):
        yield word, partial(matrix.__getitem__, row)


def read_archive(name: str, stream: IO[bytes]) -> Iterator[Entry]:
    """The pickle inside the tar file that Polyglot's downloader leaves."""
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and member.name.endswith(".pkl"):
                    yield from read_pickle(name, archive.extractfile(member) or stream)
                    return
    except tarfile.TarError as error:
        raise KbError(f"{name} is damaged: {error}. Get a whole copy.") from error
    raise KbError(f"{name} is an archive with no .pkl in it. Unpack it and name the vectors.")


def _matrix(array: Any) -> np.ndarray:
    if type(array).__name__ == "_frombuffer":
        data, dtype, shape, order = array.arguments
    else:
        _, shape, dtype, by_column, data = array.state
        order = "F" if by_column else "C"
    if isinstance(data, _Call):  # how Python 3 writes bytes in the old protocols
        data = data.arguments[0].encode("latin-1")
    kind, byte_order = _text(dtype.arguments[0]), _text(dtype.state[1])
    if kind not in _FLOATS:
        raise ValueError("the matrix does not hold floats")
    return np.frombuffer(data, np.dtype(kind).newbyteorder(byte_order)).reshape(shape, order=order)


def _text(value: str | bytes) -> Any:
    return value if isinstance(value, str) else value.decode(errors="replace")

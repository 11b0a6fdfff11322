"""The part of a model's vectors that is held in memory."""

import heapq
import zlib
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass

import numpy as np

from kb.errors import KbError

# A word, and a function that reads its vector: rows that nobody needs are never parsed.
Entry = tuple[str, Callable[[], np.ndarray]]

SAMPLE_SIZE = 5000


@dataclass(frozen=True)
class Space:
    """Words with equal vectors share a row, so two different rows always span a line."""

    name: str
    matrix: np.ndarray
    rows: dict[str, int]
    # The rows of a uniform sample of the model's whole vocabulary.
    sample: np.ndarray

    def find(self, word: str) -> int | None:
        return next((self.rows[form] for form in spellings(word) if form in self.rows), None)


def spellings(word: str) -> list[str]:
    """The forms under which a model may list a word, best first."""
    forms = (joiner.join(word.replace("_", " ").split()) for joiner in "_ ")
    return [cased for form in forms for cased in (form.lower(), form)]


def gather(name: str, entries: Iterable[Entry], wanted: Container[str]) -> Space:
    """Keep the wanted words and a sample of all words, in one pass.

    The sample is the words with the highest checksums, and rows are in alphabetical order, so
    neither the format nor the order of a file changes a result.
    """
    vectors: dict[str, np.ndarray] = {}
    sample: list[tuple[int, str]] = []
    for word, read in entries:
        if word in vectors:
            continue
        ticket = (zlib.crc32(word.encode(errors="replace")), word)
        sampled = len(sample) < SAMPLE_SIZE or ticket > sample[0]
        if not sampled and word not in wanted:
            continue
        with np.errstate(over="ignore"):
            vector = np.array(read(), dtype=np.float32)
        if not np.isfinite(vector).all():
            raise KbError(f"{name}: the vector of {word!r} is not finite. Mend or delete it.")
        if not vector.any():  # how models mark a word without a vector
            continue
        vectors[word] = vector + 0  # -0.0 becomes 0.0, so equal vectors have equal bytes
        if sampled:
            heapq.heappush(sample, ticket)
        if len(sample) > SAMPLE_SIZE and (dropped := heapq.heappop(sample)[1]) not in wanted:
            del vectors[dropped]
    if not vectors:
        raise KbError(f"{name} holds no word vectors. Name a file that does.")

    distinct: dict[bytes, int] = {}
    rows = {
        w: distinct.setdefault(vectors.pop(w).tobytes(), len(distinct)) for w in sorted(vectors)
    }
    matrix = np.frombuffer(b"".join(distinct), dtype=np.float32).reshape(len(distinct), -1)
    if matrix.shape[1] < 2:
        raise KbError(f"{name} has one number to a word. Lines need at least two dimensions.")
    return Space(name, matrix, rows, np.unique([rows[word] for _, word in sample]))

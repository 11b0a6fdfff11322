"""What a loop over tokens would do, done on whole arrays."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

# An odd constant with well-mixed bits: multiplying by it spreads small numbers over 64 bits.
MIX = np.uint64(0x9E3779B97F4A7C15)


class Positions:
    """The places where a mask is true, for asking which is nearest.

    The mask is kept as bits, 32 to a word: listing the places would cost three times as much.
    So `at >> 5` is the word that holds a place, and `at & 31` is its bit there.
    """

    def __init__(self, mask: np.ndarray) -> None:
        packed = np.zeros((len(mask) // 32 + 2) * 4, np.uint8)
        packed[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
        self._words, self._end = packed.view("<u4").astype(np.int64), len(mask) - 3

    @cached_property
    def _next_filled(self) -> np.ndarray:
        """For each word, the first later one with a bit set, else the last."""
        later = np.where(
            self._words[:0:-1], np.arange(len(self._words))[:0:-1], len(self._words) - 1
        )
        return np.minimum.accumulate(later)[::-1]

    @cached_property
    def _last_filled(self) -> np.ndarray:
        """For each word, the last earlier one with a bit set, else the empty one at the end."""
        earlier = np.where(self._words[:-1], np.arange(len(self._words) - 1), -1)
        return np.append(-1, np.maximum.accumulate(earlier))

    def next(self, at: np.ndarray) -> np.ndarray:
        """The first place at or after each given one, else one near the mask's end.

        A row of tokens ends in edges, so that one has two more after it.
        """
        at = np.maximum(at, 0)
        word = at >> 5
        from_here_on = self._words.take(word, mode="clip") & (-1 << (at & 31))
        word = np.where(from_here_on, word, self._next_filled.take(word, mode="clip"))
        bits = np.where(from_here_on, from_here_on, self._words.take(word))
        lowest_bit = np.bitwise_count((bits & -bits) - 1)
        return np.where(bits, (word << 5) + lowest_bit, self._end)

    def last(self, at: np.ndarray) -> np.ndarray:
        """The last place at or before each given one, else 0."""
        at = np.maximum(at, 0)
        word = at >> 5
        up_to_here = self._words.take(word) & ((2 << (at & 31)) - 1)
        word = np.where(up_to_here, word, self._last_filled.take(word))
        bits = np.where(up_to_here, up_to_here, self._words.take(word))
        highest_bit = np.frexp(bits)[1] - 1
        return np.maximum((word << 5) + highest_bit, 0)

    def within(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Whether each range, its end not included, holds a place."""
        return self.next(start) < end


class KeyIndex:
    """A hash table from well-mixed 64-bit keys to their places. Of equal keys, the first wins."""

    def __init__(self, keys: np.ndarray) -> None:
        ordered = np.argsort(keys)
        runs = np.flatnonzero(np.diff(keys[ordered], prepend=~keys[ordered[:1]]))
        self._places = np.append(np.minimum.reduceat(ordered, runs), -1).astype(np.int32)
        self._keys = np.append(keys[self._places[:-1]], np.uint64(2**64 - 1))
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((self._keys >> self._shift).astype(np.intp), minlength=1 << bits)
        self._buckets = (np.cumsum(sizes) - sizes).astype(np.int32)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's place, or -1."""
        at = self._buckets.take((keys >> self._shift).view(np.int64))
        behind = np.flatnonzero(self._keys.take(at) < keys)
        while len(behind):
            at[behind] += 1
            behind = behind[self._keys.take(at[behind]) < keys[behind]]
        return np.where(self._keys.take(at) == keys, self._places.take(at), -1)


def spread(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every place in every range: which range it is in, and the place."""
    sizes = np.maximum(end - start, 0)
    ranges = np.repeat(np.arange(len(sizes)), sizes)
    return ranges, np.arange(len(ranges)) + (start - np.cumsum(sizes) + sizes)[ranges]


def cover(size: int, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A mask that is true inside the ranges."""
    return marking(size, spread(start, end)[1])


def hashed(clues: Sequence[Sequence[np.ndarray]], bits: int) -> Iterator[np.ndarray]:
    """For each clue, a number below 2**bits that stands for its parts' values at each place."""
    for number, parts in enumerate(clues, 1):
        # Each clue starts from another number. Both constants are odd, with well-mixed bits.
        key = np.full(len(parts[0]), number * 0x01000193, np.uint32)
        for part in parts:
            key += part.astype(np.uint32)
            key *= np.uint32(0x9E3779B1)
        yield key >> np.uint32(32 - bits)


def marking(size: int, places: np.ndarray) -> np.ndarray:
    """A mask that is true at the places."""
    mask = np.zeros(size, bool)
    mask[places] = True
    return mask


def previous(values: np.ndarray) -> np.ndarray:
    """Each place's left neighbour. Ends wrap around."""
    return np.concatenate([values[-1:], values[:-1]])


def following(values: np.ndarray) -> np.ndarray:
    """Each place's right neighbour. Ends wrap around."""
    return np.concatenate([values[1:], values[:1]])

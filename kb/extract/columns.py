"""What a loop over tokens would do, done on whole arrays."""

import numpy as np

# An odd constant with well-mixed bits: multiplying by it spreads small numbers over 64 bits.
MIX = np.uint64(0x9E3779B97F4A7C15)


class Places:
    """The places where a mask is true, for asking which is nearest."""

    def __init__(self, mask: np.ndarray) -> None:
        self._places, self._end = np.flatnonzero(mask), len(mask) - 3
        if not len(self._places):
            self._places = np.array([-1])

    def next(self, at: np.ndarray) -> np.ndarray:
        """The first place at or after each given one, else one near the mask's end.

        A row of tokens ends in edges, so that one has two more after it.
        """
        found = self._places.take(self._places.searchsorted(at), mode="clip")
        return np.where(found >= at, found, self._end)

    def last(self, at: np.ndarray) -> np.ndarray:
        """The last place at or before each given one, else 0."""
        found = self._places.take(self._places.searchsorted(at, "right") - 1, mode="clip")
        return found * ((found <= at) & (found > 0))

    def within(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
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
    mask = np.zeros(size, bool)
    mask[spread(start, end)[1]] = True
    return mask


def previous(values: np.ndarray) -> np.ndarray:
    """Each place's left neighbour. Ends wrap around."""
    return np.concatenate([values[-1:], values[:-1]])


def following(values: np.ndarray) -> np.ndarray:
    """Each place's right neighbour. Ends wrap around."""
    return np.concatenate([values[1:], values[:1]])

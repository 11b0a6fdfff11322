"""Sets of pairs that resemble the causal pairs in some way, but are not causal.

Each control is an endless stream of arrays shaped like `PlacedPairs.rows`.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from kb.vectors.pairs import PlacedPairs

# A cause's neighbours are cut, by distance, into bands of this many "equally near" words.
_BAND = 8


def random_words(pairs: PlacedPairs, random: Generator) -> Iterator[np.ndarray]:
    """Makrai's control: any two words of the vocabulary."""
    sample, count = pairs.space.sample, len(pairs.rows)
    while True:
        first = random.integers(len(sample), size=count)
        second = (first + random.integers(1, len(sample), size=count)) % len(sample)
        yield sample[np.column_stack([first, second])]


def same_part_of_speech(pairs: PlacedPairs, random: Generator) -> Iterator[np.ndarray]:
    """Each word gives way to one of its part of speech, the same in every pair that it is in."""
    words, places = np.unique(pairs.rows, return_inverse=True)
    parts = np.array([pairs.parts[row] for row in words])
    while True:
        drawn = np.empty_like(words)
        for part, pool in pairs.pools.items():
            drawn[parts == part] = random.choice(pool, (parts == part).sum(), replace=False)
        yield drawn[places].reshape(-1, 2)


def re_paired(pairs: PlacedPairs, random: Generator) -> Iterator[np.ndarray]:
    """The same causes and the same effects, shuffled."""
    causes = pairs.rows[:, 0]
    while True:
        effects = random.permutation(pairs.rows[:, 1])
        # A word that is both a cause and an effect may have met itself, which spans no line.
        for place in np.flatnonzero(causes == effects):
            word = causes[place]
            other = random.choice(np.flatnonzero((causes != word) & (effects != word)))
            effects[[place, other]] = effects[[other, place]]
        yield np.column_stack([causes, effects])


def equally_near(pairs: PlacedPairs, random: Generator) -> Iterator[np.ndarray]:
    """The same causes, each with a word like its effect in part of speech and in distance."""
    matrix, causes = pairs.space.matrix, pairs.rows[:, 0]
    squares = np.square(matrix, dtype=float).sum(axis=1)
    bands = np.zeros((len(causes), _BAND), dtype=int)
    sizes = np.zeros(len(causes), dtype=int)
    for place, (cause, effect) in enumerate(pairs.rows):
        pool = pairs.candidates(effect, but=cause)
        nearest = pool[np.argsort((squares - 2 * (matrix @ matrix[cause]))[pool], kind="stable")]
        # The bands are fixed beforehand and the true effect stays in its own, so that under the
        # null hypothesis it is one more draw.
        start = np.flatnonzero(nearest == effect)[0] // _BAND * _BAND
        band = nearest[start : start + _BAND]
        bands[place, : len(band)], sizes[place] = band, len(band)
    while True:
        yield np.column_stack([causes, bands[np.arange(len(causes)), random.integers(sizes)]])


CONTROLS = {
    "random words": random_words,
    "same part of speech": same_part_of_speech,
    "re-paired": re_paired,
    "equally near": equally_near,
}

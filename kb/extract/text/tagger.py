"""Word classes without a model: a table of weights over each word's neighbours.

The table imitates spaCy's tagger. It never sees letter case, so capitals change nothing.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kb.arrays import hashed
from kb.extract.text.vocabulary import EDGE, Vocabulary
from kb.resources import DATA

WEIGHTS = DATA / "tagger.npz"
FEATURE_BITS = 17


@cache
def _weights() -> np.ndarray:
    with np.load(WEIGHTS) as arrays:
        return arrays["weights"]


def features(vocabulary: Vocabulary, forms: np.ndarray, at: np.ndarray) -> Iterator[np.ndarray]:
    """For each kind of clue, the row of weights that it picks for the words at these places."""
    # The forms from three to the left to two to the right, by their distance.
    near = {0: forms.take(at)}
    for direction, reach in ((-1, 3), (1, 2)):
        places = at
        for step in range(reach):
            at_edge = near[direction * step] == EDGE
            places = np.where(at_edge, places, places + direction)
            near[direction * (step + 1)] = forms.take(places, mode="clip")
    shape = {step: vocabulary.shape.take(near[step]) for step in (-2, -1, 0, 1)}
    tag = {step: vocabulary.tag.take(form) for step, form in near.items()}
    clues = [
        (near[0],),
        (shape[-2], tag[-1], tag[0]),
        (shape[-1], tag[0]),
        (shape[1], tag[0]),
        (shape[-1], shape[0]),
        (shape[0], shape[1]),
        (shape[0], tag[-1], tag[1]),
        (tag[-3], tag[-2], tag[-1], tag[0]),
        (tag[-1], tag[0], tag[1], tag[2]),
        (vocabulary.verb.take(near[-1]), shape[0]),
    ]
    return hashed(clues, FEATURE_BITS)


def tag(vocabulary: Vocabulary, forms: np.ndarray) -> np.ndarray:
    tags = vocabulary.tag.take(forms)
    doubtful = np.flatnonzero(vocabulary.ambiguous.take(forms))
    weights = _weights()
    scores = np.zeros((len(doubtful), weights.shape[1]), np.int16)
    for rows in features(vocabulary, forms, doubtful):
        scores += weights.take(rows, axis=0)
    tags[doubtful] = scores.argmax(axis=1)
    return tags

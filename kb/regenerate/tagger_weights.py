"""data/tagger.npz: a logistic regression from a word's neighbours to spaCy's tag for it."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import softmax

from kb.extract.text.tagger import FEATURE_BITS, features
from kb.extract.text.tags import Tag
from kb.extract.text.vocabulary import EDGE, Vocabulary

EPOCHS, BATCH, RATE = 3, 20_000, 0.25
# Weights are kept as whole numbers of this many to the unit, which costs no accuracy.
SCALE = 4


def _with_edges(vocabulary: Vocabulary, words: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Forms and tags as the extractor lays them out: no quotes, and an edge between sentences."""
    words = words.filter(~pl.col("form").is_in(['"', "'"]))
    # The "x" keeps "'s" one word, as it is in running text.
    forms, line = vocabulary.forms_of(words["form"].str.replace("^'", "x'").to_list())
    forms = forms[np.searchsorted(line, np.arange(len(words)), side="right") - 1]
    opens = words["opens_line"] | words["form"].is_in([".", "?", "!"]).shift(fill_value=True)
    edges = np.flatnonzero(opens.to_numpy())
    return np.insert(forms, edges, EDGE), np.insert(words["tag"].to_numpy(), edges, Tag.MARK)


def train_tagger(vocabulary: Vocabulary, words: pl.DataFrame) -> tuple[np.ndarray, float]:
    """The weights, and the share of held-out words that they tag as spaCy does."""
    forms, tags = _with_edges(vocabulary, words)
    random = np.random.default_rng(0)
    doubtful = vocabulary.ambiguous[forms]
    held_out = np.arange(len(forms)) // 1000 % 50 == 0
    train = np.flatnonzero(doubtful & ~held_out)
    clues = np.stack(list(features(vocabulary, forms, train)), axis=1)
    weights = np.zeros((1 << FEATURE_BITS, len(Tag)), np.float32)
    squares = np.ones_like(weights)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(train)), len(train) // BATCH + 1):
            rows, columns = np.unique(clues[batch].ravel(), return_inverse=True)
            starts = np.arange(len(batch) + 1) * clues.shape[1]
            present = csr_array((np.ones(len(columns), np.float32), columns, starts))
            error = softmax(present @ weights[rows], axis=1)
            error[np.arange(len(batch)), tags[train[batch]]] -= 1
            gradient = present.T @ error
            squares[rows] += gradient**2
            weights[rows] -= RATE * gradient / np.sqrt(squares[rows])
    rounded = np.round(weights * SCALE).astype(np.int8)

    test = np.flatnonzero(held_out & (forms != EDGE))
    scores = np.sum([rounded[rows] for rows in features(vocabulary, forms, test)], axis=0)
    guesses = np.where(doubtful[test], scores.argmax(axis=1), vocabulary.tag[forms[test]])
    return rounded, float(np.mean(guesses == tags[test]))

"""data/cue-classifier.npz: a logistic regression on whether an ambiguous cue gives a cause.

    python -m kb.regenerate.cue_weights CORPUS…

It first learns from sentences where "because" or "while" leaves no doubt, with "as" put in their
place. It then learns from model-written sentences, and from model-labelled places in the
corpora. Those are listed by a hash of the words around the cue, so the corpora must be given.
"""

import hashlib
import re
from collections.abc import Iterator

import numpy as np
import polars as pl
import typer
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kb.extract.cues.classifier import CLUE_BITS, CUE_WEIGHTS, clues
from kb.extract.cues.passages import Passages
from kb.extract.text.tokens import Tokens, tokenize
from kb.extract.text.vocabulary import Vocabulary, bundled_forms
from kb.regenerate.parsed_corpora import corpus_texts
from kb.resources import DATA

WRITTEN, LABELS = DATA / "cue-sentences.tsv", DATA / "cue-labels.tsv"
CUES = ["as", "since", "following"]
# Words that do or do not give a cause beyond doubt, each with the cue that can stand in for it.
_SUBJECT = "(the|an?|he|she|it|they|we|i|there|his|her|their) "
_PLAIN_WORDS = [
    ("as", True, rf"\bbecause {_SUBJECT}"),
    ("as", False, rf"\b(?:while|when) {_SUBJECT}"),
    ("following", True, r"\b(?:because of|due to|as a result of) ()"),
    ("following", False, r"\b(?:during|before|prior to) (the |an? |his |her )"),
]
_PER_BATCH = 1200
# The penalties on large weights, and how far substitutes are trusted, by cross-validation.
FIRST_PENALTY, PENALTY, TRUST = 10.0, 3.0, 0.7
# Each cue's threshold is the lowest at which this share of held-out corpus places is causal.
PRECISION = 0.88
# Even where nearly all are causal, a place must look so, at odds of two to one.
LOWEST_SCORE = np.log(2)
FOLDS = 10


def _tokenized(texts: pl.Series, vocabulary: Vocabulary) -> tuple[Tokens, Passages]:
    passages = Passages.whole(texts)
    return tokenize(passages.text, passages.start, vocabulary), passages


def place_key(before: str, after: str) -> str:
    """Stands for a cue, by its sentence's letters before it, and from it on."""
    before, after = (re.sub("[^a-z]", "", side.lower()) for side in (before, after))
    return hashlib.sha256(f"{before[-25:]}|{after[:25]}".encode()).hexdigest()[:12]


def _written(vocabulary: Vocabulary) -> pl.DataFrame:
    lines = [line.split("\t") for line in WRITTEN.read_text("utf-8").splitlines()]
    texts = pl.Series([text.replace("[[", "").replace("]]", "") for _, text in lines])
    tokens, passages = _tokenized(texts, vocabulary)
    offsets = passages.start + [text.index("[[") for _, text in lines]
    cue = np.searchsorted(tokens.start, offsets, "right") - 1
    return _examples(tokens, cue, np.array([label == "1" for label, _ in lines]), "written")


def _labelled(texts: pl.Series, labels: dict[str, str], vocabulary: Vocabulary) -> pl.DataFrame:
    """The labelled places in these texts. Their labels are taken out of `labels`."""
    tokens, _ = _tokenized(texts, vocabulary)
    cue = np.flatnonzero(np.isin(tokens.form, vocabulary.find(CUES)))
    start, end = tokens.start[tokens.edges.last(cue)], tokens.start[tokens.edges.next(cue)]
    keys = map(
        place_key, tokens.spans(start, tokens.start[cue]), tokens.spans(tokens.start[cue], end)
    )
    found = np.array([labels.pop(key, "") for key in keys], str)
    return _examples(tokens, cue[found != ""], found[found != ""] == "1", "labelled")


def _substituted(texts: pl.Series, vocabulary: Vocabulary) -> Iterator[pl.DataFrame]:
    """Sentences whose own word leaves no doubt, with the ambiguous one put in its place."""
    sentences = texts.str.split(". ").explode().str.split("\n").explode() + "."
    for cue, causal, words in _PLAIN_WORDS:
        some = sentences.filter(sentences.str.contains(f"(?i){words}")).head(_PER_BATCH)
        some = some.filter(~some.str.contains(rf"(?i)\b{cue}\b"))
        tokens, _ = _tokenized(some.str.replace(f"(?i){words}", cue + " ${1} "), vocabulary)
        at = np.flatnonzero(tokens.form == vocabulary.form_of(cue))
        yield _examples(tokens, at, np.full(len(at), causal), "substituted")


def _examples(tokens: Tokens, cue: np.ndarray, causal: np.ndarray, kind: str) -> pl.DataFrame:
    columns = {"clues": clues(tokens, cue), "cue": tokens.form[cue], "causal": causal}
    return pl.DataFrame(columns).with_columns(kind=pl.lit(kind))


def _fit(rows: np.ndarray, causal: np.ndarray, prior: np.ndarray, penalty: float) -> np.ndarray:
    """The weights stay as near to the prior as the examples allow."""
    known = prior[rows].sum(axis=1)
    used, columns = np.unique(rows, return_inverse=True)
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    # Clue 0 stands for no word.
    present = csr_array(((rows != 0).ravel().astype(float), columns.ravel(), starts))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = known + present @ weights
        misfit = np.logaddexp(0, np.where(causal, -scores, scores)).sum()
        slope = present.T @ (expit(scores) - causal)
        return misfit + penalty * weights @ weights, slope + 2 * penalty * weights

    weights = prior.copy()
    weights[used] += minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B").x
    return weights


def train(corpora: list[str]) -> None:
    """Write the weights, and print each cue's cross-validated precision and recall."""
    vocabulary = Vocabulary(bundled_forms())
    labels = dict(line.split("\t") for line in LABELS.read_text("utf-8").splitlines())
    parts = [_written(vocabulary)]
    for texts in (texts for path in corpora for texts in corpus_texts(path)):
        parts += [_labelled(texts, labels, vocabulary), *_substituted(texts, vocabulary)]
    print(f"{len(labels)} labelled places are not in these corpora")
    np.savez_compressed(CUE_WEIGHTS, weights=_weights(pl.concat(filter(len, parts)), vocabulary))


def _weights(examples: pl.DataFrame, vocabulary: Vocabulary) -> np.ndarray:
    substituted = pl.col("kind") == "substituted"
    rows, _, causal, _ = (column.to_numpy() for column in examples.filter(substituted))
    prior = TRUST * _fit(rows, causal, np.zeros(1 << CLUE_BITS), FIRST_PENALTY)

    rows, cue, causal, kind = (column.to_numpy() for column in examples.filter(~substituted))
    fold, scores = np.arange(len(rows)) % FOLDS, np.zeros(len(rows))
    for held_out in (fold == number for number in range(FOLDS)):
        weights = _fit(rows[~held_out], causal[~held_out], prior, PENALTY)
        scores[held_out] = weights[rows[held_out]].sum(axis=1)

    weights = _fit(rows, causal, prior, PENALTY)
    for word, form in zip(CUES, vocabulary.find(CUES), strict=True):
        own = np.flatnonzero((cue == form) & (kind == "labelled"))
        own = own[np.argsort(-scores[own])]
        precision = np.cumsum(causal[own]) / np.arange(1, len(own) + 1)
        last = np.flatnonzero((precision >= PRECISION) & (scores[own] >= LOWEST_SCORE)).max(
            initial=0
        )
        # The first clue is the cue alone, so its weight can carry the threshold.
        weights[rows[own[0], 0]] -= scores[own[last]]
        recall = causal[own[: last + 1]].sum() / causal[own].sum()
        print(f"{word}: {len(own)} places, precision {precision[last]:.2f}, recall {recall:.2f}")
    return weights.astype(np.float16)


if __name__ == "__main__":
    typer.run(train)

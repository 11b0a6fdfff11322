"""The method `neural`: pretrained sentence models, with the counts of `families`."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.scoring.families import Families
from kb.scoring.method_options import Method
from kb.scoring.pretrained import load_model
from kb.scoring.scorer import Scorer
from kb.scoring.sentences import Sentences

DEFAULT_MODELS = (
    "sentence-transformers/all-mpnet-base-v2",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
)
# Beside a cosine, which counts 1. Chosen on e-CARE's even-numbered items.
COUNTS_WEIGHT = 0.05


def combined(models: Sequence[np.ndarray], counts: np.ndarray) -> np.ndarray:
    """Where the file knows no event of a text, the models speak alone."""
    return np.sum(models, axis=0) + COUNTS_WEIGHT * np.log1p(np.nan_to_num(counts))


class Neural(Scorer):
    takes_model = True

    def __init__(self, db: sqlite3.Connection, method: Method) -> None:
        super().__init__(db, method)
        names = DEFAULT_MODELS if method.model is None else method.model.split(",")
        if not all(map(str.strip, names)):
            raise KbError("--model takes one or more names or folders, with commas between them.")
        self._models = [load_model(name.strip()) for name in names]
        self._counts = Families(db, replace(method, name="families", model=None))

    def events(self, sentences: Sentences) -> pl.DataFrame:
        return self._counts.events(sentences)

    def scores(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        filled = (causes.texts.str.strip_chars() != "") & (effects.texts.str.strip_chars() != "")
        scores, rows = np.full(len(causes), np.nan), filled.to_numpy()
        if rows.any():
            texts = [side.texts.filter(filled).to_list() for side in (causes, effects)]
            models = [model.weight * model.scores(*texts) for model in self._models]
            scores[rows] = combined(models, self._counts.scores(causes, effects)[rows])
        return scores

"""What a method of scoring must do."""

import sqlite3
from abc import ABC, abstractmethod

import numpy as np
import polars as pl

from kb.query.results import EventPair
from kb.scoring.method_options import Method
from kb.scoring.sentences import Sentences


class Scorer(ABC):
    """Made once for an open file and a method, so it may hold what is slow to load."""

    takes_model = False
    # Whether `Method.lambda_` changes the scores, so that there is something to tune.
    takes_lambda = False

    def __init__(self, db: sqlite3.Connection, method: Method) -> None:
        self.db, self.method = db, method

    @abstractmethod
    def scores(self, causes: Sentences, effects: Sentences) -> np.ndarray:
        """A float for each cause and the effect at the same place; NaN where nothing is known."""

    def events(self, sentences: Sentences) -> pl.DataFrame:
        """The rows of `sentences.events` that this method reads."""
        return sentences.events

    def pairs(self, cause: Sentences, effect: Sentences) -> list[EventPair]:
        """The event pairs behind the score of one sentence pair, the largest first."""
        return []

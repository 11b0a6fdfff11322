"""Answering items with a knowledge base's methods, and with the PMI baselines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from kb.errors import KbError
from kb.evaluate.answers import Answers, read_answers
from kb.evaluate.items import Items
from kb.evaluate.pmi import WindowCounts
from kb.knowledge_base import KnowledgeBase
from kb.scoring.method_options import Method
from kb.scoring.methods import METHODS, scorer_class

LAMBDAS = [step / 10 for step in range(11)]


class Exam:
    """A set of items put to one file. Its sentences are analyzed once, whoever answers."""

    def __init__(self, base: KnowledgeBase, items: Items) -> None:
        self.base, self.items = base, items
        self._sentences = [base.scoring.sentences(texts) for texts in items.sentence_pairs()]

    def answers(self, method: Method) -> Answers:
        scorer = self.base.scoring.scorer(replace(method, skip_frequent=True))
        return Answers.from_scores(method.name, self.items, scorer.scores(*self._sentences))

    def answers_of(self, system: str) -> Answers:
        """`system` is a method's name, or a file of answers."""
        if system in METHODS:
            return self.answers(Method(system))
        if not Path(system).is_file():
            raise KbError(
                f"'{system}' is neither a file of answers nor a method ({', '.join(METHODS)})."
            )
        return read_answers(Path(system), self.items)

    def by_lambda(self, method: Method) -> dict[float, float]:
        """The accuracy at each λ; nothing for a method that has none."""
        return {
            value: self.answers(replace(method, lambda_=value)).accuracy().accuracy
            for value in (LAMBDAS if scorer_class(method).takes_lambda else [])
        }

    def pmi_answers(self, corpus: Iterable[pl.Series], windows: Sequence[int]) -> list[Answers]:
        """For each window, from one pass over the corpus, with the words that `cs-words` reads."""
        engine = self.base.scoring
        scorer = engine.scorer(Method("cs-words", skip_frequent=True))
        causes, effects = map(scorer.events, self._sentences)
        counts = WindowCounts(engine.reader.extractor.vocabulary, causes, effects, windows)
        for texts in corpus:
            counts.add(texts)
        return [
            Answers.from_scores(f"pmi-{w}", self.items, counts.scores(w, 2 * len(self.items)))
            for w in windows
        ]

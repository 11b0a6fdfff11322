"""Table 1 of Sasaki et al. 2017: λ is chosen on one set, and another is scored once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from kb.evaluate.answers import TIE, Accuracy, Answers, Comparison
from kb.evaluate.items import Items
from kb.evaluate.pmi import corpus_texts
from kb.evaluate.systems import Exam
from kb.knowledge_base import KnowledgeBase
from kb.scoring.method_options import Method
from kb.scoring.methods import METHODS

# The paper's λ. Of values that do equally well, the nearest to it is taken.
_USUAL_LAMBDA = 0.7
_WINDOWS = (5, 25)
# Each row's title, and the accuracy on COPA test and the corpus that the paper gives for it.
_PAPER = {
    "random": ("Random", 50.0, None),
    "pmi-5": ("PMI, window 5", 58.8, "Project Gutenberg (Roemmele et al. 2011)"),
    "pmi-25": ("PMI-EX, window 25", 65.4, "personal stories (Gordon et al. 2011)"),
    "luo": ("CS, Luo's score", 70.2, "CausalNet, λ = 1.0 (Luo et al. 2016)"),
    "cs-words": ("CS without MWPs", 69.9, "ClueWeb12, λ = 0.8"),
    "cs": ("CS with MWPs", 71.2, "ClueWeb12, λ = 0.7"),
}


@dataclass
class Row:
    method: str
    title: str
    published: float | None
    published_from: str | None
    # None for PMI, if no corpus was named.
    test: Accuracy | None
    tuned_lambda: float | None
    dev_accuracy: float | None
    dev_by_lambda: dict[float, float]


@dataclass
class Table:
    rows: list[Row]
    comparisons: list[Comparison]
    # Those of the method that was asked for, on the test set.
    answers: Answers


def _tuned(dev: Exam, method: Method) -> tuple[Method, float, dict[float, float]]:
    """The method with its best λ, its accuracy then, and its accuracy at each λ."""
    curve = dev.by_lambda(method)
    if not curve:
        return method, dev.answers(method).accuracy().accuracy, curve
    best = max(curve, key=lambda value: (curve[value], -abs(value - _USUAL_LAMBDA)))
    return replace(method, lambda_=best), curve[best], curve


def table_1(
    base: KnowledgeBase,
    dev_items: Items,
    test_items: Items,
    method: Method,
    corpus: Sequence[str] = (),
    others: Sequence[str] = (),
) -> Table:
    """The paper's rows, and one for `method` if it is none of them.

    `others` are further methods or files of answers, to test `method` against.
    """
    dev, test = Exam(base, dev_items), Exam(base, test_items)
    methods = {name: Method(name) for name in [*_PAPER, *others] if name in METHODS}
    methods[method.name] = method
    answers = {name: test.answers_of(name) for name in others if name not in METHODS}
    tuned = {name: _tuned(dev, each) for name, each in methods.items()}
    # A coin's expected accuracy: every item is a tie.
    answers["random"] = Answers("random", test_items, np.full(len(test_items), TIE))
    if corpus:
        answers |= {a.system: a for a in test.pmi_answers(corpus_texts(corpus), _WINDOWS)}
    answers |= {name: test.answers(chosen) for name, (chosen, *_) in tuned.items()}

    rows = []
    for name in _PAPER | methods:
        chosen, accuracy, curve = tuned.get(name, (Method(), None, {}))
        result = answers[name].accuracy() if name in answers else None
        title, published, source = _PAPER.get(name, (name, None, None))
        rows.append(Row(name, title, published, source, result, chosen.lambda_, accuracy, curve))
    compared = combinations(dict.fromkeys([method.name, "cs", *others]), 2)
    comparisons = [
        answers[a].compared_with(answers[b])
        for a, b in dict.fromkeys([("cs", "cs-words"), *compared])
    ]
    return Table(rows, comparisons, answers[method.name])

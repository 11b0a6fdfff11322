"""Predicting effects with v(effect) ≈ λ·v(cause) + (1 − λ)·c, and with its rivals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import wilcoxon

from kb.errors import KbError
from kb.vectors.lines import row_dots, unit
from kb.vectors.pairs import PlacedPairs

BASELINE = "nearest neighbours"


@dataclass(frozen=True)
class Equation:
    weight: float  # λ
    shift: np.ndarray  # (1 − λ)·c, which stays finite where λ is 1

    def apply(self, cause: np.ndarray) -> np.ndarray:
        return self.weight * cause + self.shift


@dataclass(frozen=True)
class Accuracy:
    """How one method ranks the true effects of held-out pairs."""

    method: str
    mean_reciprocal_rank: float
    in_top_1: float
    in_top_10: float
    median_rank: float
    # Wilcoxon's one-sided signed-rank test that the log ranks are better than the baseline's.
    p: float | None


@dataclass(frozen=True)
class PredictionResult:
    model: str
    pairs: int
    left_out: dict[str, int]
    weight: float
    # λ from effects to causes: 1/λ if the equation holds, near λ if the words are only similar.
    reversed_weight: float
    accuracies: list[Accuracy]


@dataclass(frozen=True)
class Guess:
    cause: str
    effect: str
    cosine: float


def fit_equation(causes: np.ndarray, effects: np.ndarray) -> Equation:
    """Least squares over λ and c together."""
    cause_mean, effect_mean = causes.mean(axis=0), effects.mean(axis=0)
    spread = causes - cause_mean
    weight = float(np.vdot(spread, effects - effect_mean) / (np.vdot(spread, spread) or 1))
    return Equation(weight, effect_mean - weight * cause_mean)


def compare_methods(pairs: PlacedPairs) -> PredictionResult:
    """Hold each pair out in turn, and rank its effect among the words of its part of speech."""
    causes, effects = pairs.vectors()
    directions = unit(pairs.space.matrix)
    ranks: dict[str, list[float]] = {}
    for place, (cause, effect) in enumerate(pairs.rows):
        others = np.delete(causes, place, axis=0), np.delete(effects, place, axis=0)
        guesses = {
            "equation": fit_equation(*others).apply(causes[place]),
            "vector offset": causes[place] + (others[1] - others[0]).mean(axis=0),
            BASELINE: causes[place],
            "mean effect": others[1].mean(axis=0),
        }
        # Another true effect of the same cause is no mistake.
        known = pairs.rows[pairs.rows[:, 0] == cause, 1]
        rivals = np.setdiff1d(pairs.candidates(effect, but=cause), known)
        scores = directions @ np.array(list(guesses.values()), dtype=np.float32).T
        ahead = (np.sign(scores[rivals] - scores[effect]) + 1).sum(axis=0) / 2  # a tie is half
        for method, count in zip(guesses, ahead, strict=True):
            ranks.setdefault(method, []).append(1 + float(count))
    return PredictionResult(
        model=pairs.space.name,
        pairs=len(pairs.rows),
        left_out=pairs.left_out,
        weight=fit_equation(causes, effects).weight,
        reversed_weight=fit_equation(effects, causes).weight,
        accuracies=[_accuracy(name, np.array(ranks[name]), ranks[BASELINE]) for name in ranks],
    )


def predict_effects(pairs: PlacedPairs, causes: Sequence[str], limit: int = 10) -> list[Guess]:
    """The words nearest to the equation's value, in the parts of speech that effects have."""
    space, equation = pairs.space, fit_equation(*pairs.vectors())
    pool = np.unique(np.concatenate([pairs.pools[p] for p in pairs.effect_parts()]))
    directions, names = unit(space.matrix[pool]), pairs.names()
    guesses = []
    for cause in causes:
        if (row := space.find(cause)) is None:
            raise KbError(f"{space.name} has no vector for {cause!r}. Try another word.")
        cosines = row_dots(directions, unit(equation.apply(space.matrix[row])))
        order = np.argsort(-cosines, kind="stable")
        best = order[pool[order] != row][:limit]
        guesses += [Guess(cause, names[pool[place]], float(cosines[place])) for place in best]
    return guesses


def _accuracy(method: str, ranks: np.ndarray, baseline: list[float]) -> Accuracy:
    gains = np.log(baseline / ranks)
    p = float(wilcoxon(gains, alternative="greater").pvalue) if gains.any() else 1.0
    return Accuracy(
        method=method,
        mean_reciprocal_rank=float((1 / ranks).mean()),
        in_top_1=float((ranks <= 1).mean()),
        in_top_10=float((ranks <= 10).mean()),
        median_rank=float(np.median(ranks)),
        p=None if method == BASELINE else p,
    )

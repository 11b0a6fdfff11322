"""From link vectors to the two numbers of an estimate, with weights fitted on held-out pairs."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Side:
    """The causes, or the effects, of some pairs. Each array has a row for either role."""

    links: np.ndarray
    marginals: np.ndarray

    def product(self, effects: "Side") -> np.ndarray:
        return np.vecdot(self.links[0], effects.links[1])

    def sizes(self) -> np.ndarray:
        return np.log1p(self.marginals)


def lift_features(causes: Side, effects: Side) -> np.ndarray:
    """The product's weight may vary with frequency, since rare events have poorer vectors."""
    product = causes.product(effects)
    sizes = np.column_stack([np.ones_like(product), causes.sizes()[0], effects.sizes()[1]])
    return np.hstack([sizes, sizes * product[:, None]])


def direction_features(causes: Side, effects: Side) -> np.ndarray:
    """Both change sign when a pair is reversed."""
    leaning = np.subtract(*causes.sizes()) - np.subtract(*effects.sizes())
    return np.column_stack([causes.product(effects) - effects.product(causes), leaning])


@dataclass(frozen=True)
class Odds:
    """A logistic regression of true pairs against as many false ones."""

    weights: list[float]
    # The log odds never go past what the fitted pairs bear out.
    low: float
    high: float

    @classmethod
    def fit(cls, true: np.ndarray, false: np.ndarray) -> "Odds":
        signed = np.vstack([true, -false]).astype(float)
        weights, ridge = np.zeros(signed.shape[1]), np.eye(signed.shape[1])
        for _ in range(25):  # Newton's method
            miss = np.exp(-np.logaddexp(0, signed @ weights))
            curvature = (signed.T * miss * (1 - miss)) @ signed + ridge
            weights += np.linalg.solve(curvature, miss @ signed - weights)
        bounds = np.quantile(np.vstack([true, false]) @ weights, [0.005, 0.995])
        return cls(weights.tolist(), *bounds.tolist())

    def of(self, features: np.ndarray) -> np.ndarray:
        return np.exp(np.clip(features @ self.weights, self.low, self.high))

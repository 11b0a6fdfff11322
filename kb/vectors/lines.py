"""The point nearest to many lines (Han and Bancroft 2010), each through a cause and its effect.

With u the unit vector along a line and f the line's point nearest the origin, the sum of squared
distances is least where (n·I − Σ u·uᵀ)·c = Σ f.
"""

import numpy as np

# Parallel lines have no single nearest point. This picks the one nearest the words' mean.
_RIDGE = 1e-9


class Lines:
    def __init__(self, causes: np.ndarray, effects: np.ndarray) -> None:
        causes, effects = causes.astype(float), effects.astype(float)
        self._origin = (causes + effects).mean(axis=0) / 2
        self._units = unit(effects - causes)
        self._feet = self._across(causes - self._origin)

    def centre(self) -> np.ndarray:
        total = self._feet.sum(axis=0, keepdims=True)
        return self._origin + self._solve(len(self._units), total)[0]

    def distances(self, point: np.ndarray) -> np.ndarray:
        """From each line to one point, or to a point of its own."""
        return np.linalg.norm(self._across(point - self._origin) - self._feet, axis=1)

    def held_out_distances(self) -> np.ndarray:
        """From each line to the centre of all the others."""
        # Leaving a line out changes the system by u·uᵀ, so one solution serves all n of them
        # (the Sherman-Morrison formula).
        units, count = self._units, len(self._units)
        sides = np.vstack([self._feet.sum(axis=0) - self._feet, units])
        solved = self._solve(count - 1, sides)
        centres, turns = solved[:count], solved[count:]
        centres -= turns * (row_dots(units, centres) / (1 + row_dots(units, turns)))[:, None]
        return self.distances(self._origin + centres)

    def _across(self, points: np.ndarray) -> np.ndarray:
        return points - self._units * row_dots(self._units, points)[:, None]

    def _solve(self, count: int, sides: np.ndarray) -> np.ndarray:
        """Solve (count·I − Σ u·uᵀ)·x = side for each row of `sides`."""
        units, diagonal = self._units, count * (1 + _RIDGE)
        lines, dimensions = units.shape
        if dimensions <= lines:
            return sides @ np.linalg.inv(diagonal * np.eye(dimensions) - units.T @ units)
        # With fewer lines than dimensions, Woodbury's identity gives a smaller system.
        inverse = np.linalg.inv(diagonal * np.eye(lines) - units @ units.T)
        return (sides + sides @ units.T @ inverse @ units) / diagonal


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("...d,...d->...", left, right)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)

"""How far an accuracy can be trusted. An item earns 1 point, or half of one for a tie."""

import math

import numpy as np

_Z = 1.959964


def interval(points: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval of the accuracy, in percent."""
    share, spread = float(points.mean()), _Z**2 / len(points)
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(100 * (centre - half), 0.0), min(100 * (centre + half), 100.0)


def _heads(tosses: int) -> np.ndarray:
    """The chance of each number of heads."""
    steps = np.log(np.arange(tosses, 0, -1) / np.arange(1, tosses + 1))
    return np.exp(np.append(0, np.cumsum(steps)) - tosses * math.log(2))


def paired_p(one: np.ndarray, other: np.ndarray) -> float:
    """The chance of a gap this large, either way, if the two systems' answers to each item were
    swapped at the toss of a coin. It is exact; without ties it is McNemar's test."""
    halves = np.rint(2 * (one - other)).astype(int)
    whole, half = (int(np.sum(np.abs(halves) == size)) for size in (2, 1))
    by_whole = np.zeros(2 * whole + 1)
    by_whole[::2] = _heads(whole)
    chances = np.convolve(by_whole, _heads(half))
    gaps = 2 * np.arange(len(chances)) - (len(chances) - 1)
    return min(float(chances[np.abs(gaps) >= abs(halves.sum())].sum()), 1.0)

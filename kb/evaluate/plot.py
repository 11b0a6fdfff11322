"""Accuracy against λ."""

from pathlib import Path


def draw_lambda(curves: dict[str, dict[float, float]], items: str, path: Path) -> None:
    """A line for each method. `items` names the set."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for method, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=method)
    axes.set(xlabel="λ (0: sufficiency alone, 1: necessity alone)", ylabel="Accuracy (%)")
    axes.set_title(items, parse_math=False)
    axes.grid(color="0.9")
    axes.legend()
    figure.savefig(path, dpi=110)

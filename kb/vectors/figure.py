"""Makrai's figure: the pairs, their lines and their centre on two principal components."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from kb.errors import KbError, require
from kb.output import refuse_existing
from kb.vectors.controls import re_paired
from kb.vectors.lines import Lines
from kb.vectors.pairs import PlacedPairs

_FORMATS = (".png", ".svg", ".pdf")
_CAUSE, _EFFECT, _CENTRE = "#0072b2", "#d55e00", "#000000"


def check_target(path: Path, overwrite: bool) -> None:
    require("matplotlib", "plot")
    if path.suffix.lower() not in _FORMATS:
        raise KbError(f"Cannot draw to {path}. End its name in one of {', '.join(_FORMATS)}.")
    if not path.parent.is_dir():
        raise KbError(f"There is no folder {path.parent}. Make it, or draw somewhere else.")
    refuse_existing(path, overwrite)


def draw_figure(pairs: PlacedPairs, path: Path, seed: int = 0, overwrite: bool = False) -> None:
    """Draw the causal pairs beside the same words re-paired, on the same axes."""
    check_target(path, overwrite)
    from matplotlib.figure import Figure

    matrix, rows = pairs.space.matrix, np.unique(pairs.rows)
    mean = matrix[rows].mean(axis=0, dtype=float)
    _, sizes, components = np.linalg.svd(matrix[rows] - mean, full_matrices=False)
    shares, plane = sizes**2 / np.sum(sizes**2), components[:2].T

    figure = Figure(figsize=(13, 6.8), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    shuffled = next(re_paired(pairs, np.random.default_rng(seed)))
    sets = {f"{len(shuffled)} causal pairs": pairs.rows, "The same words, re-paired": shuffled}
    for axes, (title, drawn) in zip(panels, sets.items(), strict=True):
        ends = matrix[drawn.T]
        lines = Lines(*ends)
        centre = lines.centre()
        _draw_lines(axes, (ends - mean) @ plane, (centre - mean) @ plane)
        distance = lines.distances(centre).mean()
        axes.set_title(f"{title}: mean distance {distance:#.3g} in {len(mean)} dimensions")
        axes.set_xlabel(f"First component ({shares[0]:.0%} of the variance)")
    panels[0].set_ylabel(f"Second component ({shares[1]:.0%})")
    panels[1].legend(loc="best")
    figure.suptitle(Path(pairs.space.name).name, parse_math=False)
    figure.draw_without_rendering()
    names = pairs.names()
    _label(panels[0], [names[row] for row in rows], (matrix[rows] - mean) @ plane)

    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=110)
    path.write_bytes(image.getvalue())


def _draw_lines(axes: Any, ends: np.ndarray, centre: np.ndarray) -> None:
    causes, effects = ends
    for cause, effect in zip(causes, effects, strict=True):
        if not np.array_equal(cause, effect):
            axes.axline(cause, effect, color="0.86", linewidth=0.5, zorder=0)
    axes.plot(*ends.transpose(2, 0, 1), color="0.5", linewidth=0.7, zorder=1)
    axes.scatter(*causes.T, s=18, color=_CAUSE, label="cause")
    axes.scatter(*effects.T, s=20, color=_EFFECT, marker="^", label="effect")
    axes.scatter(
        *centre, s=260, color=_CENTRE, edgecolor="white", marker="*", label="centre", zorder=4
    )
    axes.set_aspect("equal")
    axes.margins(0.12)  # room for names


def _label(axes: Any, words: list[str], points: np.ndarray) -> None:
    """Name the words from the outside in, skipping any name that would cover another."""
    boxes: list[Any] = []
    for place in np.argsort(-np.linalg.norm(points, axis=1)):
        label = axes.annotate(
            words[place], points[place], (3, 3), textcoords="offset points", fontsize=8
        )
        label.set(parse_math=False, in_layout=False)
        box = label.get_window_extent()
        if box.count_overlaps(boxes):
            label.remove()
        else:
            boxes.append(box)

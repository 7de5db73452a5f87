"""Figures that compare methods: their errors beside their bounds, and their paths."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array

from .descent import floored
from .figures import PageFigure, figure
from .style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE

COLOURS = (BLUE, ORANGE, GREEN, PURPLE)
MOST_POINTS = 80
FEW_POINTS = 30


def rates(
    alt: str,
    ylabel: str,
    measured: Mapping[str, ArrayLike],
    bounds: Mapping[str, ArrayLike],
    log_k: bool = False,
) -> PageFigure:
    """Plot errors against the iteration, with each bound dashed in the colour of its curve.

    Bounds are paired with curves in order. With `log_k`, a power of k is a straight line.

    Examples
    --------
    >>> fig = rates("Halving.", "error", {"run": [1, 0.4, 0.1]}, {"bound": [1, 0.5, 0.25]})
    >>> [line.get_label() for line in fig.axes[0].lines]
    ['run', 'bound']
    """
    fig, ax = figure(alt, height=4.2)
    for curves, style in ((measured, "-"), (bounds, "--")):
        for colour, label, errors in _coloured(curves):
            values = floored(errors)
            last = len(values) - 1
            spaced = (
                np.geomspace(1, last, MOST_POINTS) if log_k else np.linspace(0, last, MOST_POINTS)
            )
            k = np.unique(spaced.round().astype(int))
            marker = "o" if style == "-" and last < FEW_POINTS else ""
            ax.plot(k, values[k], linestyle=style, marker=marker, color=colour, label=label)
    ax.set(xlabel="iteration k", ylabel=ylabel, yscale="log", xscale="log" if log_k else "linear")
    if not log_k:
        ax.locator_params(axis="x", integer=True)
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def rosenbrock_paths(alt: str, paths: Mapping[str, Array]) -> PageFigure:
    """Draw paths over the contours of Rosenbrock's function, with a star on its minimiser.

    Examples
    --------
    >>> fig = rosenbrock_paths("One step.", {"run": np.array([[0, 0], [1, 1]])})
    >>> fig.axes[0].get_xlabel()
    'x₁'
    """
    fig, ax = figure(alt, height=4.0)
    angle = np.linspace(0, 2 * np.pi, 121)
    for radius in (0.5, 1, 2):  # f is the squared length of (1 − x₁, 10(x₂ − x₁²))
        across = 1 - radius * np.cos(angle)
        ax.plot(across, across**2 + radius * np.sin(angle) / 10, color=GREY, linewidth=0.7)
    for colour, label, path in _coloured(paths):
        ax.plot(*path.T, "o-", color=colour, label=label, markersize=3.5)
    ax.plot(1, 1, "*", color=INK, markersize=11)
    ax.set(xlim=(-1.5, 1.5), ylim=(-0.4, 1.8), xlabel="x₁", ylabel="x₂")
    fig.legend(loc="outside upper center", ncols=2)
    return fig


def _coloured[Curve](curves: Mapping[str, Curve]) -> list[tuple[str, str, Curve]]:
    if len(curves) > len(COLOURS):
        raise ValueError(f"a figure has colours for {len(COLOURS)} curves, not {len(curves)}")
    return [(colour, *curve) for colour, curve in zip(COLOURS, curves.items(), strict=False)]

"""Feasible regions with their multipliers, and dual functions under their primal optima."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from nablabook.arrays import Array
from nablabook.descent.quadratic import Quadratic
from nablabook.duality import LinearProgram, QuadraticProgram
from nablabook.examples.boxed_bowl import BOWL
from nablabook.examples.duality_gap import BEST_X, well, well_dual
from nablabook.examples.polygon import POLYGON, crossings, turning, vertices

from .descent import contours
from .figures import PageFigure, figure
from .sliders import Frame, Slider
from .style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED

_SUBSCRIPTS = "₁₂₃₄₅"


def multiplier_slider() -> Slider:
    """Return the Lagrangian of the double well above its dual function, with a slider for λ.

    Examples
    --------
    >>> multiplier_slider().frames[20].caption
    'λ = 1.00: D(λ) = −16.00'
    """
    fig, (top, bottom) = figure(
        "Above, a double well that the multiplier tilts, with its lowest point marked. Below, the "
        "height of that point against the multiplier: a concave curve whose peak stays under the "
        "primal optimum.",
        rows=2,
        height=5.4,
    )
    x, prices, dual = np.linspace(-2.9, 2.9, 59), np.arange(41) / 20, well_dual()
    values, optimum = np.array([dual(price) for price in prices]), well(BEST_X)
    top.axvspan(0, 3, color=GREEN, alpha=0.1, linewidth=0)
    top.text(1.5, 2.5, "feasible", color=GREEN, ha="center")
    top.plot(x, well(x), color=GREY, linestyle="--", label="f")
    top.plot(BEST_X, optimum, "*", color=INK, markersize=10)
    (curve,) = top.plot([], [], color=BLUE, label="f + λg")
    (lowest,) = top.plot([], [], "o", color=ORANGE, markersize=8)
    top.set(xlabel="x", ylabel="Lagrangian", xlim=(-3, 3), ylim=(-21, 6))
    top.legend(loc="upper left", bbox_to_anchor=(0.05, 1.04))

    bottom.axhline(optimum, color=INK, linestyle=":")
    bottom.text(2, optimum + 0.15, "primal optimum p*", ha="right")
    bottom.plot(prices, values, color=ORANGE)
    peak = values.argmax()
    _arrow(bottom, (prices[peak], values[peak]), (prices[peak], optimum), RED, "<->")
    bottom.text(prices[peak] + 0.04, (values[peak] + optimum) / 2, "gap", color=RED, va="center")
    (bound,) = bottom.plot([], [], "o", color=ORANGE, markersize=8)
    bottom.set(xlabel="multiplier λ", ylabel="D(λ)", xlim=(-0.05, 2.05), ylim=(-18.5, -13.2))

    frames = []
    for price, value in zip(prices, values, strict=True):
        at = dual.minimiser(price)
        tied = [[side, value] for side in sorted({at, -at}) if _ties(side, price, value)]
        lines: dict[Line2D, ArrayLike] = {
            curve: np.c_[x, well(x) - price * x],
            lowest: tied,
            bound: [[price, value]],
        }
        frames.append(Frame(f"λ = {price:.2f}: D(λ) = {value:.2f}".replace("-", "−"), lines))
    return Slider(fig, "Multiplier λ", frames, start=8)


def polygon_figure() -> PageFigure:
    """Return Example 7.5 with its crossings, and the forces that balance at its optimum.

    Examples
    --------
    >>> polygon_figure().axes[0].lines[-1].get_xydata().round(4)
    array([[12.3333,  4.1667]])
    """
    fig, ax = figure(
        "Five lines bound a pentagon. At its rightmost vertex the downhill direction is the sum of "
        "the two active rows, each scaled by its multiplier.",
        height=3.9,
    )
    _region(ax, POLYGON)
    for row, side in zip(POLYGON.A, POLYGON.b, strict=True):
        foot = row * side / (row @ row)
        ends = foot + 30 * np.outer([-1, 1], [-row[1], row[0]]) / np.linalg.norm(row)
        ax.plot(*ends.T, color=GREY, linewidth=0.7)
    outside = np.array([crossing.x for crossing in crossings(POLYGON) if not crossing.feasible])
    ax.plot(*outside.T, "x", color=GREY, markersize=6)
    found = POLYGON.solve()
    tip = found.x
    for i, shift in ((0, (-2.9, 0.2)), (1, (0.0, 1.4))):
        start, tip = tip, tip + found.multipliers[i] * POLYGON.A[i]
        _arrow(ax, start, tip, PURPLE)
        ax.text(*(tip + shift), f"λ{_SUBSCRIPTS[i]}a{_SUBSCRIPTS[i]}", color=PURPLE)
    _arrow(ax, found.x, found.x - POLYGON.c, ORANGE)
    ax.text(*(found.x - POLYGON.c / 2 + (0.2, -1.2)), "−c", color=ORANGE)
    ax.plot(*found.x, "*", color=INK, markersize=11)
    ax.set(xlim=(-6, 21.5), ylim=(-5.5, 13.5))
    return fig


def objective_slider() -> Slider:
    """Return Example 7.5 with a slider that turns the objective through a circle.

    Examples
    --------
    >>> len({frame.caption.partition(":")[2] for frame in objective_slider().frames})
    5
    """
    fig, ax = figure(
        "A pentagon with a fan of directions at each vertex. The downhill arrow turns, and the "
        "optimum rests on the vertex whose fan holds it, then jumps to the next."
    )
    _region(ax, POLYGON)
    for vertex in vertices(POLYGON):
        first, second = (complex(*POLYGON.A[i]) for i in vertex.rows)
        angles = np.angle(first) + np.linspace(0, np.angle(second / first), 13)
        fan = vertex.x + 2.2 * np.c_[np.cos(angles), np.sin(angles)]
        ax.fill(*np.vstack([vertex.x, fan]).T, color=PURPLE, alpha=0.22, linewidth=0)
    (level,) = ax.plot([], [], "--", color=INK, linewidth=1)
    (arrow,) = ax.plot([], [], color=ORANGE, linewidth=2.2)
    (optimum,) = ax.plot([], [], "o", color=ORANGE, markersize=9)
    ax.set(xlim=(-5.5, 16), ylim=(-2.5, 11.5))
    outline = np.array([[0, 0], [3, 0], [2.4, 0.35], [3, 0], [2.4, -0.35]])
    frames = []
    for angle, downhill, x in turning():
        across = np.array([-downhill[1], downhill[0]])
        lines = {
            level: x + np.outer([-25, 25], across),
            arrow: x + outline @ [downhill, across],
            optimum: [x],
        }
        caption = f"−c at {angle:.1f}°: x* = ({x[0]:.4g}, {x[1]:.4g})"
        frames.append(Frame(caption.replace("-", "−"), lines))
    return Slider(fig, "Direction of −c", frames, start=3)


def bowl_figure() -> PageFigure:
    """Return Example 7.6: its contours, its square, and the forces that balance at its optimum.

    Examples
    --------
    >>> bowl_figure().axes[0].lines[-1].get_xydata().round(9)
    array([[-1. , -0.5]])
    """
    fig, ax = figure(
        "Elliptical contours centred to the left of a square. The lowest one that reaches the "
        "square touches its left side, where the gradient and the wall's push cancel."
    )
    found = BOWL.solve()
    bowl = Quadratic(BOWL.Q, -BOWL.c)
    contours(ax, bowl, through=bowl.minimiser + 2 * (found.x - bowl.minimiser))
    ax.text(*(bowl.minimiser + np.array([0, 0.17])), "free minimum", ha="center")
    _region(ax, BOWL)
    for force, colour, label in (
        (bowl.gradient(found.x), ORANGE, "∇f"),
        (found.multipliers @ BOWL.A, PURPLE, "λ₂a₂"),
    ):
        _arrow(ax, found.x, found.x + force / 2.5, colour)
        ax.text(*(found.x + force / 3.5 - (0, 0.3)), label, color=colour, ha="center")
    ax.plot(*found.x, "o", color=INK, markersize=7, zorder=4)
    ax.set(xlim=(-4.2, 1.5), ylim=(-1.8, 1.6))
    return fig


def margin_figure(points: Array, labels: Array, w: Array, b: float, prices: Array) -> PageFigure:
    """Return labelled points, the line wᵀx + b = 0 with its margin, and rings on the supports.

    Examples
    --------
    >>> points, labels = np.array([[1.0, 0], [-1, 0], [3, 1]]), np.array([1, -1, 1])
    >>> fig = margin_figure(points, labels, np.array([1.0, 0]), 0, np.array([0.5, 0.5, 0]))
    >>> fig.axes[0].lines[2].get_xdata()
    array([ 1., -1.])
    """
    fig, ax = figure(
        "Two clouds of points either side of a line. Only the ringed points, on or inside the "
        "dashed margin, have a multiplier above zero.",
        height=4.4,
    )
    for label, style, colour in ((1, "o", BLUE), (-1, "s", ORANGE)):
        name = f"y = {label:+}".replace("-", "−")
        ax.plot(*points[labels == label].T, style, color=colour, label=name)
    rings = {"markersize": 12, "markerfacecolor": "none", "markeredgewidth": 1}
    ax.plot(*points[prices > 0].T, "o", color=INK, label="λ > 0", **rings)
    along = 10 * np.outer([-1, 1], [-w[1], w[0]]) / np.linalg.norm(w)
    for level, style in ((-1, "--"), (0, "-"), (1, "--")):
        ends = (level - b) * w / (w @ w) + along
        ax.plot(*ends.T, style, color=GREY if level else INK, linewidth=1.2)
    (left, bottom), (right, top) = points.min(axis=0) - 0.4, points.max(axis=0) + 0.4
    ax.set(xlabel="first feature", ylabel="second feature", aspect="equal")
    ax.set(xlim=(left, right), ylim=(bottom, top))
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def _ties(x: float, price: float, value: float) -> bool:
    return bool(well(x) - price * x < value + 1e-6)


def _region(ax: Axes, program: LinearProgram | QuadraticProgram) -> None:
    corners = np.array([vertex.x for vertex in vertices(program)])
    ax.fill(*corners.T, color=GREEN, alpha=0.15, linewidth=0)
    ax.plot(*np.vstack([corners, corners[0]]).T, color=GREEN)
    ax.set(xlabel="x₁", ylabel="x₂", aspect="equal")


def _arrow(ax: Axes, tail: ArrayLike, head: ArrayLike, colour: str, style: str = "-|>") -> None:
    (x0, y0), (x1, y1) = np.array([tail, head])
    look = {"arrowstyle": style, "color": colour, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (x1, y1), (x0, y0), arrowprops=look)

"""Finish a run on a small quadratic, whose Hessian the run's own evaluations have measured.

Least squares is such a problem. One more evaluation confirms the Hessian at the answer, where a
fresh one would take an evaluation for each variable.
"""

from collections.abc import Iterator
from itertools import chain
from math import sqrt

import numpy as np

from nablabook.arrays import Array

from .extremes import peak
from .objective import MAX_REMEMBERED, Objective, Point

# Both are shares of how far f rises above its tangent, at the highest point seen.
MISFIT, CLEAR_RISE = 1e-10, 1e-6
SHORT = 1e-6
SURPRISE = 1e-3
SHARES = -(0.93 ** np.arange(MAX_REMEMBERED))
DETOURS = 0.3 * np.sin(np.arange(1, MAX_REMEMBERED**2 + 1) ** 2).reshape(MAX_REMEMBERED, -1)


def bottom_of_bowl(objective: Objective, point: Point, tol: float) -> Point | None:
    """Return the minimiser, if f has been one strictly convex quadratic from the start to there."""
    if (U := _conjugate_basis(objective, point)) is None:
        return None
    start, rounding = objective.early[0].x, 1e3 * objective.epsilon
    error = U.dot(point.gradient).dot(U)
    if not peak(error / point.x) <= rounding:
        point = objective.at(point.x - error)
        error = U.dot(point.gradient).dot(U)
        if not (abs(error) <= tol * abs(point.x) + rounding * abs(start - point.x)).all():
            return None
    distance = SHORT * max(peak(point.x), 1e-7 * peak(start))
    return point if _holds_close_by(objective, point, U, distance) else None


def _conjugate_basis(objective: Objective, centre: Point) -> Array | None:
    """Return rows U with UHUᵀ = I, so that H⁻¹ = UᵀU, by Gram–Schmidt on the moves from `centre`.

    A full set exists only if H is positive definite. A quick run leaves some directions almost
    unexplored, and each of those costs one more evaluation.
    """
    x, value, gradient = centre
    if not (seen := objective.early[:]):
        return None
    # Each row is a move and then its change of gradient, so that one product corrects both.
    n, rows, found, highest = len(x), np.empty((len(x), 2 * len(x))), 0, 0.0
    for count, other in enumerate(chain(seen, _detours(objective, seen[0], centre))):
        row = rows[found]
        s = np.subtract(other.x, x, out=row[:n])
        y = np.subtract(other.gradient, gradient, out=row[n:])
        bend = float(s.dot(y))
        highest = max(highest, bend)
        if not abs(other.value - value - float(s.dot(gradient)) - bend / 2) <= MISFIT * highest:
            return None
        if found:
            row -= rows[:found, n:].dot(s).dot(rows[:found])
            bend = float(s.dot(y))
        if bend > CLEAR_RISE * highest:
            row /= sqrt(bend)
            if (found := found + 1) == n:
                return rows[:, :n].copy()
        elif count >= len(seen):
            break
    return None


def _detours(objective: Objective, start: Point, centre: Point) -> Iterator[Point]:
    """Yield points around `centre`, in directions that have nothing to do with the run's."""
    travel = start.x - centre.x
    for shares in DETOURS:
        yield objective.at(centre.x + shares[: len(travel)] * travel)


def _holds_close_by(objective: Objective, point: Point, U: Array, distance: float) -> bool:
    """Say whether a short move changes f and its gradient as the quadratic predicts.

    It leads away from the start, and has an unequal share of every row of U, so that no direction
    can hide a curvature of its own.
    """
    shares = SHARES[: len(U)]
    move = shares.dot(U)
    length = distance / peak(move)
    move *= length
    there = objective.at(point.x + move)
    if not peak(U.dot(there.gradient - point.gradient) / length - shares) <= SURPRISE:
        return False
    misfit = there.value - point.value - float(move.dot(point.gradient + there.gradient)) / 2
    return abs(misfit) <= length * length / 8 + objective.noise(point.value)

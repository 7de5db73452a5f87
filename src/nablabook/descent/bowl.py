"""Finish a run on a small quadratic, whose Hessian the run's own evaluations have measured.

Least squares is such a problem. One more evaluation confirms the Hessian at the answer, where a
fresh one would take an evaluation for each variable.
"""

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


def bottom_of_bowl(objective: Objective, point: Point, tol: float) -> Point | None:
    """Return the minimiser, if f has been one strictly convex quadratic from the start to there."""
    if (U := _conjugate_basis(objective.early, point)) is None:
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


def _conjugate_basis(seen: list[Point], centre: Point) -> Array | None:
    """Return rows U with UHUᵀ = I, so that H⁻¹ = UᵀU, by Gram–Schmidt on the moves from `centre`.

    A full set exists only if H is positive definite.
    """
    x, value, gradient = centre
    found: list[tuple[Array, Array, float]] = []
    highest = 0.0
    for other in seen:
        s, y = other.x - x, other.gradient - gradient
        bend = float(s.dot(y))
        highest = max(highest, bend)
        if not abs(other.value - value - float(s.dot(gradient)) - bend / 2) <= MISFIT * highest:
            return None
        for u, Hu, its_bend in found:
            share = float(s.dot(Hu)) / its_bend
            s, y = s - share * u, y - share * Hu
            bend = float(s.dot(y))
        if bend > CLEAR_RISE * highest:
            found.append((s, y, bend))
            if len(found) == len(x):
                return np.array([u / sqrt(its_bend) for u, _, its_bend in found])
    return None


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

"""The last test of a minimiser: look for a lower value of f a little way off."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nablabook.arrays import Array

from .extremes import peak
from .model import Model
from .objective import ROUNDINGS, Objective, Point

NEAR = 1e-3
OTHER_DISTANCES = (1e-5, 1e-7, 0.03, 1.0)
FURTHER, FURTHEST = 30, 1e6
SLIVERS = (0.0007, 0.0019, 0.0031)


class Objection(NamedTuple):
    """A lower point; or None if the gradient disagrees with f, so that nothing can be trusted."""

    lower: Point | None


class Poll:
    """Trials around one point, at distances that are shares of the variables' sizes."""

    def __init__(self, objective: Objective, point: Point, model: Model, tol: float) -> None:
        self.objective, self.point, self.model = objective, point, model
        self.near = min(max(NEAR, 100 * objective.epsilon**0.5, 30 * tol), 1)
        self.terms = model.largest_term
        self.noise = ROUNDINGS * objective.epsilon * (abs(point.value) + self.terms)

    def objection(self) -> Objection | None:
        """Return a reason why the point is not a minimiser, if one can be found."""
        return self._along_suspects() or self._onward()

    def _along_suspects(self) -> Objection | None:
        """Find saddles, maxima and the edges of plateaus."""
        for direction, distance in self._trials(self.model.suspects()):
            for move in self._both_ways(direction, distance):
                if self._is_lower(x := self.point.x + move, move, distance):
                    felt = self.objective.gradient(x - move / 2).dot(move) != 0
                    return Objection(self.objective.at(x) if felt else None)
        return None

    def _trials(self, suspects: list[Array]) -> Iterator[tuple[Array, float]]:
        for distance in (self.near, *OTHER_DISTANCES):
            for direction in suspects:
                yield direction, distance
        # A variable that never moved has a tiny size, so go further until f feels the move.
        x, value, _ = self.point
        for direction in suspects:
            distance, move = 1.0, next(self._both_ways(direction, 1.0))
            while FURTHER * distance * peak(move) <= peak(x) and distance < FURTHEST:
                if not abs(self.objective.value(x + distance * move) - value) <= 10 * self.noise:
                    break
                distance *= FURTHER
                yield direction, distance

    def _onward(self) -> Objection | None:
        """Find an inflection approached from above, a wrong gradient, or a field of kinks."""
        point, model = self.point, self.model
        for move in self._both_ways(model.onward, self.near):
            if self._is_lower(x := point.x + move, move, self.near):
                there = self.objective.at(x)
                return Objection(there if self._predicted(there, move) < 0 else None)
            if model.solve and self.objective.differences:
                continue  # the other side costs one value, which is less than a gradient
            there = self.objective.at(x)
            if not model.solve:
                # Kinks pass for huge curvature in a sample, but the gradient then never got small.
                change = peak((there.gradient - point.gradient) * model.size)
                if peak(point.gradient * model.size) > 0.1 * change + self.noise:
                    return Objection(None)
            rise = there.value - point.value
            if abs(rise - self._predicted(there, move)) < rise / 4:
                break  # f rises as its gradient says, so the other side holds no surprise
        return None

    def _both_ways(self, direction: Array, distance: float) -> Iterator[Array]:
        move = direction * (distance / peak(direction / self.model.size))
        yield move
        yield -move

    def _is_lower(self, x: Array, move: Array, distance: float) -> bool:
        objective, (centre, value, gradient) = self.objective, self.point
        change, tangent = objective.value(x) - value, gradient.dot(move)
        # Within the tolerance f may still be falling, so count only a fall below the tangent.
        if change < (2 * min(tangent, 0) if distance < self.near else 0) - self.noise:
            # Terms of f that cancel make noise of their own, which shows over a sliver of the move.
            jitter = max(abs(objective.value(centre + share * move) - value) for share in SLIVERS)
            return -change > 10 * jitter
        if not change <= self.noise or distance > self.near or objective.differences:
            return False
        # The values tie, but the slope can still show that f falls ever more steeply.
        rounding = 1e4 * objective.epsilon * self.terms * distance
        return bool(objective.gradient(x).dot(move) < -2 * abs(tangent) - rounding)

    def _predicted(self, there: Point, move: Array) -> float:
        return float(self.point.gradient.dot(move) + there.gradient.dot(move)) / 2


def is_at_kink(objective: Objective, point: Point, model: Model) -> bool:
    """Say whether f bends like |x| and not like x², which differences would mistake for noise."""
    if objective.differences is None:
        return False
    move = NEAR * model.size * np.random.default_rng(0).uniform(-1, 1, len(point.x))
    wide, narrow = (
        objective.value(point.x + side) + objective.value(point.x - side) - 2 * point.value
        for side in (move, move / 8)
    )
    # The shorter move cuts the bend 64-fold if smooth, 8-fold at a kink, not at all in noise.
    return max(100 * objective.noise(point.value), 4 * narrow) < wide < 20 * narrow

"""Decide whether a point where a method has slowed or stalled is a minimiser.

Every test compares x with x, or a change in f with a change in f. So none depends on a factor on
either, nor on a constant added to f, until rounding hides the changes.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from nablabook.arrays import Array

from .bowl import bottom_of_bowl
from .extremes import peak, top
from .full_model import full_model
from .line_search import line_search
from .model import LOOSE, TINY, Model, Probe
from .objective import ROUNDINGS, Objective, Point
from .plateaus import is_in_open_valley, is_on_plateau
from .poll import Poll, is_at_kink
from .result import Status
from .sampled_model import sampled_model

MAX_FULL = 500
MAX_SAMPLES = 1000
EARLY = 1000  # how much longer the last move may be, if a Newton step is to follow
GLANCE = 4096
MAX_STRIKES = 8
# A sampled model cannot say how much of the error its step leaves. It is taken to be this or more.
LEFT_BY_SAMPLED_STEP = 0.1
UNDERSTATED = 50  # how far the error of a running difference can exceed its estimate
VANISHED = 1e-150


class Ruling(NamedTuple):
    """The status, or None to carry on, and the point to end at or carry on from."""

    status: Status | None
    point: Point


class Judge:
    """Rules on the points of one run. With `may_move` it also takes the steps that it finds."""

    def __init__(self, objective: Objective, start: Point, tol: float, may_move: bool) -> None:
        self.objective, self.start, self.may_move = objective, start, may_move
        self.tol = max(tol, 10 * objective.epsilon)
        # Iterates that head for zero are measured against where they came from.
        self.least_squared_size = 1e-12 * float(start.x.dot(start.x))
        self.cases, self.strikes = 0, 0.0
        self.promised, self.previous = inf, start

    def is_due(self, old: Array, x: Array, squared_size: float, nit: int) -> bool:
        """Say whether the last move is short enough to be worth the cost of a ruling.

        A run that has taken many iterations is slow, so it has many more such moves to go. Where
        the judge may take a full Newton step, that supplies the last digits.
        """
        squared_size = max(squared_size, self.least_squared_size)
        moves_to_go = min(nit + 1, 2000) / 16  # at the rate that gains seven digits in nit moves
        short = self.tol / moves_to_go
        # One entry, or the first part of a long vector, usually shows that the move is not short.
        if abs(x.item(0) - old.item(0)) > EARLY * short * squared_size**0.5:
            return False
        if (full := self._affords_full_model()) and self.may_move and not self.cases:
            short *= EARLY
        most = short**2 * squared_size
        if len(x) > GLANCE and (first := x[:GLANCE] - old[:GLANCE]).dot(first) > most:
            return False
        if (move := x - old).dot(move) > most:
            return False
        typical = (squared_size / len(x)) ** 0.5
        uneven = not full and peak(move) > 3 * short * typical
        if uneven and (abs(move) > 3 * short * np.maximum(abs(x), typical)).any():
            return False
        if not self.cases:
            return True
        # A ruling came too early, so one huge variable may be hiding the moves of the others.
        each = np.maximum(abs(x), abs(x - self.start.x)) + 1e-12 * typical
        return bool((abs(move) <= LOOSE * each).all())

    def rule(self, point: Point, stuck: bool, last_gain_at: Array) -> Ruling:
        """Rule on `point`. `stuck` says that the method itself cannot leave it.

        `last_gain_at` is the last iterate at which f fell by much.
        """
        objective, undefined = self.objective, self.objective.undefined
        exact = self.may_move and not objective.differences
        if exact and (bottom := bottom_of_bowl(objective, point, self.tol)):
            return Ruling(Status.CONVERGED, bottom)
        steepest = peak(point.gradient)
        if 0 < steepest < VANISHED and steepest < VANISHED * peak(self.start.gradient):
            return Ruling(Status.FLAT, point)
        if not steepest < inf or (model := self._model(point)) is None:
            return Ruling(Status.NON_FINITE, point)
        self.cases += 1

        arrived = self._arrival(point, model)
        if arrived is None:
            onward, at_rounding = self._press_on(point, model, stuck)
            if onward is not None:
                return Ruling(None, onward)
            arrived = point if at_rounding and not is_at_kink(objective, point, model) else None

        if objection := Poll(objective, arrived or point, model, self.tol).objection():
            if objection.lower is None or self.strikes > MAX_STRIKES:
                return Ruling(Status.LINE_SEARCH, point)
            self.promised = inf
            return Ruling(None if self.may_move else Status.SADDLE, objection.lower)
        if arrived is None:
            blocked = objective.undefined > undefined
            return Ruling(Status.NON_FINITE if blocked else Status.LINE_SEARCH, point)
        end = objective, self.start, arrived, model
        level = is_on_plateau(*end) or is_in_open_valley(*end, last_gain_at)
        return Ruling(Status.FLAT if level else Status.CONVERGED, arrived)

    def _affords_full_model(self) -> bool:
        """It must be cheap beside the run so far, unless sampling keeps failing to settle it."""
        size, spent = len(self.start.x), self.objective.njev
        return size <= MAX_FULL and size <= 6 + spent * (0.2 if self.cases < 3 else 4)

    def _model(self, point: Point) -> Model | None:
        probe = Probe(self.objective, self.start, point)
        model = self._fit(probe)
        # A run that began a whisker from a minimiser at zero is too short for f to feel.
        if model and model.flat.any() and probe.largest < LOOSE**2 and not probe.unscaled.all():
            probe.forget_scale()
            if (wider := self._fit(probe)) and wider.flat.sum() < model.flat.sum():
                return wider
        return model

    def _fit(self, probe: Probe) -> Model | None:
        if self._affords_full_model():
            return full_model(probe, self.tol)
        budget = min(max(2, self.objective.njev // 10), 2 * len(self.start.x), MAX_SAMPLES)
        return sampled_model(probe, self.tol, budget)

    def _arrival(self, point: Point, model: Model) -> Point | None:
        """Return the point to end at, if the model puts it within the tolerance and proves true."""
        error = peak(model.step / model.reach)
        if not error <= (max(0.03, self.tol) if self.may_move else self.tol):
            return None
        pull, rounding = peak(point.gradient * model.size), top(self._rounding(model))
        if error <= self.tol and pull <= rounding:
            return point
        after = self.objective.at(point.x + model.step)
        # At a kink the step is short too, but the gradient does not fall as predicted.
        surprise = peak((after.gradient - model.gradient_after) * model.size)
        if not surprise <= pull / 2 + rounding:
            return None
        if model.solve:
            rest = model.solve(after.gradient)
            if self.tol < (error_left := peak(rest / model.reach)) < error / 10:
                after = self.objective.at(after.x + rest)
                rest = model.solve(after.gradient)
                error_left = peak(rest / model.reach)
            to_gain = abs(rest.dot(after.gradient))
        else:
            left = peak(after.gradient * model.size) / (pull + rounding + TINY)
            left = max(left, LEFT_BY_SAMPLED_STEP)
            error_left, to_gain = left * error, left * abs(model.step.dot(after.gradient))
        gained = self.start.value - point.value + self.objective.noise(point.value)
        if error_left <= self.tol and (to_gain <= 1e3 * self.tol**2 * gained or pull <= rounding):
            return after if self.may_move else point
        return None

    def _press_on(self, point: Point, model: Model, stuck: bool) -> tuple[Point | None, bool]:
        """Return a point to carry on from; or None, and whether only rounding is in the way."""
        objective = self.objective
        promised, before = -float(point.gradient.dot(model.step)) / 2, self.promised
        extent = np.maximum(model.reach, abs(point.x - self.start.x))
        crept = (abs(point.x - self.previous.x) <= LOOSE * extent + 1e-12 * extent.max()).all()
        # A variable that is tiny beside the rest may be zero, and then has no size of its own.
        extent[extent < 1e-5 * extent.max()] = 1e-2 * extent.max()
        near = bool((abs(model.step) <= LOOSE * extent).all())
        achieved = self.previous.value - point.value
        self.promised, self.previous = promised, point
        # A method that stalls this near has met rounding, from terms of f that cancel.
        objective.cancelled = model.largest_term if stuck and near else 0.0
        onward, spent = point, stuck
        if self.may_move:
            found = line_search(objective, point, model.step)
            onward, stuck = found.point if found else point, not found or promised > before / 2
            # A strike for creeping with no gain; a tenth for creeping where the model saw the end.
            strike = 1 if achieved < LOOSE * before else 0.1 * near
            self.strikes = self.strikes + strike if crept and strike else 0
            spent = not found or self.strikes > MAX_STRIKES
        pull, rounding = abs(point.gradient * model.size), self._rounding(model)
        if spent and objective.differences:
            rounding *= UNDERSTATED
        placed = (abs(model.step) <= self.tol * model.reach) & (pull <= rounding.max())
        in_gradient = (placed | (pull <= rounding)).all()
        # An exact gradient sees past the rounding of f, so that is an excuse only at the last.
        in_f = promised <= ROUNDINGS * objective.epsilon * abs(point.value)
        if stuck and near and (in_gradient or (in_f and (spent or objective.differences))):
            return None, True
        return (None if spent and self.may_move else onward), False

    def _rounding(self, model: Model) -> Array:
        """Return how much of the gradient, times the size of each variable, may be rounding."""
        rounding = 1e3 * self.objective.epsilon * model.terms
        if (differences := self.objective.differences) is not None:
            rounding += 4 * differences.error * model.size
        return rounding

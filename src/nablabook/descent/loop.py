"""The one loop: read a rule's iterates until they converge, fail or use up the budget."""

from collections.abc import Callable
from math import inf, isfinite

import numpy as np

from nablabook.arrays import Array

from .extremes import peak
from .line_search import MAX_MAGNITUDE
from .objective import Objective
from .result import Status
from .rules import Iterates
from .stopping import Judge

TRANSIENT = 100
REAL_GAIN = 1e-7  # as a share of all that the run has gained


class Run:
    """A run in progress: its latest iterate `x`, the `value` there, and the count `nit`."""

    def __init__(
        self,
        objective: Objective,
        rule: Callable[[Array], Iterates],
        x0: Array,
        visit: Callable[[Array], None] | None,
    ) -> None:
        self.objective, self.rule, self.visit = objective, rule, visit
        self.iterates = rule(x0)
        self.start = objective.at(next(self.iterates))
        self.x, self.value, self.nit = self.start.x, self.start.value, 0
        self.highest, self.last_gain_at = self.value, self.x

    def finish(self, tol: float, maxiter: int, may_move: bool) -> Status:
        """Iterate to the end. Unless `may_move`, every iterate is the rule's own."""
        if not (isfinite(self.value) and peak(self.start.gradient) < inf):
            return Status.NON_FINITE
        judge = Judge(self.objective, self.start, tol, may_move)
        not_before = 0.0
        while self.nit < maxiter:
            old, stuck = self.x, True
            if (x := next(self.iterates, None)) is not None:
                size = float(x.dot(x))
                if status := self._advance(x, self.objective.value(x), size):
                    return status
                if self.nit < not_before or not judge.is_due(old, x, size, self.nit):
                    continue
                stuck = np.array_equal(x, old)
            here = self.objective.measured(self.x)
            self.value = here.value
            status, (x, value, _) = judge.rule(here, stuck, self.last_gain_at)
            if x is not self.x and status in (None, Status.CONVERGED):
                if self.nit == maxiter:
                    return Status.BUDGET
                status = self._advance(x, value, x.dot(x)) or status
            if status:
                return status
            if may_move:
                self.iterates = self.rule(self.x)
                next(self.iterates)
            else:
                not_before = 1.1 * self.nit + 1
        rising = self.nit >= TRANSIENT and self.start.value < self.value == self.highest
        return Status.DIVERGED if rising and not may_move else Status.BUDGET

    def _advance(self, x: Array, value: float, squared_size: float) -> Status | None:
        """Count an iterate, and return a status if the run must end there."""
        was_rising = self.value > self.start.value
        if self.value - value > REAL_GAIN * (self.start.value - value):
            self.last_gain_at = x
        self.x, self.value, self.nit = x, value, self.nit + 1
        if value > self.highest:
            self.highest = value
        if self.visit:
            try:
                self.visit(x)
            except StopIteration:
                return Status.STOPPED
        if value == -inf or squared_size > MAX_MAGNITUDE**2:
            return Status.DIVERGED
        if not isfinite(value):
            return Status.DIVERGED if was_rising and value == inf else Status.NON_FINITE
        return None

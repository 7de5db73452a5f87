"""Measured derivatives, and how far a claim may stray from them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nablabook.arrays import Array

from .tables import Table

# A claim within the error and the slack agrees. One this many times further off is refuted.
ERRORS_TO_REFUTE, SLACKS_TO_REFUTE = 3, 8


@dataclass(frozen=True)
class Witness:
    """An entry of the claim that is wrong, its measured value, and the step that gave that."""

    row: int
    column: int
    claimed: float
    value: float
    error: float
    step: float

    @property
    def gap(self) -> float:
        return abs(self.claimed - self.value)


@dataclass(frozen=True)
class Evidence:
    """A claimed `matrix` beside a table of measured derivatives: of every entry, or along `probes`.

    A probe is one direction for a first derivative, and two for a second. `epsilon` is the
    precision of the claim. `rivals` counts the entries among which this one looked the worst.
    """

    matrix: Array
    table: Table
    x: Array
    epsilon: float
    probes: list[list[Array]] | None = None
    rivals: int = 1

    def predict(self, matrix: Array, power: int = 1) -> Array:
        """Return what the table should hold, were `matrix` the derivative."""
        if self.probes is None:
            return matrix
        return np.array([contract(matrix, [d**power for d in probe]) for probe in self.probes]).T

    @cached_property
    def gap(self) -> Array:
        return np.fmin(abs(self.predict(self.matrix) - self.table.value), np.inf)

    @cached_property
    def finite(self) -> Array:
        """The claim, with zero for each entry that is not finite."""
        finite = np.isfinite(self.matrix)
        return self.matrix if finite.all() else np.where(finite, self.matrix, 0)

    @cached_property
    def top(self) -> float:
        """The size of the largest claimed entry."""
        return float(max(self.finite.max(), -self.finite.min()))

    @cached_property
    def squares(self) -> Array:
        """The square of each claimed entry, as a share of the largest."""
        shares = self.finite / (self.top or 1)
        return np.square(shares, out=shares)

    @cached_property
    def slack(self) -> Array:
        """The rounding error that a correct formula may have."""
        if self.probes is None:
            size = abs(self.finite)
        else:
            size = self.top * np.sqrt(self.predict(self.squares, power=2))
        # Rounding x alone moves a derivative by this much, even one that is zero.
        roots = np.sqrt(self.change)
        moves = roots * self.table.sizes
        drift = max(4 * self.epsilon, 4e-15) * roots * np.hypot.reduce(moves, axis=1, keepdims=True)
        cancellation = max(16 * self.epsilon, 1e-14) * self._largest(size)
        return np.asarray(max(3e-8, 16 * self.epsilon) * size + cancellation + drift)

    @cached_property
    def change(self) -> Array:
        """The size of the next derivative, where it stands clear of noise."""
        table = self.table
        return np.asarray(np.fmax(abs(table.change) - 30 * table.error / abs(table.steps), 0))

    @cached_property
    def error(self) -> Array:
        """The table's errors, widened if it is large, since a few entries exceed theirs by luck."""
        return self.table.error * max(1, math.log10(max(self.table.error.size, self.rivals)))

    def agrees(self) -> bool:
        return bool((self.gap <= self.error + self.slack).all())

    def excess(self) -> Array:
        """Return the gap over the largest that a right claim could show; zero where f is rough."""
        return self.gap_over(ERRORS_TO_REFUTE * self.error + SLACKS_TO_REFUTE * self.slack)

    def gap_over(self, allowed: Array) -> Array:
        return np.where(self.table.trouble, 0, self.gap / allowed)

    def resolution(self) -> Array:
        """Return the smallest mistake in one entry that would show, over the largest entry.

        At a stationary point, the size of the derivative a little way off stands in for it.
        """
        table, steps = self.table, abs(self.table.steps)
        nearby = self.change * np.minimum(np.maximum(0.02, 0.1 * steps), 10 * steps)
        if self.probes is None:
            sizes = np.fmax(abs(table.value) - table.error, nearby)
        else:
            # An entry is no larger than the claim says, or a probe would have shown it.
            sizes = np.fmax(self._largest_terms(self.probes), nearby / np.sqrt(self.x.size))
        return np.asarray((table.error + self.slack) / self._largest(sizes))

    def _largest(self, sizes: Array) -> Array:
        """Return the largest entry, scaled down in columns where x is large."""
        tops = np.fmax.reduce(sizes, axis=0, initial=0)
        if self.probes is not None:
            return np.asarray(tops)
        lengths = np.maximum(abs(self.x), 1)
        return np.asarray(np.minimum(tops.max(), (tops * lengths).max() / lengths))

    def _largest_terms(self, probes: list[list[Array]]) -> Array:
        """Return the most that one claimed entry adds to each probe."""
        if len(probes[0]) == 1:
            columns = self.squares.max(axis=0)
            terms = [np.sqrt(columns) * u for (u,) in probes]
        else:
            terms = [np.sqrt((self.squares * v**2).max(axis=1)) * u for u, v in probes]
        return np.array([self.top * abs(each).max() for each in terms])


def contract(matrix: Array, probe: list[Array]) -> Any:
    """Apply a Jacobian to one direction, or a Hessian to two."""
    product = matrix @ probe[-1]
    return product if len(probe) == 1 else probe[0][None] @ product

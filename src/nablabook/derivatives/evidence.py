"""Measured derivatives, and how far a claim may stray from them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .choice import Trouble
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
    """A table of measured derivatives: of every entry, or along `probes`.

    A probe is one direction for a first derivative, and two for a second. `epsilon` is the
    precision of the claim. `rivals` counts the entries among which this one looked the worst.
    """

    table: Table
    x: Array
    epsilon: float
    probes: list[list[Array]] | None = None
    rivals: int = 1

    def predict(self, matrix: Array, power: int = 1) -> Array:
        """Return what the table should hold, were `matrix` the derivative."""
        if self.probes is None:
            return matrix
        columns = [contract(matrix, [d**power for d in probe]) for probe in self.probes]
        return np.stack(columns, axis=1)

    def gap(self, matrix: Array) -> Array:
        gap = abs(self.predict(matrix) - self.table.value)
        return np.where(np.isnan(gap), np.inf, gap)

    def slack(self, matrix: Array) -> Array:
        """Allow for the rounding error of a correct formula."""
        size = np.where(np.isfinite(matrix), abs(matrix), 0)
        if self.probes is not None:
            top = size.max() or 1.0
            size = top * np.sqrt(self.predict((size / top) ** 2, power=2))
        # Rounding x alone moves a derivative by this much, even one that is zero.
        roots = np.sqrt(self.change())
        moves = roots * self.table.sizes
        drift = max(4 * self.epsilon, 4e-15) * roots * np.hypot.reduce(moves, axis=1, keepdims=True)
        cancellation = max(16 * self.epsilon, 1e-14) * self.largest(size)
        return np.asarray(max(3e-8, 16 * self.epsilon) * size + cancellation + drift)

    def change(self) -> Array:
        """Return the size of the next derivative, where it stands clear of noise."""
        table = self.table
        return np.asarray(np.fmax(abs(table.change) - 30 * table.error / abs(table.steps), 0))

    def largest(self, sizes: Array) -> Array:
        """Return the largest entry, scaled down in columns where x is large."""
        tops = np.fmax.reduce(sizes, axis=0, initial=0)
        if self.probes is not None:
            return np.asarray(tops)
        lengths = np.maximum(abs(self.x), 1)
        return np.asarray(np.minimum(tops.max(), (tops * lengths).max() / lengths))

    def error(self) -> Array:
        """Widen the errors of a large table, where a few entries exceed theirs by chance."""
        return self.table.error * max(1, math.log10(max(self.table.error.size, self.rivals)))

    def agrees(self, matrix: Array) -> NDArray[np.bool_]:
        return self.gap(matrix) <= self.error() + self.slack(matrix)

    def excess(self, matrix: Array) -> Array:
        """Return the gap over the largest that a right claim could show; zero where f is rough."""
        allowed = ERRORS_TO_REFUTE * self.error() + SLACKS_TO_REFUTE * self.slack(matrix)
        return np.where(self.table.trouble == Trouble.NONE, self.gap(matrix) / allowed, 0)

    def resolution(self, matrix: Array) -> Array:
        """Return the smallest mistake in one entry that would show, over the largest entry.

        At a stationary point, the size of the derivative a little way off stands in for it.
        """
        table = self.table
        reach = np.clip(0.02, 0.1 * abs(table.steps), 10 * abs(table.steps))
        if self.probes is None:
            sizes = np.fmax(abs(table.value) - table.error, self.change() * reach)
        else:
            # An entry is no larger than the claim says, or a probe would have shown it.
            largest = np.array([_largest_term(matrix, probe) for probe in self.probes])
            sizes = np.fmax(largest, self.change() * reach / np.sqrt(self.x.size))
        return np.asarray((table.error + self.slack(matrix)) / self.largest(sizes))


def contract(matrix: Array, probe: list[Array]) -> Any:
    """Apply a Jacobian to one direction, or a Hessian to two."""
    product = matrix @ probe[-1]
    return product if len(probe) == 1 else probe[0][None] @ product


def _largest_term(matrix: Array, probe: list[Array]) -> float:
    rows = abs(matrix * probe[-1]).max(axis=1)
    return float((rows if len(probe) == 1 else rows * abs(probe[0])).max())

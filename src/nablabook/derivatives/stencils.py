"""The textbook differences at one fixed step, for studying how their errors behave.

To get a derivative, call `gradient` or `hessian`, which choose the step.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, positive_scalar

from .tables import require_room


def forward_difference(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a gradient or Jacobian by (f(x + h eᵢ) − f(x)) / h, whose error is O(h).

    Rounding takes over below about h = 1e-8, for a function of unit scale.

    Examples
    --------
    >>> forward_difference(lambda x: x @ x, [1, 2], 0.5)
    array([2.5, 4.5])
    """
    grid = _Grid(f, x, h)
    here = grid.at()
    return grid.first(lambda i: (grid.at((i, 1)) - here) / grid.h)


def central_difference(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a gradient or Jacobian by (f(x + h eᵢ) − f(x − h eᵢ)) / 2h, whose error is O(h²).

    Rounding takes over below about h = 1e-5, for a function of unit scale.

    Examples
    --------
    >>> central_difference(lambda x: x @ x, [1, 2], 0.5)
    array([2., 4.])
    """
    grid = _Grid(f, x, h)
    return grid.first(lambda i: (grid.at((i, 1)) - grid.at((i, -1))) / (2 * grid.h))


def forward_hessian(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a Hessian by (f₊₊ − f₊₀ − f₀₊ + f₀₀) / h², whose error is O(h).

    This is a forward difference of forward differences. It is exact only on quadratics.

    Examples
    --------
    >>> forward_hessian(lambda x: x[0] ** 3, [1], 0.5)
    array([[9.]])
    """
    require_room("Hessian", np.size(x), np.size(x))
    grid = _Grid(f, x, h)
    here, ahead = grid.at(), [grid.at((i, 1)) for i in range(grid.x.size)]
    return grid.second(
        lambda i, j: (grid.at((i, 1), (j, 1)) - ahead[i] - (ahead[j] - here)) / grid.h / grid.h
    )


def central_hessian(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a Hessian by (f₊₊ − f₊₋ − f₋₊ + f₋₋) / 4h², whose error is O(h²).

    This is a central difference of central differences. Rounding takes over below about h = 1e-4.

    Examples
    --------
    >>> central_hessian(lambda x: x[0] ** 3, [1], 0.5)
    array([[6.]])
    """
    require_room("Hessian", np.size(x), np.size(x))
    grid = _Grid(f, x, h)

    def across(i: int, side: int, j: int) -> Array:
        return (grid.at((i, side), (j, 1)) - grid.at((i, side), (j, -1))) / (2 * grid.h)

    return grid.second(lambda i, j: (across(i, 1, j) - across(i, -1, j)) / (2 * grid.h))


class _Grid:
    """The values of f whole steps away from x, and the tables of their differences."""

    def __init__(self, f: Callable[[Array], Any], x: Any, h: float) -> None:
        self.f, self.x, self.h = f, float_array(x, "x"), positive_scalar(h, "h")
        if self.x.size == 0:
            raise ValueError("x must have at least one entry, but it is empty")

    def at(self, *moves: tuple[int, int]) -> Array:
        """Return f after each move, which is an entry's flat index and a number of steps."""
        point = self.x.flatten()
        for entry, steps in moves:
            point[entry] += steps * self.h
        return float_array(self.f(point.reshape(self.x.shape)), "f(x)", allow="anything").copy()

    def first(self, difference: Callable[[int], Array]) -> Array:
        table = np.stack([difference(i) for i in range(self.x.size)], axis=-1)
        return table.reshape(table.shape[:-1] + self.x.shape)

    def second(self, difference: Callable[[int, int], Array]) -> Array:
        n, corner = self.x.size, difference(0, 0)
        table = np.empty((*corner.shape, n, n))
        table[..., 0, 0] = corner
        for i in range(1, n):
            for j in range(i + 1):
                table[..., i, j] = table[..., j, i] = difference(i, j)
        return table.reshape(corner.shape + 2 * self.x.shape)

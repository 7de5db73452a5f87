"""Problems on which swapping a minimum and a maximum changes the answer.

The tilted double well, x⁴ − 8x² + x with x ≥ 0:

>>> round(BEST_X, 7), round(well(BEST_X), 7)
(1.9679854, -14.0158771)
>>> dual = well_dual()
>>> max((round(dual(price / 4), 9), price / 4) for price in range(17))
(-16.0, 1.0)
>>> round(well(BEST_X) - dual(1), 6), well(-2) + 2, well(2) - 2
(1.984123, -16, -16)
"""

from typing import Any

import numpy as np

from nablabook.duality import DualFunction

#: The least point of `well` on x ≥ 0: the largest root of its derivative.
BEST_X = float(np.roots([4, 0, -16, 1]).real.max())


def well(x: Any) -> Any:
    """Return x⁴ − 8x² + x, whose deeper well is on the left.

    Examples
    --------
    >>> well(-2), well(2)
    (-18, -14)
    """
    return x**4 - 8 * x**2 + x


def well_dual() -> DualFunction:
    """Return the dual function for x ≥ 0, on an interval that holds its minimisers for λ ≤ 60.

    Examples
    --------
    >>> round(well_dual().minimiser(0), 4)
    -2.0305
    """
    return DualFunction(well, lambda x: -x, interval=(-3, 3))


def minimax_values() -> tuple[float, float]:
    """Return max_y min_x and min_x max_y of (x − y)² on the unit square.

    Examples
    --------
    >>> minimax_values()
    (0.0, 0.25)
    """
    grid = np.linspace(0, 1, 101)  # holds the optimum, 1/2
    payoff = np.subtract.outer(grid, grid) ** 2
    return float(payoff.min(axis=0).max()), float(payoff.max(axis=1).min())


def no_slater_lagrangian(x1: float, x2: float, price: float) -> float:
    """Return the Lagrangian of minimising exp(−x₁) subject to x₁²/x₂ ≤ 0, for x₂ > 0.

    Examples
    --------
    >>> f"{no_slater_lagrangian(30, 30**8, price=1):.1e}", no_slater_lagrangian(0, 1, price=1)
    ('1.4e-09', 1.0)
    """
    return float(np.exp(-x1) + price * x1**2 / x2)

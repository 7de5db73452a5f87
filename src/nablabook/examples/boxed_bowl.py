"""Example 7.6 of the book: a convex quadratic on a square.

>>> BOWL.solve()
Solution(status='optimal', fun=-4.5, x=[-1, -0.5], multipliers=[0, 2.5, 0, 0])
>>> BOWL.solve().gap < 1e-12, round(BOWL.dual().solve().fun, 9)
(True, 4.5)
>>> np.linalg.eigvalsh(BOWL.Q).round(6)
array([1.585786, 4.414214])
>>> free = QuadraticProgram(BOWL.Q, BOWL.c).solve().fun
>>> round(free, 6), round(BOWL.solve().fun - free, 6)
(-6.285714, 1.785714)
"""

import numpy as np

from nablabook.arrays import Array
from nablabook.duality import QuadraticProgram

BOWL = QuadraticProgram(
    Q=[[2, 1], [1, 4]], c=[5, 3], A=[[1, 0], [-1, 0], [0, 1], [0, -1]], b=[1, 1, 1, 1]
)


def dual_formula_errors(count: int, largest: float) -> Array:
    """Compare the dual's closed form with the Lagrangian at its minimiser, at random multipliers.

    Examples
    --------
    >>> bool(dual_formula_errors(20_000, largest=4).max() < 1e-12)
    True
    """
    Q, c, A, b, dual = BOWL.Q, BOWL.c, BOWL.A, BOWL.b, BOWL.dual()
    prices = np.random.default_rng(0).uniform(0, largest, (count, len(b)))
    x = -np.linalg.solve(Q, (c + prices @ A).T).T
    lagrangian = np.vecdot(x, x @ Q / 2 + c) + np.vecdot(prices, x @ A.T - b)
    closed_form = -np.vecdot(prices, prices @ dual.Q / 2 + dual.c) - dual.constant
    errors: Array = abs(lagrangian - closed_form)
    return errors

"""Sums of squared residuals that show what Gauss–Newton leaves out of the Hessian.

Examples
--------
The residuals of `SEPARABLE` are sin x₁, x₂² − 1 and exp x₃ − 2. Far from their root the exact
Hessian is indefinite, though the Gauss–Newton matrix is positive definite:

>>> exact, kept = SEPARABLE.hessian(FAR), SEPARABLE.gauss_newton(FAR)
>>> for matrix in (exact, kept, exact - kept):
...     print(np.diag(matrix).round(4))
[ 1.8587 -0.7208 -0.8955]
[1.9294 2.1861 0.8755]
[-0.0706 -2.9069 -1.771 ]

At the root they are equal:

>>> np.allclose(SEPARABLE.hessian(ROOT), SEPARABLE.gauss_newton(ROOT), rtol=0, atol=1e-12)
True

The residuals of `POOR_FIT` are x + 1 and −2x² + x − 1, which are not small at the minimiser 0.
The residual of `ARCTAN` is arctan x.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nablabook.arrays import Array
from nablabook.identities import catalogue


@dataclass(frozen=True)
class SumOfSquares:
    """The function ‖r(x)‖², given by the residuals, their Jacobian and their stacked Hessians.

    Examples
    --------
    >>> POOR_FIT([0])
    2.0
    """

    r: Callable[[Array], Array]
    J_r: Callable[[Array], Array]
    hess_r: Callable[[Array], Array]

    def __call__(self, x: Array) -> float:
        return float(np.sum(self.r(x) ** 2))

    def hessian(self, x: Array) -> Array:
        """Return the exact Hessian.

        Examples
        --------
        >>> POOR_FIT.hessian([0])
        array([[12.]])
        """
        exact: Array = catalogue["D20"].derivative(x=x, r=self.r, J_r=self.J_r, hess_r=self.hess_r)
        return exact

    def gauss_newton(self, x: Array) -> Array:
        """Return 2JᵀJ, which can be far from the Hessian where large residuals bend.

        Examples
        --------
        >>> POOR_FIT.gauss_newton([0])
        array([[4.]])
        """
        J = self.J_r(x)
        matrix: Array = 2 * J.T @ J
        return matrix

    def step(self, x: Array) -> Array:
        """Return the point that a full Gauss–Newton step reaches. It may be a worse one.

        Examples
        --------
        >>> POOR_FIT.step([0.001]).round(3)
        array([-0.002])
        >>> print(f"{ARCTAN([2]):.3f} {ARCTAN(ARCTAN.step([2])):.3f}")
        1.226 1.677
        """
        return x - np.linalg.lstsq(self.J_r(x), self.r(x))[0]


SEPARABLE = SumOfSquares(
    r=lambda x: np.array([np.sin(x[0]), x[1] ** 2 - 1, np.exp(x[2]) - 2]),
    J_r=lambda x: np.diag([np.cos(x[0]), 2 * x[1], np.exp(x[2])]),
    hess_r=lambda x: np.array([np.diag(row) for row in np.diag([-np.sin(x[0]), 2, np.exp(x[2])])]),
)
FAR = np.array([0.189053, -0.522748, -0.413064])
ROOT = np.array([0, 1, np.log(2)])
FAR.flags.writeable = ROOT.flags.writeable = False

POOR_FIT = SumOfSquares(
    r=lambda x: np.array([x[0] + 1, -2 * x[0] ** 2 + x[0] - 1]),
    J_r=lambda x: np.array([[1.0], [1 - 4 * x[0]]]),
    hess_r=lambda x: np.array([[[0.0]], [[-4.0]]]),
)

ARCTAN = SumOfSquares(
    r=np.arctan,
    J_r=lambda x: np.array([[1 / (1 + x[0] ** 2)]]),
    hess_r=lambda x: np.array([[[-2 * x[0] / (1 + x[0] ** 2) ** 2]]]),
)

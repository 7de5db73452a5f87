"""The errors of finite differences at a fixed step, on functions whose derivatives are known."""

import numpy as np

from nablabook.arrays import Array
from nablabook.derivatives import stencils
from nablabook.examples.residuals import ROOT, SEPARABLE

STEPS = np.logspace(-15, -1, 71)
STEPS.flags.writeable = False


def exponential_errors() -> tuple[Array, Array]:
    """Return the relative errors of forward and central differences of exp at 1, over `STEPS`.

    Examples
    --------
    >>> forward, central = exponential_errors()
    >>> print(f"{forward[-1]:.4f} {central[-1]:.4f}")
    0.0517 0.0017
    """
    forward, central = (
        np.array([abs(difference(np.exp, 1, h) / np.e - 1) for h in STEPS])
        for difference in (stencils.forward_difference, stencils.central_difference)
    )
    return forward, central


def error_bounds() -> tuple[Array, Array]:
    """Bound those errors by Taylor's remainder plus rounding, on any machine.

    Rounding 1 + h costs half an ε, and a good `exp` at most two more.

    Examples
    --------
    >>> [bool(np.all(e <= b)) for e, b in zip(exponential_errors(), error_bounds())]
    [True, True]
    """
    rounding, growth = 2.5 * np.finfo(float).eps / STEPS, np.exp(STEPS)
    return growth * STEPS / 2 + 2 * rounding, growth * STEPS**2 / 6 + rounding


def hessian_errors(h: float) -> tuple[float, float]:
    """Return the errors of the forward and central Hessians of `SEPARABLE` at `ROOT`, in norm.

    Examples
    --------
    >>> for h in (1e-2, 1e-3, 1e-4):
    ...     print("{:.1e} {:.1e}".format(*hessian_errors(h)))
    3.4e-01 2.0e-03
    3.4e-02 2.0e-05
    3.4e-03 2.0e-07
    """
    exact = SEPARABLE.hessian(ROOT)
    forward, central = (
        float(np.linalg.norm(stencil(SEPARABLE, ROOT, h) - exact))
        for stencil in (stencils.forward_hessian, stencils.central_hessian)
    )
    return forward, central

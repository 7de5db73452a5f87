"""Methods that solve with a matrix of curvatures: Newton's and Gauss–Newton."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nablabook.arrays import Array

from .guards import function, guarded
from .line_search import first_step, line_search
from .objective import Objective
from .rules import Iterates

LEAST_CURVATURE = 1e-14


def newton(objective: Objective, hess: Callable[[Array], Array], x: Array) -> Iterates:
    """Search along the Newton step, with every curvature made positive so that it leads downhill.

    Each iteration costs about n³ operations and n² numbers. It converges quadratically only near
    a minimiser where the Hessian is positive definite.

    Examples
    --------
    >>> from itertools import islice
    >>> objective = Objective(lambda x: np.sum(np.exp(x) - 2 * x), lambda x: np.exp(x) - 2)
    >>> path = newton(objective, lambda x: np.diag(np.exp(x)), np.ones(1))
    >>> [round(x.item(), 6) for x in islice(path, 4)]
    [1.0, 0.735759, 0.694042, 0.693148]
    """
    here = objective.at(x)
    while True:
        yield here.x
        g = here.gradient
        found = line_search(objective, here, downhill_newton_step(hess(here.x), g))
        if not found:  # the Hessian is no guide here
            found = line_search(objective, here, -g, first_step(here, g))
        if not found:
            return
        here = found.point


def downhill_newton_step(H: Array, g: Array) -> Array:
    """Return −H⁻¹g, after replacing each eigenvalue of H by its size if any is not positive.

    The step is zero if H is zero or not finite.

    Examples
    --------
    >>> downhill_newton_step(np.diag([4.0, -1.0]), np.array([4.0, 3.0]))
    array([-1., -3.])
    """
    from scipy.linalg.lapack import dposv  # slow to import, and no other method needs it

    cholesky, step, failed = dposv(H, -g, lower=True)
    if not failed and (cholesky.diagonal() ** 2 > LEAST_CURVATURE * H.diagonal()).all():
        return np.asarray(step)
    if not 0 < abs(H).max() < np.inf:
        return np.zeros_like(g)
    unit = unit_diagonal(H)
    curvatures, axes = np.linalg.eigh(H * unit * unit[:, None])
    curvatures = np.maximum(abs(curvatures), LEAST_CURVATURE**0.5)
    return np.asarray(-unit * (axes @ (g * unit @ axes / curvatures)))


def unit_diagonal(H: Array) -> Array:
    """Return units for the variables in which no entry of H exceeds 1 in size.

    If H is positive definite they make its diagonal 1, whatever the units were before.
    """
    root = np.sqrt(abs(H.diagonal()))
    if not root.all():
        root[root == 0] = np.sqrt(abs(H).max()) or 1
    excess = (abs(H) / root / root[:, None]).max(axis=1)
    unit: Array = 1 / (root * np.sqrt(np.maximum(excess, 1)))
    return unit


@guarded(residual=function, jacobian=function)
def gauss_newton(
    residual: Callable[[Array], Array], jacobian: Callable[[Array], Array], x: Array
) -> Iterates:
    """Minimise ‖r(x)‖² by searching along the solution of the linearised least-squares problem.

    It needs no second derivatives. It converges quadratically only if the residual vanishes at
    the minimiser, and it can stall where the Jacobian loses rank.

    Parameters
    ----------
    residual, jacobian : callable
        The vector r(x), and its Jacobian with one row for each residual.
    x : ndarray
        The start, a vector.

    Examples
    --------
    >>> from itertools import islice
    >>> path = gauss_newton(lambda x: x**2 - 2, lambda x: np.diag(2 * x), np.ones(1))
    >>> [round(x.item(), 6) for x in islice(path, 4)]
    [1.0, 1.5, 1.416667, 1.414216]
    """
    r = J = x

    def value_and_gradient(x: Array) -> tuple[Array, Array]:
        nonlocal r, J
        r, J = residual(x), jacobian(x)
        return np.dot(r, r), 2 * np.dot(r, J)

    objective = Objective(value_and_gradient, jac=True)
    while True:
        here = objective.at(x)  # brings r and J to x, unless they are there already
        yield x
        direction: Any = np.linalg.lstsq(J, np.negative(r))[0]
        if not (found := line_search(objective, here, direction)):
            return
        x = found.point.x

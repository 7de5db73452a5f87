"""Natural gradient descent: steepest descent as measured between distributions."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

from nablabook.arrays import Array, float_array
from nablabook.descent.guards import guarded
from nablabook.descent.quadratic import MAX_VARIABLES
from nablabook.descent.rules import Gradient, Iterates, Schedule, schedule


def _parameters(value: object, name: str) -> Array:
    point = float_array(value, name, shape=(None,))
    if not 1 <= point.size <= MAX_VARIABLES:
        raise ValueError(
            f"{name} must have from 1 to {MAX_VARIABLES:,} entries, since the Fisher matrix is "
            f"dense, but it has {point.size:,}"
        )
    return point.copy()


@guarded(x=_parameters)
def natural_gradient(
    grad: Gradient, fisher: Callable[[Array], Array], x: Array, step: Schedule
) -> Iterates:
    """Step against the gradient, preconditioned by the Fisher information.

    A long step can leave the set of valid parameters. A model with redundant parameters has a
    singular Fisher matrix, which is refused: add a small multiple of the identity to it.

    Parameters
    ----------
    grad : callable
        The gradient of the mean negative log-likelihood.
    fisher : callable
        The Fisher information of one observation, a positive definite matrix. Only its symmetric
        part counts.
    x : array_like
        The start: a vector of at most 5,000 parameters.
    step : float, sequence or callable
        A constant, a list or a function of k. Values up to 1 are usual.

    Examples
    --------
    One full step fits the probability of a coin that came up heads 70% of the time.

    >>> from nablabook.descent.runs import trace
    >>> def grad(p):
    ...     return -0.7 / p + 0.3 / (1 - p)
    >>> def fisher(p):
    ...     return np.diag(1 / (p * (1 - p)))
    >>> trace(natural_gradient(grad, fisher, [0.01], step=1), 1).round(6)
    array([[0.01],
           [0.7 ]])
    """
    for gamma in schedule(step):
        yield x
        x = x - gamma * _solve_positive_definite(fisher(x), grad(x))


def _solve_positive_definite(fisher: object, gradient: Array) -> Array:
    matrix = float_array(fisher, "fisher(x)", shape=(gradient.size, gradient.size))
    doubled = matrix + matrix.T
    least_pivots = 1e-12 * doubled.diagonal()
    factor, half, failed = dposv(doubled.T, gradient, lower=1, overwrite_a=1)
    # Rounding can leave a singular matrix a tiny positive pivot, which LAPACK accepts.
    if failed or np.count_nonzero(np.square(factor.diagonal()) <= least_pivots):
        raise ValueError(
            "fisher(x) must be positive definite, but it is singular or indefinite: x may have "
            "left the valid parameters, or some parameters may be redundant"
        )
    solution: Array = half + half
    return solution

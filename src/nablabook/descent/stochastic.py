"""Gradients estimated from a random batch of a sum's terms, and the size of their noise."""

from collections.abc import Callable
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nablabook.arrays import Array, float_array, whole_number
from nablabook.descent.guards import guarded
from nablabook.descent.rules import Gradient, Iterates, Schedule, gradient_descent

type BatchGradient = Callable[[Array, NDArray[np.int64]], Array]
type Seed = int | np.random.Generator


@guarded()
def minibatch_gradient(
    batch_grad: BatchGradient, terms: int, batch_size: int, rng: Seed, replace: bool = False
) -> Gradient:
    """Return an unbiased estimate of the gradient of a sum, as a function that any rule can use.

    Each call draws a new batch, so it must not be given to a line search or a convergence test.

    Parameters
    ----------
    batch_grad : callable
        ``batch_grad(x, batch)`` is the sum, not the mean, of the gradients of the terms whose
        indices are in `batch`.
    terms : int
        The number of terms in the whole sum.
    batch_size : int
        The number of terms in a batch.
    rng : int or numpy.random.Generator
        The source of the batches.
    replace : bool
        Whether a batch may hold a term more than once.

    Examples
    --------
    Four equal terms x²/2 have the gradient 4x, whichever two are drawn.

    >>> estimate = minibatch_gradient(lambda x, batch: len(batch) * x, 4, batch_size=2, rng=0)
    >>> estimate(np.array([1.0, 3.0]))
    array([ 4., 12.])
    """
    terms, batch_size = _sizes(terms, batch_size, replace)
    generator = _generator(rng)

    def estimate(x: Array) -> Array:
        x = float_array(x, "x", allow="anything")
        batch = generator.choice(terms, batch_size, replace=replace)
        return terms / batch_size * batch_grad(x, batch)

    return estimate


@guarded()
def stochastic_descent(
    batch_grad: BatchGradient, x: Array, step: Schedule, terms: int, batch_size: int, rng: Seed
) -> Iterates:
    """Descend along `minibatch_gradient`, whose arguments these are.

    With a constant step it ends up wandering around the minimiser. To converge it needs steps
    whose sum is infinite and whose squares have a finite sum.

    Examples
    --------
    The steps 1/(4(k + 1)) make x the mean of the numbers drawn so far.

    >>> from nablabook.descent.runs import trace
    >>> y = np.array([1.0, 2.0, 3.0, 6.0])
    >>> rule = stochastic_descent(
    ...     lambda x, batch: np.sum(x - y[batch]), 0, lambda k: 1 / (4 * k + 4), 4, 2, rng=0
    ... )
    >>> print(trace(rule, 2000)[-1].round(1))
    3.0
    """
    return gradient_descent(minibatch_gradient(batch_grad, terms, batch_size, rng), x, step)


def minibatch_noise(gradients: ArrayLike, batch_size: int, replace: bool = False) -> float:
    """Return the exact root mean square error of `minibatch_gradient` at one point.

    It holds for batches drawn uniformly and afresh, and not for a fixed order of the data.

    Parameters
    ----------
    gradients : array_like
        The gradient of each term at that point, along the first axis.
    batch_size : int
        The number of terms in a batch.
    replace : bool
        Whether a batch may hold a term more than once.

    Examples
    --------
    The gradients 1 and 3 add to 4. One of them, doubled, is out by 2 either way.

    >>> minibatch_noise([1, 3], batch_size=1), minibatch_noise([1, 3], batch_size=2)
    (2.0, 0.0)
    """
    rows = float_array(gradients, "gradients")
    if not rows.ndim or not rows.size:
        raise ValueError(f"gradients must have a row for each term, but it has shape {rows.shape}")
    terms, batch_size = _sizes(len(rows), batch_size, replace)
    correction = 1 if replace else (terms - batch_size) / max(terms - 1, 1)
    return terms * sqrt(_variance(rows) / batch_size * correction)


def _variance(rows: Array) -> float:
    """Return the mean squared distance of the rows from their mean."""
    mean = np.einsum("i...->...", rows) / len(rows)
    square = float(np.vdot(rows, rows)) / len(rows)
    variance = square - float(np.vdot(mean, mean))
    if variance > square / 100:
        return variance
    # That difference has cancelled, so it is worth a copy of the rows to centre them.
    deviations = rows - mean
    return float(np.vdot(deviations, deviations)) / len(rows)


def _sizes(terms: int, batch_size: int, replace: bool) -> tuple[int, int]:
    terms = whole_number(terms, "terms", minimum=1)
    batch_size = whole_number(batch_size, "batch_size", minimum=1)
    if batch_size > terms and not replace:
        raise ValueError(f"batch_size must be at most the {terms} terms, but it is {batch_size}")
    return terms, batch_size


def _generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed or a NumPy Generator, but it is {rng!r}") from error

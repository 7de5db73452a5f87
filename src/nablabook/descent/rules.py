"""Update rules that follow the gradient with a step that the caller sets.

A rule is a generator. It yields the start and then one new array for each iteration, and never
changes an array that it has yielded. It does not test for convergence: that is left to whoever
reads it, such as `minimize`. It ends only if it cannot move.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nablabook.arrays import Array, float_array

type Function = Callable[[Array], float]
type Gradient = Callable[[Array], Array]
type Iterates = Iterator[Array]
type Schedule = float | Sequence[float] | Array | Callable[[int], float]


def schedule(values: Schedule, name: str = "step") -> Iterator[float]:
    """Yield the value for k = 0, 1, 2, ... without end.

    Parameters
    ----------
    values : float, sequence or callable
        A constant, a list whose last entry is kept once it runs out, or a function of k.
    name : str
        What the caller calls `values`, for error messages.

    Examples
    --------
    >>> from itertools import islice
    >>> list(islice(schedule([0.1, 0.01]), 3)), list(islice(schedule(lambda k: 1 / (k + 1)), 2))
    ([0.1, 0.01, 0.01], [1.0, 0.5])
    """
    if callable(values):
        return map(values, itertools.count())
    listed = float_array(values, name).ravel().tolist()
    if not listed:
        raise ValueError(f"{name} is empty; give at least one value")
    return itertools.chain(listed, itertools.repeat(listed[-1]))


def gradient_descent(grad: Gradient, x: Array, step: Schedule) -> Iterates:
    """Step against the gradient.

    On a quadratic with largest curvature L, a constant step diverges if it is above 2/L.

    Parameters
    ----------
    grad : callable
        The gradient, with the shape of `x`.
    x : ndarray
        The start.
    step : float, sequence or callable
        The step size, as for `schedule`.

    Examples
    --------
    >>> from itertools import islice
    >>> list(islice(gradient_descent(lambda x: x, 1.0, step=0.5), 4))
    [1.0, 0.5, 0.25, 0.125]
    """
    for gamma in schedule(step):
        yield x
        x = x - gamma * grad(x)


def adaptive(
    f: Function, grad: Gradient, x: Array, step: float, grow: float = 1.2, shrink: float = 0.5
) -> Iterates:
    """Undo a step that fails to lower f and shrink it; keep one that does and grow it.

    Only kept steps are yielded, so f falls at every iterate. That alone does not prove that they
    reach a stationary point. The rule ends when the step is too short to change `x`, or
    has overflowed.

    Parameters
    ----------
    f, grad : callable
        The function and its gradient.
    x : ndarray
        The start.
    step : float
        The first step size to try.
    grow, shrink : float
        The factors on the step after a success and after a failure.

    Examples
    --------
    >>> from itertools import islice
    >>> list(islice(adaptive(lambda x: x * x / 2, lambda x: x, 1.0, step=3.0, grow=1.5), 3))
    [1.0, -0.5, 0.0625]
    """
    yield x
    value, g = f(x), grad(x)
    while 0 < step < np.inf and np.count_nonzero((trial := x - step * g) != x):
        if (new_value := f(trial)) < value:
            x, value, step = trial, new_value, step * grow
            yield x
            g = grad(x)
        else:
            step *= shrink


def momentum(grad: Gradient, x: Array, step: Schedule, momentum: float) -> Iterates:
    """Add a share of the last move to each gradient step: the heavy-ball method.

    Tuned for a quadratic it needs about the square root of plain descent's iterations. On other
    convex functions the same tuning can cycle for ever.

    Parameters
    ----------
    grad : callable
        The gradient, with the shape of `x`.
    x : ndarray
        The start, where the last move is zero.
    step : float, sequence or callable
        The step size, as for `schedule`. A change of step does not rescale the last move.
    momentum : float
        The share of the last move that is kept. Convergence needs it below 1.

    Examples
    --------
    >>> from itertools import islice
    >>> [round(x, 6) for x in islice(momentum(lambda x: x, 1.0, [0.1, 0.01], 0.9), 3)]
    [1.0, 0.9, 0.801]
    """
    move = 0 * x
    for gamma in schedule(step):
        yield x
        move = momentum * move - gamma * grad(x)
        x = x + move


def growing_momentum(k: int) -> float:
    """Return k/(k + 3), Nesterov's momentum for when the condition number is unknown."""
    return k / (k + 3)


def nesterov(
    grad: Gradient, x: Array, step: Schedule, momentum: Schedule = growing_momentum
) -> Iterates:
    """Take the gradient step from where momentum is about to carry x.

    Its guarantees need a convex f and a step of at most 1/L. It does not lower f at every step.

    Parameters
    ----------
    grad : callable
        The gradient, with the shape of `x`.
    x : ndarray
        The start.
    step : float, sequence or callable
        The step size, as for `schedule`.
    momentum : float, sequence or callable
        The share of the move from iterate k to iterate k + 1 that is added to look ahead. The
        default suits any smooth convex f; (√κ − 1)/(√κ + 1) suits a known condition number κ.

    Examples
    --------
    >>> from itertools import islice
    >>> list(islice(nesterov(lambda x: x, 1.0, step=0.5, momentum=0.5), 4))
    [1.0, 0.5, 0.125, -0.03125]
    """
    ahead = x
    for gamma, alpha in zip(schedule(step), schedule(momentum, "momentum"), strict=True):
        yield x
        x, previous = ahead - gamma * grad(ahead), x
        ahead = x + alpha * (x - previous)

"""Projected and proximal gradient descent, with the common projections and proximal maps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array
from nablabook.descent.guards import guarded, non_negative
from nablabook.descent.rules import Gradient, Iterates, Schedule, schedule

type Projection = Callable[[Array], Array]
type Prox = Callable[[Array, float], Array]


@guarded()
def proximal_gradient(grad: Gradient, prox: Prox, x: Array, step: Schedule) -> Iterates:
    """Minimise f + r by a gradient step on the smooth f, then a proximal step on r.

    Its guarantees need f and r convex and a step of at most 1/L, where L bounds the curvature of f.

    Parameters
    ----------
    grad : callable
        The gradient of f.
    prox : callable
        ``prox(v, step)`` is the z that minimises step·r(z) + ‖z − v‖²/2.
    x : array_like
        The start.
    step : float, sequence or callable
        A constant, a list or a function of k.

    Examples
    --------
    >>> from nablabook.descent.runs import trace
    >>> trace(proximal_gradient(lambda x: x - [3, 0.5], soft_threshold, [1, 1], step=1), 1)
    array([[1., 1.],
           [2., 0.]])
    """
    for gamma in schedule(step):
        yield x
        x = prox(x - gamma * grad(x), gamma).copy()


@guarded()
def accelerated_proximal_gradient(grad: Gradient, prox: Prox, x: Array, step: Schedule) -> Iterates:
    """Run `proximal_gradient` from where momentum is about to carry x: a form of FISTA.

    Its guarantee is for a constant step of at most 1/L. The objective does not fall at every step,
    and `grad` is also called at points where r is infinite.

    Examples
    --------
    >>> from nablabook.descent.runs import trace
    >>> trace(accelerated_proximal_gradient(lambda x: x - 9, soft_threshold, 0, step=0.5), 3)
    array([0.  , 4.  , 6.  , 7.25])
    """
    ahead = x
    for k, gamma in enumerate(schedule(step)):
        yield x
        x, previous = prox(ahead - gamma * grad(ahead), gamma).copy(), x
        ahead = x + k / (k + 3) * (x - previous)


@guarded()
def projected_gradient(grad: Gradient, project: Projection, x: Array, step: Schedule) -> Iterates:
    """Minimise f on a convex set by a gradient step, then a move to the set's nearest point.

    The start is projected too, so every iterate is feasible. On a set that is not convex it can
    stop at a point that is not a minimiser.

    Parameters
    ----------
    grad : callable
        The gradient of f.
    project : callable
        Returns the point of the set that is nearest to its argument.
    x, step
        As for `proximal_gradient`.

    Examples
    --------
    >>> from nablabook.descent.runs import trace
    >>> trace(projected_gradient(lambda x: x - 5, lambda x: np.clip(x, 0, 3), -1, step=0.5), 3)
    array([0. , 2.5, 3. , 3. ])
    """
    return proximal_gradient(grad, lambda v, _: project(v), project(x), step)


def soft_threshold(v: ArrayLike, amount: float) -> Array:
    """Move each entry towards zero by `amount`, stopping there: the proximal map of the 1-norm.

    For the penalty λ‖x‖₁ the amount is λ times the step, not λ alone.

    Examples
    --------
    >>> soft_threshold([-3, -0.5, 0.5, 3], 1)
    array([-2.,  0.,  0.,  2.])
    """
    point, amount = float_array(v, "v"), non_negative(amount, "amount")
    shrunk: Array = point - point.clip(-amount, amount)
    return shrunk


def project_simplex(v: ArrayLike) -> Array:
    """Return the nearest vector whose entries are not negative and add up to 1.

    Clipping and then rescaling gives a different point, which is not the nearest.

    Examples
    --------
    >>> project_simplex([1, 0.5, -2])
    array([0.75, 0.25, 0.  ])
    """
    point = float_array(v, "v", shape=(None,))
    if not point.size:
        raise ValueError("v is empty")
    # A common shift changes nothing, and an entry 1 or more below the largest gets no weight.
    point = point - point.max()
    largest = np.sort(point[point > -1])[::-1]
    level = ((largest.cumsum() - 1) / np.arange(1, largest.size + 1)).max()
    nearest: Array = np.maximum(point - level, 0)
    return nearest

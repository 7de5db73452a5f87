"""Conjugate gradients, for a quadratic and for any smooth function."""

from collections.abc import Callable, Iterator
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from nablabook.arrays import Array

from .line_search import ONLY_ROUNDING, first_step, line_search
from .objective import Objective
from .rules import Iterates

CLOSE_SEARCH = 0.4


class Solving(NamedTuple):
    """An iterate of `linear_cg`, the gradient Qx − b there, and the direction it will take next."""

    x: Array
    gradient: Array
    direction: Array


def linear_cg(product: Callable[[Array], Array], b: Array) -> Iterator[Solving]:
    """Minimise ½xᵀQx − bᵀx from zero, which solves Qx = b, using only products with Q.

    Without rounding it needs no more steps than Q has distinct eigenvalues. It ends when the
    gradient is zero, or when Q has no positive curvature along the last direction it yielded.

    Parameters
    ----------
    product : callable
        Returns Qv for a vector v. Q must be symmetric.
    b : ndarray
        The right-hand side.

    Examples
    --------
    >>> from itertools import islice
    >>> Q = np.array([[2.0, 1.0], [1.0, 3.0]])
    >>> *_, last = islice(linear_cg(Q.dot, np.array([4.0, 7.0])), 3)
    >>> last.x.round(9)
    array([1., 2.])
    """
    x, g, direction, squared = np.zeros(len(b)), -b, b, b @ b
    yield Solving(x, g, direction)
    while squared > 0 and (curvature := direction @ (bent := product(direction))) > 0:
        step = squared / curvature
        x, g = x + step * direction, g + step * bent
        squared, previous = g @ g, squared
        direction = squared / previous * direction - g
        yield Solving(x, g, direction)


def conjugate_gradients(objective: Objective, x: Array) -> Iterates:
    """Search along the negative gradient plus a share of the last direction.

    The share is Hestenes and Stiefel's, cut off at zero. It keeps only a few vectors, but it needs
    a closer line search than L-BFGS, and it suffers more from bad scaling. Where f is nearly
    quadratic, the search infers the gradient at its step, so an iteration costs one evaluation.

    Examples
    --------
    >>> from itertools import islice
    >>> Q, b = np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([4.0, 7.0])
    >>> objective = Objective(lambda x: x @ Q @ x / 2 - b @ x, lambda x: Q @ x - b)
    >>> *_, x = islice(conjugate_gradients(objective, np.zeros(2)), 20)
    >>> x.round(6)
    array([1., 2.])
    """
    here = objective.at(x)
    yield x
    g = here.gradient
    direction, squared = -g, float(g.dot(g))
    slope, guess, earlier = -squared, first_step(here, g), 0.0
    while found := line_search(
        objective, here, direction, guess, CLOSE_SEARCH, infer=True, slope=slope, squared=squared
    ):
        step, here, slope_left, known = found
        yield here.x
        old, old_squared, old_slope = g, squared, slope
        g = here.gradient
        squared = known or float(g.dot(g))
        if squared <= ONLY_ROUNDING * old_squared:
            return
        rise = max(slope_left - old_slope, 0) or inf  # no rise in the slope means no share
        share = max((squared - float(g.dot(old))) / rise, 0)
        if (slope := share * slope_left - squared) >= 0:  # uphill, so start afresh
            share, slope = 0, -squared
        direction *= share
        direction -= g
        guess = step * (old_slope / slope)
        if earlier and guess:  # long and short steps tend to alternate
            guess *= sqrt(earlier / guess)
        earlier = step * (-old_slope / rise)  # the step that would have left no slope

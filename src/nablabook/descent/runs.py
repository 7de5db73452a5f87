"""Run an update rule as an experiment: keep its path, or count its steps to a known answer."""

from collections.abc import Iterable
from itertools import islice
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array, positive_scalar, whole_number

MAX_ENTRIES = 200_000_000


def trace(iterates: Iterable[ArrayLike], steps: int) -> Array:
    """Return the start and the next `steps` iterates, one to a row.

    A rule that ends early gives fewer rows. A path of more than 200 million numbers is refused:
    loop over the rule instead, which keeps only the current iterate.

    Examples
    --------
    >>> from nablabook.descent.rules import gradient_descent
    >>> trace(gradient_descent(lambda x: x, 8.0, step=0.5), steps=3)
    array([8., 4., 2., 1.])
    """
    steps = whole_number(steps, "steps")
    rule = iter(iterates)
    start = next(rule, None)
    if start is None:
        raise ValueError("iterates is empty: a rule that has ended cannot be run again")
    start = float_array(start, "the first iterate", allow="anything")
    if (steps + 1) * start.size > MAX_ENTRIES:
        raise ValueError(
            f"steps is too large: {steps:,} steps in {start.size:,} variables pass the limit of "
            f"{MAX_ENTRIES:,} numbers in a path"
        )
    path = np.empty((steps + 1, *start.shape))
    path[0], last = start, 0
    for last, x in enumerate(islice(rule, steps), start=1):
        path[last] = x
    return path[: last + 1]


def iterations(
    iterates: Iterable[ArrayLike], target: ArrayLike, tol: float = 1e-8, limit: int = 200_000
) -> int | None:
    """Return the first k at which an iterate is within `tol` of `target`. The start has k = 0.

    The answer is None if the run ends, has not arrived after `limit` steps, or is ever more than
    about 1e154 away, where a square overflows. An oscillating run may leave again after its first
    arrival.

    Examples
    --------
    >>> from nablabook.descent.rules import gradient_descent
    >>> iterations(gradient_descent(lambda x: x, 1.0, step=0.5), target=0, tol=1e-3)
    10
    >>> print(iterations(gradient_descent(lambda x: x, 1.0, step=2.5), target=0))
    None
    """
    goal, tol = float_array(target, "target"), positive_scalar(tol, "tol")
    with np.errstate(over="ignore", invalid="ignore"):
        for k, x in enumerate(islice(iterates, whole_number(limit, "limit") + 1)):
            if k == 0 and goal.ndim:
                float_array(goal, "target", shape=np.shape(x))
            error = np.asarray(x) - goal
            squared = float(np.vdot(error, error))
            # The second test guards against a square that has underflowed.
            if squared**0.5 < tol and np.linalg.norm(error / tol) < 1:
                return k
            if not squared < inf:
                break
    return None

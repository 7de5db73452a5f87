"""Mirror descent on the probability simplex, with entropy as the measure of distance."""

import numpy as np

from nablabook.arrays import Array, float_array
from nablabook.descent.guards import guarded
from nablabook.descent.rules import Gradient, Iterates, Schedule, schedule


def _inside_simplex(value: object, name: str) -> Array:
    point = float_array(value, name, shape=(None,))
    total = float(point.sum())
    # Wide enough for probabilities that were rounded to float32.
    if abs(total - 1) > 1e-5:
        raise ValueError(f"{name} must add up to 1, but it adds up to {total}")
    if point.min() <= 0:
        raise ValueError(
            f"{name} must be positive, because a weight of zero can never grow, "
            f"but {name}[{point.argmin()}] is {point.min()}"
        )
    return point / total


@guarded(x=_inside_simplex)
def mirror_descent(grad: Gradient, x: Array, step: Schedule) -> Iterates:
    """Multiply each weight by exp(−step·gradient), and rescale the weights to add up to 1.

    It reaches the boundary of the simplex only in the limit. A constant step on a function with
    kinks stalls at an error proportional to the step.

    Parameters
    ----------
    grad : callable
        The gradient, or a subgradient.
    x : array_like
        The start: a vector of positive weights that add up to 1.
    step : float, sequence or callable
        A constant, a list or a function of k.

    Examples
    --------
    >>> from nablabook.descent.runs import trace
    >>> trace(mirror_descent(lambda x: [1, 0], [0.5, 0.5], step=np.log(3)), 2).round(6)
    array([[0.5 , 0.5 ],
           [0.25, 0.75],
           [0.1 , 0.9 ]])
    """
    # Kept as logarithms, a weight that has underflowed to zero can still recover.
    logs = np.log(x)
    for gamma in schedule(step):
        yield x
        logs -= gamma * grad(x)
        logs -= logs[logs.argmax()]
        x = np.exp(logs)
        x *= 1 / x.sum()

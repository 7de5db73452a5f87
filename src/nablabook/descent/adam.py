"""Adam and AdamW: a step for each coordinate, from running averages of the gradient."""

import numpy as np

from nablabook.arrays import Array
from nablabook.descent.guards import guarded
from nablabook.descent.rules import Gradient, Iterates, Schedule, schedule


@guarded()
def adamw(
    grad: Gradient,
    x: Array,
    step: Schedule = 1e-3,
    weight_decay: float = 0.01,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
) -> Iterates:
    """Take the step of `adam`, and shrink x by the factor 1 − step·weight_decay.

    It does not minimise f plus a quadratic penalty. With exact gradients, the points where it can
    rest are close to the stationary points of f in the box abs(x) ≤ 1/weight_decay.

    Examples
    --------
    >>> from nablabook.descent.runs import trace
    >>> trace(adamw(lambda x: x - 9, [0], step=0.1, weight_decay=0.5), 5000)[-1].round(2)
    array([2.])
    """
    total, squares, spare = np.zeros_like(x), np.zeros_like(x), np.empty_like(x)
    weight1 = weight2 = 0.0
    for gamma in schedule(step):
        yield x
        g = grad(x)
        total *= beta1
        total += g
        squares *= beta2
        squares += np.square(g, out=spare)
        # The bias correction: m = total / weight1, v = squares / weight2.
        weight1, weight2 = beta1 * weight1 + 1, beta2 * weight2 + 1
        root = weight2**0.5
        divisor = np.sqrt(squares, out=spare)
        divisor += epsilon * root
        if weight_decay:
            x = x * (1 - gamma * weight_decay)
        x = x + total / divisor * (-gamma * root / weight1)


def adam(
    grad: Gradient,
    x: Array,
    step: Schedule = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
) -> Iterates:
    """Divide each coordinate's average gradient by its root mean square, and step against that.

    It mends bad scaling along the axes, and not along other directions. With noisy gradients and a
    short memory it can settle away from the minimiser, however small the step.

    Parameters
    ----------
    grad : callable
        The gradient, or an estimate of it, with the shape of `x`.
    x : array_like
        The start.
    step : float, sequence or callable
        About how far each coordinate moves in a step: a constant, a list or a function of k.
    beta1 : float
        How much of the average gradient is kept at each step.
    beta2 : float
        How much of the average square is kept at each step.
    epsilon : float
        Added to the divisor. Gradients much smaller than this are not rescaled.

    Examples
    --------
    The first step has the same length in each coordinate, whatever the gradient's size.

    >>> from nablabook.descent.runs import trace
    >>> trace(adam(lambda x: [1000 * x[0], x[1]], [1, -1], step=0.1), 1).round(6)
    array([[ 1. , -1. ],
           [ 0.9, -0.9]])
    """
    return adamw(grad, x, step, 0.0, beta1, beta2, epsilon)

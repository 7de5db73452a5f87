"""L-BFGS: an inverse Hessian built from the last few moves, in memory linear in the variables."""

from math import inf, isclose

import numpy as np

from nablabook.arrays import Array

from .line_search import ONLY_ROUNDING, PARABOLIC, line_search
from .objective import Objective
from .rules import Iterates
from .scaling import Scaling


def lbfgs(objective: Objective, x: Array, memory: int = 10) -> Iterates:
    """Search along −Hg, where H is the BFGS inverse Hessian made from the last `memory` moves.

    It keeps 2 × `memory` vectors. Unlike full BFGS it converges only linearly, and on a badly
    conditioned problem it can need thousands of iterations.

    Examples
    --------
    >>> from itertools import islice
    >>> from scipy.optimize import rosen, rosen_der
    >>> *_, x = islice(lbfgs(Objective(rosen, rosen_der), np.array([-1.2, 1.0])), 60)
    >>> x.round(6)
    array([1., 1.])
    """
    here = objective.at(x)
    yield x
    pairs, scaling = Pairs(memory, len(x)), Scaling(here)
    quadratic = True  # while it is, an exact search costs no more than a rough one
    while True:
        direction = pairs.direction(here.gradient, scaling.diagonal)
        if not (found := line_search(objective, here, direction, infer=quadratic)):
            return
        s, y = found.point.x - here.x, found.point.gradient - here.gradient
        gain, curvature, here = here.value - found.point.value, s.dot(y), found.point
        yield here.x
        if quadratic:
            if here.gradient.dot(here.gradient) <= ONLY_ROUNDING * y.dot(y):
                return
            quadratic = isclose(gain, curvature / 2 - found.step * found.slope, rel_tol=PARABOLIC)
        if 0 < curvature < inf:
            pairs.add(s, y, curvature)
            scaling.update(s, y, curvature)


class Pairs:
    """The last few moves s and changes of gradient y, as the rows of S and Y.

    The usual two loops over the pairs solve with R, the upper triangle of SYᵀ, and with its
    transpose. Keeping R⁻¹ turns them into a few matrix products.

    Examples
    --------
    >>> pairs, s, y = Pairs(memory=3, size=2), np.array([1.0, 2.0]), np.array([4.0, 2.0])
    >>> pairs.add(s, y, s @ y)
    >>> pairs.direction(-y, diagonal=1.0)
    array([1., 2.])
    """

    def __init__(self, memory: int, size: int) -> None:
        self.S, self.Y = np.zeros((memory, size)), np.zeros((memory, size))
        self.curvatures, self.inverse = np.zeros(memory), np.zeros((memory, memory))
        self.count = 0

    def add(self, s: Array, y: Array, curvature: float) -> None:
        """Put a pair in the place of the oldest."""
        i = self.count % len(self.S)
        self.count += 1
        self.S[i], self.Y[i], self.curvatures[i] = s, y, curvature
        k, inverse = self.count, self.inverse[: self.count, : self.count]
        inverse[i] = 0
        inverse[:, i] = inverse.dot(self.S[:k].dot(y)) / -curvature
        inverse[i, i] = 1 / curvature

    def direction(self, g: Array, diagonal: Array | float) -> Array:
        """Return −Hg, where H starts from `diagonal` and is corrected by each pair in turn."""
        k = self.count
        S, Y, inverse = self.S[:k], self.Y[:k], self.inverse[:k, :k]
        first = inverse.dot(S.dot(g))
        r: Array = first.dot(Y)
        r -= g
        r *= diagonal
        second = (self.curvatures[:k] * first + Y.dot(r)).dot(inverse)
        r -= second.dot(S)
        return r

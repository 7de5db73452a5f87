"""The diagonal matrix from which L-BFGS starts, chosen by how well it predicts each new move."""

from math import inf, log

import numpy as np

from nablabook.arrays import Array

from .extremes import peak, top
from .objective import Point

FIRST_MOVE = 0.1
FADE = 0.85
HANDICAPS = (0, 0.6, 0.6)  # the identity stands unless another fits clearly better
REVIEW_EVERY = 8


class Scaling:
    """A guess at the diagonal of the inverse Hessian.

    Three shapes compete: the identity, the squares of the start, and the ratio of how far each
    variable has moved to how much its gradient has changed. No one of them is safe alone. The
    start may say nothing of the units, and the ratio misleads where variables are coupled.
    """

    def __init__(self, start: Point) -> None:
        x, _, g = start
        size = abs(x)
        largest = top(size) or 1.0
        size[size <= 1e-100 * largest] = largest
        from_start = size / largest
        from_start *= from_start
        self.shapes = [from_start, from_start]  # after the identity
        self.misfit = [0.0, 0.0, 0.0]
        self.moves, self.changes = np.zeros((2, len(x)))
        self.count = self.best = 0
        # A review is cheap only beside a long memory, and many variables show a misfit sooner.
        self.trial = REVIEW_EVERY if len(x) <= 1000 else 3
        pull = peak(g * size) or 1.0
        self.diagonal: Array | float = from_start * (FIRST_MOVE * largest * (largest / pull))

    def update(self, s: Array, y: Array, curvature: float) -> None:
        """Take in a move s, its change of gradient y, and their product."""
        self.count += 1
        if self.best or self.count <= self.trial or self.count % REVIEW_EVERY == 0:
            self._review(_square_over(s, curvature), _square_over(y, curvature))
        if self.best:
            shape = self.shapes[self.best - 1]
            self.diagonal = shape * (curvature / (shape * y).dot(y))
        else:
            self.diagonal = curvature / y.dot(y)

    def _review(self, moved: Array, changed: Array) -> None:
        """Score each shape on the squares of s and y, both over sᵀy, and then learn from them."""
        # By Cauchy–Schwarz this is at least 1, with equality when shape × y is parallel to s.
        ratios = [np.add.reduce(changed) * np.add.reduce(moved)]
        ratios += [shape.dot(changed) * np.reciprocal(shape).dot(moved) for shape in self.shapes]
        self.misfit = [
            FADE * misfit + log(ratio if ratio > 0 else inf) + handicap
            for misfit, ratio, handicap in zip(self.misfit, ratios, HANDICAPS, strict=True)
        ]
        self.best = self.misfit.index(min(self.misfit))
        self.moves *= FADE
        self.moves += moved
        self.changes *= FADE
        self.changes += changed
        with np.errstate(all="ignore"):
            learnt = np.sqrt(np.divide(self.moves, self.changes, out=moved), out=moved)
        if not 0 < learnt[learnt.argmin()] <= top(learnt) < inf:
            # Some variable has not yet taken part.
            learnt[~((learnt > 0) & (learnt < inf))] = 1 / changed.sum()
        self.shapes[1] = learnt


def _square_over(v: Array, divisor: float) -> Array:
    square = v / divisor
    square *= v
    return square

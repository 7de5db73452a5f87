"""Smooth problems on which plain descent crawls, for the pages on faster methods."""

from dataclasses import dataclass

import numpy as np

from nablabook.arrays import Array

_TIMES = np.linspace(0, 4, 25)
_TRUTH = (1.0, 0.5, 2.0, 2.0)


@dataclass(frozen=True)
class Chain:
    """Springs in a row between two walls, with a unit force on the first bead.

    f = ½xᵀQx − x₁, where Q has 2 + `tether` on its diagonal and −1 beside it. A gradient carries
    news of the force only one bead further, so this is as hard as a smooth convex problem can be.

    Examples
    --------
    >>> chain = Chain(3)
    >>> chain.minimiser.round(9), round(chain.mu, 6), round(chain.L, 6)
    (array([0.75, 0.5 , 0.25]), 0.585786, 3.414214)
    >>> chain.product(np.ones(3)), chain.force, chain.gradient(chain.start)
    (array([1., 0., 1.]), array([1., 0., 0.]), array([-1.,  0.,  0.]))
    >>> chain.gaps(np.array([chain.start, chain.minimiser])).round(9)
    array([0.375, 0.   ])
    """

    beads: int
    tether: float = 0.0

    def __call__(self, x: Array) -> float:
        return float(x @ self.product(x) / 2 - x[0])

    def product(self, v: Array) -> Array:
        """Return Qv."""
        return np.convolve(v, [-1, 2 + self.tether, -1])[1:-1]

    def gradient(self, x: Array) -> Array:
        """Return Qx − b."""
        return self.product(x) - self.force

    def gaps(self, path: Array) -> Array:
        """Return f − f* at each row of `path`, without subtracting nearly equal values."""
        return np.array([error @ self.product(error) / 2 for error in path - self.minimiser])

    @property
    def force(self) -> Array:
        """The vector b."""
        return np.eye(1, self.beads).ravel()

    @property
    def start(self) -> Array:
        """Every bead at rest."""
        return np.zeros(self.beads)

    @property
    def minimiser(self) -> Array:
        """The solution of Qx = b."""
        n = self.beads
        Q = (2 + self.tether) * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
        return np.asarray(np.linalg.solve(Q, self.force), dtype=float)

    @property
    def mu(self) -> float:
        """The least curvature."""
        return float(2 + self.tether - 2 * np.cos(np.pi / (self.beads + 1)))

    @property
    def L(self) -> float:
        """The greatest curvature."""
        return 2 * (2 + self.tether) - self.mu


@dataclass(frozen=True)
class DecayFit:
    """Fit a₁ exp(−b₁t) + a₂ exp(−b₂t), with x = (a₁, b₁, a₂, b₂), to data that it matches exactly.

    Examples
    --------
    >>> fit = DecayFit()
    >>> fit(fit.minimiser), fit.jacobian(fit.start).shape
    (0.0, (25, 4))
    >>> fit.residual(fit.start)[:2].round(3), fit.gradient(fit.minimiser)
    (array([ 0.   , -0.226]), array([0., 0., 0., 0.]))
    """

    def __call__(self, x: Array) -> float:
        return float(np.sum(self.residual(x) ** 2))

    def residual(self, x: Array) -> Array:
        """Return the model less the data."""
        return _decays(x) - _DATA

    def jacobian(self, x: Array) -> Array:
        """Return the Jacobian of the residual."""
        slow, fast = np.exp(-x[1] * _TIMES), np.exp(-x[3] * _TIMES)
        return np.column_stack([slow, -x[0] * _TIMES * slow, fast, -x[2] * _TIMES * fast])

    def gradient(self, x: Array) -> Array:
        """Return 2Jᵀr."""
        slopes: Array = 2 * self.residual(x) @ self.jacobian(x)
        return slopes

    @property
    def start(self) -> Array:
        """A rough guess."""
        return np.array([1.5, 0.6, 1.5, 4.0])

    @property
    def minimiser(self) -> Array:
        """The parameters that made the data."""
        return np.array(_TRUTH)


def _decays(x: Array) -> Array:
    return np.asarray(x[0] * np.exp(-x[1] * _TIMES) + x[2] * np.exp(-x[3] * _TIMES))


_DATA = _decays(np.array(_TRUTH))

"""The lower convex hull of points that are sorted from left to right."""

import numpy as np
import scipy  # which loads scipy.optimize only once a function has a dent
from numpy.typing import NDArray

from nablabook.arrays import Array

_BLOCK = 128
_ROUNDING = 4 * np.finfo(np.float64).eps
_STEEPEST = np.finfo(np.float64).max / 4


@np.errstate(over="ignore", invalid="ignore")
def lower_hull(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Return the corners of the lower hull, as `x` and `y`, and the slopes between them.

    `x` must increase strictly and `y` must be finite. Pooling neighbouring slopes until they
    increase, which is isotonic regression, leaves the hull's slopes.

    Examples
    --------
    >>> lower_hull(np.array([0.0, 1.0, 2.0, 3.0]), np.array([0.0, 5.0, 0.0, 1.0]))
    (array([0., 2., 3.]), array([0., 0., 1.]), array([0., 1.]))
    """
    sketch = len(x) > 32 * _BLOCK
    while True:
        widths, slopes = x[1:] - x[:-1], y[1:] - y[:-1]
        slopes /= widths
        bends_up = slopes[1:] >= slopes[:-1]
        if np.count_nonzero(bends_up) == bends_up.size:
            return x, y, slopes
        corners = _sketched(x, y) if sketch else _pooled(slopes, widths, x[-1] - x[0])
        sketch = False
        # Pooling a huge rise with a huge fall loses the small slopes beside them. So drop only
        # the points that lie on or above a chord, and look at the others again.
        heights = y[corners]
        keep = y < np.interp(x, x[corners], heights - _ROUNDING * abs(heights))
        keep[corners] = True
        keep[1:-1] &= bends_up
        x, y = x[keep], y[keep]


def _sketched(x: Array, y: Array) -> NDArray[np.intp]:
    """Return the corners of the hull of each block's lowest point: a cheap bound from above."""
    starts = np.arange(1, len(x) - _BLOCK, _BLOCK)
    blocks = y[1 : 1 + starts.size * _BLOCK].reshape(-1, _BLOCK)
    chosen = np.r_[0, starts + blocks.argmin(axis=1), len(x) - 1]
    return np.searchsorted(x, lower_hull(x[chosen], y[chosen])[0])


def _pooled(slopes: Array, widths: Array, span: float) -> NDArray[np.intp]:
    """Return the indices at which the pools start and end. Both arrays are overwritten."""
    widths /= span
    widths += 1e-300  # a weight must not underflow to zero
    np.maximum(np.minimum(slopes, _STEEPEST, out=slopes), -_STEEPEST, out=slopes)
    return scipy.optimize.isotonic_regression(slopes, weights=widths).blocks

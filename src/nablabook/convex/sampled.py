"""Conjugates and convex envelopes of functions of one variable, given by samples."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array, precision_of
from nablabook.convex.ends import end_slope, outskirts_slope
from nablabook.convex.hull import lower_hull

type Beyond = Literal["infinite", "linear"] | None

_SHRINK = 2.0**-1000
_ROUNDING: dict[type, float] = {
    kind: float(np.finfo(kind).eps) for kind in (np.float16, np.float32, np.float64)
}


def conjugate(x: ArrayLike, fx: ArrayLike, s: ArrayLike, beyond: Beyond = None) -> Array:
    """Return the convex conjugate ``f*(s) = sup(s*x - f(x))`` of a sampled function.

    Parameters
    ----------
    x : array_like, shape (n,)
        The grid, in any order and with any spacing. A repeated point keeps its lowest value.
    fx : array_like, shape (n,)
        The values of f, with ``inf`` outside its domain. f need not be convex.
    s : array_like
        The slopes at which the conjugate is wanted, in any shape.
    beyond : {"infinite", "linear"}, optional
        What f does past the ends of the grid: it is infinite there, or it continues along its
        first and last segments. An end where `fx` is infinite stays infinite.

    Returns
    -------
    ndarray
        The conjugate, in the shape of `s`.

    Raises
    ------
    ValueError
        If `beyond` is not given and ``s*x - f(x)`` is still climbing at an end of the grid: it is
        higher there than anywhere else in that end's tenth of the samples.

    Notes
    -----
    The answer is exact, to rounding, for the broken line through the samples. What f does
    between them is not seen: with spacing h, a smooth f has a conjugate that is higher by up to
    ``h**2 * max(f'') / 8``. Without `beyond`, an answer is the supremum over the grid. That is the
    supremum over the whole line for a convex f. Any other f may dip lower further out with no sign
    of it in the samples, so its grid must cover every valley. The hull takes linear time, and each
    slope one binary search.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 601)
    >>> conjugate(x, x**2, [-2, 0, 4]).round(6)
    array([1., 0., 4.])
    >>> conjugate(x, abs(x), [-2, -1, 0.5, 1, 2], beyond="linear")
    array([inf,  0.,  0.,  0., inf])

    This f is lowest at zero, but it is falling where the grid stops:

    >>> conjugate(x, x**2 - x**4 / 10, 0)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: at s = 0 the gain s*x - f(x) is still climbing at the grid's end at x = -3, ...
    """
    if beyond is not None and not (isinstance(beyond, str) and beyond in ("infinite", "linear")):
        raise ValueError(f'beyond must be "infinite", "linear" or None, but it is {beyond!r}')
    grid, values = _sorted_samples(float_array(x, "x", shape=(None,)), fx)
    wanted = float_array(s, "s")
    inside, finite = _finite_part(grid, values)
    corners, heights, slopes = lower_hull(inside, finite)

    flat = wanted.ravel()
    touching = slopes.searchsorted(flat)
    result = corners[touching]
    with np.errstate(over="ignore"):
        result *= flat
        result -= heights[touching]
    result += 0.0  # turns -0.0 into 0.0

    if beyond != "infinite":
        rounding = max(_ROUNDING[precision_of(x, "x")], _ROUNDING[precision_of(fx, "fx")])
        for outwards, way in ((-flat, 1), (flat, -1)):
            end, end_values = grid[::way], values[::way]
            if end_values[0] == np.inf:
                continue
            past = outwards > end_slope(end, end_values, rounding)[1]
            if beyond == "linear":
                _require_end_segment(end, end_values)
                result[past] = np.inf
            elif np.count_nonzero(past):
                steepest = outwards[outwards.argmax()]
                past &= outwards >= outskirts_slope(
                    inside[::way], finite[::way], rounding, steepest
                )
                if past.any():
                    raise _still_climbing(flat[past][0], end[0])
    return result.reshape(wanted.shape)[()]


def envelope(x: ArrayLike, fx: ArrayLike) -> Array:
    """Return the convex envelope of a sampled function: the greatest convex function below it.

    Parameters
    ----------
    x : array_like, shape (n,)
        The grid, in any order and with any spacing. A repeated point keeps its lowest value.
    fx : array_like, shape (n,)
        The values of f, with ``inf`` outside its domain.

    Returns
    -------
    ndarray
        The envelope at each point of `x`. It bridges gaps in the domain, and is infinite before
        the first finite sample and after the last.

    Notes
    -----
    This is the envelope of f on the grid alone. On a wider domain the envelope can be lower, and
    a dip between two samples is not seen. Time and memory are linear on a sorted grid.

    Examples
    --------
    >>> envelope([0, 1, 2, 3, 4], [2, 0, 5, 1, np.inf])
    array([2. , 0. , 0.5, 1. , inf])
    """
    points = float_array(x, "x", shape=(None,))
    corners, heights, slopes = lower_hull(*_finite_part(*_sorted_samples(points, fx)))
    if corners is points:
        return heights.copy()
    result = np.interp(points, corners, heights, left=np.inf, right=np.inf)
    if slopes.size and (slopes[0] == -np.inf or slopes[-1] == np.inf):  # too steep for a float
        lost = ~np.isfinite(result)
        result[lost] = np.interp(points[lost], corners, heights * _SHRINK, np.inf, np.inf) / _SHRINK
    return result


def _sorted_samples(x: Array, fx: ArrayLike) -> tuple[Array, Array]:
    values = float_array(fx, "fx", shape=x.shape, allow="infinite")
    if x.size == 0:
        raise ValueError("x must hold at least one point, but it is empty")
    lowest = values.argmin()
    if values[lowest] == -np.inf:
        raise ValueError(f"fx may be inf but not -inf, and fx[{lowest}] is -inf")
    if values[lowest] == np.inf:
        raise ValueError("fx must be finite somewhere, but every entry is inf")
    if np.count_nonzero(x[1:] <= x[:-1]):
        order = np.argsort(x)
        x, values = x[order], values[order]
        first = np.flatnonzero(np.r_[True, x[1:] > x[:-1]])
        x, values = x[first], np.minimum.reduceat(values, first)
    if float(x[-1]) - float(x[0]) == math.inf:
        raise ValueError(f"x spans more than a float can hold: it runs from {x[0]:g} to {x[-1]:g}")
    return x, values


def _finite_part(x: Array, fx: Array) -> tuple[Array, Array]:
    if fx[fx.argmax()] < np.inf:
        return x, fx
    finite = fx < np.inf
    return x[finite], fx[finite]


def _require_end_segment(x: Array, fx: Array) -> None:
    if len(x) < 2 or np.isinf(fx[1]):
        raise ValueError(
            f'beyond="linear" needs two finite samples at the end x = {x[0]:g} to take a slope from'
        )


def _still_climbing(slope: float, end: float) -> ValueError:
    return ValueError(
        f"at s = {slope:g} the gain s*x - f(x) is still climbing at the grid's end at x = {end:g}, "
        "so the supremum depends on what f does beyond it: widen the grid, or pass "
        'beyond="infinite" or beyond="linear"'
    )

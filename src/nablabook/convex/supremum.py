"""Find the supremum of a concave function by search, or find that it has none."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from nablabook.arrays import Array

_FAR = 1e8
_UNBOUNDED = 1e4
# The simplex method can stall on a ridge, so it stops only when this many restarts gain nothing.
_PATIENCE = 3


class Peak(NamedTuple):
    """The greatest value found, which the supremum is not below, and where it was found.

    It is `rising` if the function seems to grow without bound.
    """

    value: float
    at: Array
    rising: bool


def on_the_line(
    gain: Callable[[Array], Array], onto: Callable[[Array], Array] = np.asarray
) -> Peak:
    """Search a function of one number, which must accept an array of them.

    It is rising if it peaks near an end of a wide search, well above the peak of a narrower one.
    The first samples are mapped `onto` the domain, which they might otherwise miss.

    Examples
    --------
    >>> round(on_the_line(lambda x: 4 * x - x**2).value, 6), on_the_line(lambda x: x / 100).rising
    (4.0, True)
    """
    grids = (np.sinh(np.linspace(-1, 1, 401) * np.arcsinh(reach)) for reach in (_FAR**0.7, _FAR))
    (_, near), (x, far) = (_zoomed(gain, np.unique(onto(grid))) for grid in grids)
    return Peak(far, x, far > near + 1 and abs(x.item()) > _FAR / 2)


def in_space(
    gain: Callable[[Array], float], start: Array, rng: np.random.Generator, expected: float = 0
) -> Peak:
    """Search a function of a few numbers, by the simplex method with restarts.

    It is rising if it gets far above `expected`, on a very large sphere or during the search. The
    function should be finite along the ray through `start`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> round(in_space(lambda x: 3 - abs(x - 2).sum(), np.ones(2), rng).value, 5)
    3.0
    """

    def on_sphere(x: Array) -> Array:
        return x * (_FAR / math.sqrt(x @ x))

    def far_out(x: Array) -> float:
        return gain(on_sphere(x))

    starts = [start, *rng.standard_normal((8 * start.size, start.size))]
    unbounded = 2 * max(expected, 0) + _UNBOUNDED
    direction = max(starts, key=far_out)
    if (far := far_out(direction)) <= unbounded:
        direction, far = _climb(far_out, direction, rng, xatol=1e-3, fatol=np.inf)
    if far > unbounded:
        return Peak(far, on_sphere(direction), rising=True)
    x, values = max(starts, key=gain), [-np.inf] * _PATIENCE
    for _ in range(60):
        x, value = _climb(gain, x, rng, xatol=np.inf, fatol=1e-8)
        if value > unbounded or value <= values[-_PATIENCE] + 1e-7:
            break
        values.append(value)
    return Peak(value, x, value > unbounded)


def _zoomed(gain: Callable[[Array], Array], grid: Array) -> tuple[Array, float]:
    """The peak of a concave function lies between the neighbours of its best sample."""
    x, best, shares = grid[:1], -np.inf, np.linspace(0, 1, 101)
    for _ in range(7):
        values = gain(grid)
        peak = int(values.argmax())
        if values[peak] > best:
            x, best = grid[[peak]], float(values[peak])
        low, high = grid[max(peak - 1, 0)], grid[min(peak + 1, grid.size - 1)]
        grid = low + shares * (high - low)
    return x, best


def _climb(
    gain: Callable[[Array], float], x: Array, rng: np.random.Generator, **tolerances: float
) -> tuple[Array, float]:
    edges = np.linalg.qr(rng.standard_normal((x.size, x.size))).Q / 2
    options: Any = {"initial_simplex": np.vstack([x, x + edges]), **tolerances}

    def loss(at: Array) -> float:
        return -gain(at)

    found = minimize(loss, x, method="Nelder-Mead", options=options)
    return found.x, -float(found.fun)

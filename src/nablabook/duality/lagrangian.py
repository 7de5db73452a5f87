"""The dual function of a problem in one variable, convex or not."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array, float_scalar, whole_number
from nablabook.duality.certificates import ROUNDING
from nablabook.duality.constraints import Constraints, Function, amounts, listed, one_each, stacked

MOST_SAMPLES = 1_000_000


class DualFunction:
    """D(λ, ν), the least value of f + λᵀg + νᵀh for x in an interval.

    For λ ≥ 0 it is a lower bound on the least f over that interval with g ≤ 0 and h = 0.

    Parameters
    ----------
    f : callable
        The objective, a function of one number. It may be inf outside its domain.
    g, h : callable or list of callables, optional
        Each returns a number or an array.
    interval : pair of finite numbers
        An end at which a function is undefined, as x log x is at 0, is left out.
    samples : int
        The size of the grid, at most 1,000,000.

    Notes
    -----
    The functions are sampled once. Each call then refines every dip of the sampled Lagrangian
    that could be the lowest. A well narrower than the grid's spacing can be missed, which
    would make the value too high. If `minimiser` is an end of the interval, the infimum over
    the whole line may be lower, or −inf.

    Examples
    --------
    >>> D = DualFunction(lambda x: x**2, lambda x: 1 - x, interval=(-5, 5))
    >>> round(D(1), 9), round(D(2), 9), round(D.minimiser(2), 6)
    (0.75, 1.0, 1.0)
    """

    def __init__(
        self,
        f: Function,
        g: Constraints = None,
        h: Constraints = None,
        *,
        interval: ArrayLike,
        samples: int = 1001,
    ) -> None:
        if not callable(f):
            raise TypeError(f"f must be a function, not {f!r}")
        low, high = float_array(interval, "interval", shape=(2,)).tolist()
        if not low < high:
            raise ValueError(f"interval must run from low to high, but it is ({low}, {high})")
        samples = whole_number(samples, "samples", minimum=3)
        if samples > MOST_SAMPLES:
            raise ValueError(f"samples must be at most {MOST_SAMPLES:,}, but it is {samples:,}")
        self.interval = (low, high)
        self._functions = {"f": [f], "g": listed(g, "g"), "h": listed(h, "h")}
        self._grid = np.linspace(low, high, samples)
        with np.errstate(all="ignore"):
            self._grid[[0, -1]] = self._usable_end(low, high), self._usable_end(high, low)
            self._table = self._sample(self._grid)
            float_scalar(f(self._grid[0]), "f(x)", allow="infinite")
            self._inequalities = len(stacked(g, "g")(self._grid[0]))

    def __call__(
        self, multipliers: ArrayLike | None = None, eq_multipliers: ArrayLike | None = None
    ) -> float:
        """Return D at one λ ≥ 0 and ν.

        Examples
        --------
        >>> round(DualFunction(lambda x: x**2, h=lambda x: x - 1, interval=(-5, 5))(None, -2), 9)
        1.0
        """
        return self._lowest(multipliers, eq_multipliers)[0]

    def minimiser(
        self, multipliers: ArrayLike | None = None, eq_multipliers: ArrayLike | None = None
    ) -> float:
        """Return a point at which the Lagrangian is least; of points that tie, any one.

        Examples
        --------
        >>> round(DualFunction(abs, lambda x: 1 - x, interval=(-5, 5)).minimiser(3), 6)
        5.0
        """
        return self._lowest(multipliers, eq_multipliers)[1]

    def __repr__(self) -> str:
        return f"DualFunction(interval={self.interval}, samples={len(self._grid)})"

    def _sample(self, points: Array) -> Array:
        """A row for each point: f, then the values of g, then those of h."""
        columns = []
        for name, functions in self._functions.items():
            for function in functions:
                values = amounts([function(x) for x in points], name)
                columns.append(values.reshape(len(points), -1))
                if (undefined := np.isnan(columns[-1])).any():
                    x = points[undefined.any(axis=1)][0]
                    raise ValueError(f"{name} is NaN at x = {x:g}; keep the interval to its domain")
        return np.concatenate(columns, axis=1)

    def _usable_end(self, end: float, other: float) -> float:
        try:
            self._sample(np.array([end]))
        except ArithmeticError, ValueError:
            return float(np.nextafter(end + 1e-15 * (other - end), other))
        return end

    def _lowest(
        self, multipliers: ArrayLike | None, eq_multipliers: ArrayLike | None
    ) -> tuple[float, float]:
        equalities = self._table.shape[1] - 1 - self._inequalities
        prices = one_each(multipliers, "multipliers", self._inequalities, "g")
        if (prices < 0).any():
            raise ValueError(f"multipliers must not be negative, but one is {prices.min():g}")
        weights = np.concatenate(
            [[1], prices, one_each(eq_multipliers, "eq_multipliers", equalities, "h")]
        )
        used = weights != 0

        def lagrangian(terms: Array) -> Array:
            # Outside the domain of f it is inf, whatever the constraints are.
            total: Array = terms[:, used] @ weights[used]
            return np.where(terms[:, 0] == np.inf, np.inf, total)

        with np.errstate(all="ignore"):
            sampled = lagrangian(self._table)
            best = sampled.argmin()
            found = [(float(sampled[best]), float(self._grid[best]))]
            for i in _dips(sampled):
                around = self._grid[max(i - 1, 0) : i + 2]
                found.append(
                    _refine(lambda x: float(lagrangian(self._sample(np.array([x])))[0]), around)
                )
        return min(found)


def _dips(values: Array) -> list[int]:
    """Local minima of the samples that, going by their neighbours, could hide the lowest value."""
    padded = np.concatenate([values[1:2], values, values[-2:-1]])
    left, right = padded[:-2] - values, padded[2:] - values
    rise, best = np.maximum(left, right), values.argmin()
    is_dip = (left >= 0) & (right >= 0) & (rise > ROUNDING * abs(values))
    is_dip[best] = np.isfinite(values[best])
    is_dip[1:-1] &= values[1:-1] - rise[1:-1] <= values[best]
    return np.flatnonzero(is_dip).tolist()


def _refine(function: Callable[[float], float], around: Array) -> tuple[float, float]:
    from scipy.optimize import minimize_scalar

    def search(centre: float, low: float, high: float) -> tuple[float, float]:
        result = minimize_scalar(
            lambda offset: function(min(max(centre + offset, low), high)),
            bounds=(low - centre, high - centre),
            method="bounded",
            options={"xatol": 1e-7 * (high - low)},
        )
        return float(result.fun), float(min(max(centre + result.x, low), high))

    # Brent's method stops at 1e-8 of its variable, too early for a kink: go again from there.
    low, high = around[0], around[-1]
    first = search((low + high) / 2, low, high)
    (value, x), reach = first, 1e-6 * (high - low)
    near = max(low, x - reach), min(high, x + reach)
    if all(abs(function(end) - value) <= ROUNDING * abs(value) for end in near):
        return first
    return min(first, search(x, *near))

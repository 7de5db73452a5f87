"""How far a point and its multipliers are from the KKT conditions of a smooth problem."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array, float_scalar
from nablabook.derivatives import gradient
from nablabook.duality.constraints import Constraints, Function, one_each, stacked


@dataclass(frozen=True)
class KKTResiduals:
    """The largest error in each KKT condition, in the units of the problem. All are 0 at best.

    Attributes
    ----------
    stationarity : float
        The largest magnitude in the gradient of f + λᵀg + νᵀh.
    feasibility : float
        The largest of the gᵢ above zero and the magnitudes of the hⱼ.
    dual_feasibility : float
        How far the lowest λᵢ is below zero.
    slackness : float
        The largest magnitude of a product λᵢgᵢ.
    error : float
        How far `stationarity` may be off, since it comes from a numerical derivative.

    Examples
    --------
    >>> found = kkt_residuals(lambda x: x**2, 0, g=lambda x: 1 - x, multipliers=0)
    >>> found.feasibility, found.slackness, found.worst
    (1.0, 0.0, 1.0)
    """

    stationarity: float
    feasibility: float
    dual_feasibility: float
    slackness: float
    error: float

    @property
    def worst(self) -> float:
        """A bound on all four residuals that allows for `error`."""
        others = (self.feasibility, self.dual_feasibility, self.slackness)
        return max(self.stationarity + self.error, *others)

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value:.3g}" for name, value in vars(self).items())
        return f"KKTResiduals({shown})"


def kkt_residuals(
    f: Function,
    x: ArrayLike,
    g: Constraints = None,
    multipliers: ArrayLike | None = None,
    h: Constraints = None,
    eq_multipliers: ArrayLike | None = None,
) -> KKTResiduals:
    """Measure the KKT conditions of minimising f subject to g(x) ≤ 0 and h(x) = 0.

    Parameters
    ----------
    f : callable
        The objective. Like g and h it must be smooth, and defined on all sides of `x`.
    x : array_like
        The point, of any shape.
    g, h : callable or list of callables, optional
        Each returns a number or an array.
    multipliers, eq_multipliers : array_like
        λ and ν in f + λᵀg + νᵀh: one for each value of g and of h, in order.

    Notes
    -----
    Zero residuals prove a minimum only if f and g are convex and h is affine; otherwise a
    maximum or a saddle passes too. A minimum at which no constraint qualification holds may
    have no multipliers that pass.

    Examples
    --------
    >>> disc = lambda x: x @ x - 2
    >>> kkt_residuals(sum, [-1, -1], disc, 0.5).worst < 1e-7
    True
    >>> round(kkt_residuals(sum, [-1, -1], disc, 2).stationarity, 6)
    3.0
    """
    if not callable(f):
        raise TypeError(f"f must be a function, not {f!r}")
    point = float_array(x, "x")
    inequalities, equalities = stacked(g, "g"), stacked(h, "h")
    float_scalar(f(point.copy()[()]), "f(x)")
    g_values = float_array(inequalities(point.copy()[()]), "g(x)")
    h_values = float_array(equalities(point.copy()[()]), "h(x)")
    prices = one_each(multipliers, "multipliers", len(g_values), "g")
    eq_prices = one_each(eq_multipliers, "eq_multipliers", len(h_values), "h")
    priced = prices != 0

    # Differentiated apart, each part is judged against its own rounding; their sum is flat.
    parts = [f]
    if priced.any():
        parts.append(lambda at: prices[priced] @ inequalities(at)[priced])
    if eq_prices.any():
        parts.append(lambda at: eq_prices @ equalities(at))
    slopes = [gradient(part, point) for part in parts]
    return KKTResiduals(
        stationarity=_largest(abs(sum(slope.value for slope in slopes))),
        feasibility=max(_largest(g_values), _largest(abs(h_values))),
        dual_feasibility=_largest(-prices),
        slackness=_largest(abs(prices * g_values)),
        error=_largest(sum(slope.error for slope in slopes)),
    )


def _largest(values: Array | float) -> float:
    """At least zero; and infinite where a derivative could not be found."""
    largest = float(np.max(values, initial=0))
    return np.inf if np.isnan(largest) else largest + 0.0

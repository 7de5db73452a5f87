"""The textbook differences at one fixed step, for studying how their errors behave.

To get a derivative, call `gradient` or `hessian`, which choose the step.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, positive_scalar

from .tables import require_room


def forward_difference(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a gradient or Jacobian by (f(x + h eᵢ) − f(x)) / h, whose error is O(h).

    Rounding takes over below about h = 1e-8, for a function of unit scale.

    Examples
    --------
    >>> forward_difference(lambda x: x @ x, [1, 2], 0.5)
    array([2.5, 4.5])
    """
    point, h = float_array(x, "x"), positive_scalar(h, "h")
    return _for_each_move(lambda u: (_at(f, point + u) - _at(f, point)) / h, point, h)


def central_difference(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a gradient or Jacobian by (f(x + h eᵢ) − f(x − h eᵢ)) / 2h, whose error is O(h²).

    Rounding takes over below about h = 1e-5, for a function of unit scale.

    Examples
    --------
    >>> central_difference(lambda x: x @ x, [1, 2], 0.5)
    array([2., 4.])
    """
    point, h = float_array(x, "x"), positive_scalar(h, "h")
    return _for_each_move(lambda u: (_at(f, point + u) - _at(f, point - u)) / (2 * h), point, h)


def forward_hessian(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a Hessian by (f₊₊ − f₊₀ − f₀₊ + f₀₀) / h², whose error is O(h).

    This is a forward difference of forward differences. It is exact only on quadratics.

    Examples
    --------
    >>> forward_hessian(lambda x: x[0] ** 3, [1], 0.5)
    array([[9.]])
    """
    require_room("Hessian", np.size(x), np.size(x))
    return forward_difference(lambda point: forward_difference(f, point, h), x, h)


def central_hessian(f: Callable[[Array], Any], x: Any, h: float) -> Array:
    """Estimate a Hessian by (f₊₊ − f₊₋ − f₋₊ + f₋₋) / 4h², whose error is O(h²).

    This is a central difference of central differences. Rounding takes over below about h = 1e-4.

    Examples
    --------
    >>> central_hessian(lambda x: x[0] ** 3, [1], 0.5)
    array([[6.]])
    """
    require_room("Hessian", np.size(x), np.size(x))
    return central_difference(lambda point: central_difference(f, point, h), x, h)


def _at(f: Callable[[Array], Any], point: Array) -> Array:
    return float_array(f(point.copy()), "f(x)", allow="anything").copy()


def _for_each_move(difference: Callable[[Array], Array], point: Array, h: float) -> Array:
    if point.size == 0:
        raise ValueError("x must have at least one entry, but it is empty")
    columns = []
    for index in np.ndindex(point.shape):
        move = np.zeros(point.shape)
        move[index] = h
        columns.append(difference(move))
    return np.stack(columns, axis=-1).reshape(columns[0].shape + point.shape)

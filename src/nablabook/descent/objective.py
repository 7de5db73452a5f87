"""The caller's function and its derivatives, as the methods see them: flat, checked and counted."""

import sys
from collections.abc import Callable
from math import inf, isfinite, nan
from typing import Any, NamedTuple

import numpy as np

from nablabook.arrays import Array, float_array, float_scalar, precision_of
from nablabook.derivatives import RunningGradient

ROUNDINGS = 16
MAX_REMEMBERED = 10  # variables, beyond which the early points of a run are not kept
_RAISED = float("nan")  # told from a NaN of the caller's by its identity
_PAIRS = (tuple, list)
_MATH_DOMAIN_ERRORS = ("math domain error", "expected a ")


class Point(NamedTuple):
    """A place, with the value and the gradient there."""

    x: Array
    value: float
    gradient: Array


class Objective:
    """A function to minimise, which counts its calls and remembers the lowest value seen.

    On a small problem, `early` lists the first few points that `at` measured. Asking again about
    the array that was asked about last costs nothing. After the first call, an overflow, a domain
    error from `math` or a failed factorisation counts as a value of NaN.

    Parameters
    ----------
    f : callable
        The function.
    jac : callable, True or None
        Its gradient; True if `f` returns the value and the gradient; None to use differences.
    shape : tuple
        The shape in which `f` takes its argument. The methods always work on vectors.

    Examples
    --------
    >>> objective = Objective(lambda x: x @ x, lambda x: 2 * x)
    >>> objective.at(np.array([1.0, 2.0]))
    Point(x=array([1., 2.]), value=5.0, gradient=array([2., 4.]))
    >>> x = np.array([3.0, 0.0])
    >>> objective.value(x), objective.gradient(x), objective.value(x), objective.nfev
    (9.0, array([6., 0.]), 9.0, 2)
    >>> objective.assume(Point(x, 8.0, np.zeros(2)))
    >>> objective.at(x).value, objective.measured(x).value
    (8.0, 9.0)
    >>> f"{objective.noise(9.0):.0e}"
    '3e-14'
    """

    def __init__(
        self,
        f: Callable[..., Any],
        jac: Callable[..., Any] | bool | None = None,
        shape: tuple[int, ...] = (-1,),
    ) -> None:
        self.f, self.jac, self.shape = f, jac, shape
        self.differences = None if jac else RunningGradient(self._evaluate)
        self.nfev = self.njev = self.undefined = 0
        self.lowest: tuple[float, Array | None] = (inf, None)
        self.early: list[Point] = []
        self.epsilon = sys.float_info.epsilon
        self.cancelled = 0.0
        self._x: Array | None = None
        self._assumed: Array | None = None
        self._value: float | None = None
        self._gradient: Array | None = None

    def at(self, x: Array) -> Point:
        """Return the value and gradient at `x`. Where f is not finite the gradient is NaN."""
        is_new, value = x is not self._x, self.value(x)
        if not isfinite(value):
            return Point(x, value, np.full_like(x, nan))
        point = Point(x, value, self.gradient(x))
        if is_new and len(self.early) < 4 * len(x) <= 4 * MAX_REMEMBERED:
            self.early.append(point)
        return point

    def value(self, x: Array) -> float:
        """Return f(x)."""
        if x is not self._x:
            self._x, self._value, self._gradient = x, None, None
        if self._value is None:
            self._value = self._evaluate(x)
            if not isfinite(self._value):
                self.undefined += 1
            elif self._value < self.lowest[0]:
                self.lowest = (self._value, x)
        return self._value

    def gradient(self, x: Array) -> Array:
        """Return the gradient at `x`."""
        if x is not self._x:
            self._x, self._value, self._gradient = x, None, None
        if self._gradient is None:
            if self.differences is not None:
                self._gradient = self.differences(x, self._value)
                if self.differences.was_forward:
                    self._assumed = x
            elif callable(self.jac):
                self._gradient = self._flat(self._call(self.jac, x, self.njev), x)
            else:
                self.value(x)
                return self.gradient(x)
            self.njev += 1
        return self._gradient

    def assume(self, point: Point) -> None:
        """Remember an inferred `point` as if it were the last one measured."""
        self._x, self._value, self._gradient = point
        self._assumed = point.x

    def measured(self, x: Array) -> Point:
        """Return the same as `at`, but never what was assumed; and stop hurrying differences."""
        if self.differences:
            self.differences.hurried = False
        if x is self._assumed:
            self._x = self._assumed = None
        return self.at(x)

    def noise(self, value: float) -> float:
        """Return the change in f that rounding alone could cause, near a point where f is `value`.

        `cancelled` is the size of any terms inside f that are known to cancel.
        """
        return ROUNDINGS * self.epsilon * (abs(value) + self.cancelled)

    def _evaluate(self, x: Array) -> float:
        value = self._call(self.f, x, self.nfev)
        self.nfev += 1
        if self.jac is True:
            if value is _RAISED:
                value = nan, _RAISED
            elif not isinstance(value, _PAIRS) or len(value) != 2:
                raise TypeError("with jac=True, f must return a pair: the value and the gradient")
            number = self._scalar(value[0])
            self._gradient = self._flat(value[1] if isfinite(number) else _RAISED, x)
            self.njev += 1
            return number
        return self._scalar(value)

    def _call(self, function: Callable[..., Any], x: Array, earlier_calls: int) -> Any:
        try:
            # The copy protects the run from a function that writes to its argument.
            return function(x.reshape(self.shape).copy())
        except (ArithmeticError, ValueError) as error:
            outside = isinstance(error, ArithmeticError | np.linalg.LinAlgError)
            if earlier_calls and (outside or str(error).startswith(_MATH_DOMAIN_ERRORS)):
                return _RAISED
            raise

    def _scalar(self, value: object) -> float:
        if isinstance(value, float):
            return float(value)
        if isinstance(value, tuple) and self.jac is not True:
            raise TypeError("f returned a tuple; pass jac=True if it is the value and the gradient")
        self._note_precision(value, "f(x)")
        return float_scalar(value, "f(x)", allow="anything")

    def _flat(self, gradient: Any, x: Array) -> Array:
        if gradient is _RAISED:
            return np.full_like(x, nan)
        if type(gradient) is not np.ndarray or gradient.dtype is not x.dtype:
            self._note_precision(gradient, "jac(x)")
            gradient = float_array(gradient, "jac(x)", allow="anything")
        # A row for a column is harmless, but a transposed matrix would scramble the entries.
        if gradient.shape != x.shape:
            shaped = x.reshape(self.shape)
            if gradient.squeeze().shape != shaped.squeeze().shape:
                float_array(gradient, "jac(x)", shape=shaped.shape)
        # Always a copy, because the caller may fill the same buffer at each call.
        flat: Array = gradient.flatten()
        return flat

    def _note_precision(self, value: object, name: str) -> None:
        self.epsilon = max(self.epsilon, float(np.finfo(precision_of(value, name)).eps))

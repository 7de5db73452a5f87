"""Input checks for the rules that are called directly, kept apart to keep their code short."""

import functools
import inspect
from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, float_scalar, positive_scalar

type Check = Callable[[Any, str], Any]


def guarded[**Arguments, Result](
    **checks: Check,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Pass a rule's arguments through `check(value, name)` when it is called.

    A generator would otherwise complain only once it is read. An argument's name selects its
    check, unless `checks` gives another.
    """
    checks = _CHECKS | checks

    def decorate(rule: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(rule)

        @functools.wraps(rule)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            bound = signature.bind(*args, **kwargs)
            for name, value in bound.arguments.items():
                if name in checks:
                    bound.arguments[name] = checks[name](value, name)
            return rule(*bound.args, **bound.kwargs)

        return call

    return decorate


def function(value: object, name: str) -> Callable[..., Any]:
    """Accept anything that can be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, not a {type(value).__name__}")
    return value


def _like_x(value: object, name: str) -> Callable[..., Array]:
    """Accept a function, whose every result must be finite and shaped like its first argument."""
    call = function(value, name)

    def checked(x: Array, *rest: object) -> Array:
        result = call(x, *rest)
        usual = type(result) is np.ndarray and result.dtype == float and result.shape == x.shape
        # One dot product clears the usual case; the full check finds what to say otherwise.
        if usual and isfinite(np.vdot(result, result)):
            return result  # type: ignore[no-any-return]
        return float_array(result, f"{name}(x)", shape=x.shape)

    return checked


def non_negative(value: object, name: str) -> float:
    """Accept a finite number that is zero or more."""
    number = float_scalar(value, name)
    if number < 0:
        raise ValueError(f"{name} must not be negative, but it is {number}")
    return number


def fraction(value: object, name: str) -> float:
    """Accept a number in [0, 1)."""
    number = float_scalar(value, name)
    if not 0 <= number < 1:
        raise ValueError(f"{name} must be at least 0 and below 1, but it is {number}")
    return number


def _start(value: object, name: str) -> Array:
    start = float_array(value, name).copy()
    if not start.size:
        raise ValueError(f"{name} is empty")
    return start


def _steps(value: object, name: str) -> float | list[float] | Callable[[int], float]:
    """Accept a positive step, or a schedule, which may pass through zero as a warm-up does."""
    if callable(value):
        return lambda k: _scheduled(value(k), name, k)
    steps = float_array(value, name)
    if steps.size == 1:
        return positive_scalar(steps, name)
    if not steps.size:
        raise ValueError(f"{name} is empty; give at least one value")
    return [_scheduled(gamma, name, k) for k, gamma in enumerate(steps.ravel().tolist())]


def _scheduled(gamma: object, name: str, k: int) -> float:
    if isinstance(gamma, float) and gamma >= 0 and isfinite(gamma):
        return gamma
    return non_negative(gamma, f"{name} at k = {k}")


_CHECKS: dict[str, Check] = {
    "x": _start,
    "step": _steps,
    "fisher": function,
    "epsilon": positive_scalar,
    "weight_decay": non_negative,
    **dict.fromkeys(("beta1", "beta2"), fraction),
    **dict.fromkeys(("grad", "subgrad", "batch_grad", "prox", "project"), _like_x),
}

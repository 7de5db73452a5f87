"""`minimize`: check the arguments, run the loop, and report the outcome."""

from collections.abc import Callable
from math import inf, isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array, positive_scalar, whole_number

from .extremes import peak
from .guards import function
from .line_search import MAX_MAGNITUDE
from .loop import Run
from .methods import build_rule, method_name
from .objective import Objective
from .result import ADVICE, Result, Status
from .rules import Schedule
from .runs import MAX_ENTRIES

TOL = 1e-7
MAXITER = 50_000
MAX_WITHOUT_JAC = 20_000
SCIPY_DIFFERENCES = ("2-point", "3-point")


# Trial steps overflow and leave the domain as a matter of course.
@np.errstate(all="ignore")
def minimize(
    f: Callable[..., Any],
    x0: ArrayLike,
    jac: Callable[..., Any] | bool | str | None = None,
    hess: Callable[..., Any] | None = None,
    method: str | None = None,
    maxiter: int | None = None,
    callback: Callable[[Array], object] | None = None,
    *,
    tol: float | None = None,
    step: Schedule | None = None,
    momentum: float | None = None,
    keep_path: bool = False,
) -> Result:
    """Find a local minimiser of a smooth function without constraints.

    Success is checked, not assumed: the curvature around the answer is measured, and must put a
    minimum within `tol` of it. Beyond a few variables the curvature is only sampled, unless the
    run was long, so a saddle that is barely one can pass. The minimum need not be global. A kink
    or noise in f usually ends in the status "line-search", even at the true minimiser.

    Parameters
    ----------
    f : callable
        Takes an array with the shape of `x0` and returns a number. Outside its domain it may
        return NaN or infinity.
    x0 : array_like
        The start, of any shape.
    jac : callable or True, optional
        The gradient, with the shape of `x0`; or True if `f` returns the value and the gradient.
        Without it, or with SciPy's "2-point" or "3-point", each gradient takes one or two calls of
        `f` for each variable.
    hess : callable, optional
        The Hessian of the flattened variable. Only "newton" uses it.
    method : {"lbfgs", "cg", "newton", "gd", "adaptive", "momentum", "nesterov"}, optional
        The default is "lbfgs", unless `momentum`, `step` or `hess` implies "momentum", "gd" or
        "newton". Case and hyphens do not matter, and SciPy's "L-BFGS-B" means "lbfgs".
    maxiter : int, optional
        The most iterations to take; 50,000 by default, or as many as a kept path has room for.
    callback : callable, optional
        Called with a copy of each new iterate. It may raise StopIteration to end the run.
    tol : float, optional
        The error to aim for in x, relative to its size; 1e-7 by default.
    step : float, sequence or callable, optional
        For "gd", "momentum" and "nesterov", the step size: a number, a list whose last entry is
        kept, or a function of k = 0, 1, ... Without it they use the line search. For "adaptive",
        the first step to try.
    momentum : float, optional
        From 0 up to but not including 1. The default is 0.9 for "momentum" and k/(k + 3) for
        "nesterov".
    keep_path : bool
        Whether to return every iterate.

    Returns
    -------
    Result
        After a failure it holds the lowest point seen, and its `status` names the cause.

    Examples
    --------
    >>> result = minimize(lambda x: (x[0] - 1) ** 2 + 10 * (x[1] + 2) ** 2, [0, 0])
    >>> result.success, result.x.round(6)
    (True, array([ 1., -2.]))
    >>> print(minimize(lambda x: x**2, 1, jac=lambda x: 2 * x, method="gd", step=1.5).status)
    diverged
    """
    jac = _gradient_source(jac)
    start = _start(x0, jac)
    tol = TOL if tol is None else positive_scalar(tol, "tol")
    maxiter = _budget(maxiter, start.size if keep_path else 0)
    objective = Objective(function(f, "f"), jac, start.shape)
    name = method_name(method, hess, step, momentum)
    rule, searches = build_rule(name, objective, start.size, hess, step, momentum)
    if objective.differences:
        objective.differences.hurried = searches and name != "newton"
    path = [start]
    watchers = [path.append] if keep_path else []
    if callback is not None:
        watchers.append(function(callback, "callback"))

    def visit(x: Array) -> None:
        for watcher in watchers:
            watcher(x.reshape(start.shape).copy())

    _keep_freed_memory(start.size)
    run = Run(objective, rule, start.flatten(), visit if watchers else None)
    status = run.finish(tol, maxiter, may_move=searches)
    value, x = objective.lowest
    if status is Status.CONVERGED or x is None or run.value == value:
        value, x = run.value, run.x
    return Result(
        status,
        _message(status, run),
        x.reshape(start.shape),
        value,
        run.nit,
        objective.nfev,
        objective.njev,
        np.array(path) if keep_path else None,
    )


def _gradient_source(jac: object) -> Callable[..., Any] | bool | None:
    if isinstance(jac, (bool, np.bool_)):
        return bool(jac) or None
    if jac is None or (isinstance(jac, str) and jac in SCIPY_DIFFERENCES):
        return None
    if isinstance(jac, tuple):  # SciPy's third argument
        raise TypeError("jac must be a function, not a tuple; bind f's data with functools.partial")
    return function(jac, "jac")


def _budget(maxiter: int | None, kept_each_time: int) -> int:
    room = MAX_ENTRIES // kept_each_time if kept_each_time else inf
    if maxiter is None:
        return int(min(MAXITER, room - 1))
    if (maxiter := whole_number(maxiter, "maxiter")) >= room:
        raise ValueError(
            f"keep_path is limited to {MAX_ENTRIES:,} numbers, so with {kept_each_time:,} "
            f"variables maxiter must be below {room:,}"
        )
    return maxiter


def _start(x0: ArrayLike, jac: object) -> Array:
    start = float_array(x0, "x0")
    if not start.size:
        raise ValueError("x0 is empty")
    if peak(start.ravel()) > MAX_MAGNITUDE:
        raise ValueError(f"x0 has an entry beyond the limit of ±{MAX_MAGNITUDE:g}; rescale it")
    if jac is None and start.size > MAX_WITHOUT_JAC:
        raise ValueError(
            f"x0 has {start.size:,} entries, but numerical gradients are limited to "
            f"{MAX_WITHOUT_JAC:,}; pass jac"
        )
    return start


def _keep_freed_memory(size: int) -> None:
    """Stop glibc from returning long vectors to the system, only to fault them in again.

    It keeps up to twice the largest block that it has seen freed, if that was under 32 MB. This
    block is never touched, so it costs nothing. It can halve the time for a cheap f.
    """
    if size >= 10_000:
        np.empty(4_000_000)


def _message(status: Status, run: Run) -> str:
    if status is not Status.NON_FINITE or run.nit:
        return ADVICE[status]
    if not isfinite(value := run.start.value):
        return f"f is {'NaN' if np.isnan(value) else 'infinite'} at x0. Start inside its domain."
    if not np.isfinite(run.start.gradient).all():
        return "The gradient is NaN or infinite at x0. Start where f is smooth."
    return ADVICE[status]

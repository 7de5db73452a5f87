"""Turn the name of a method and its options into an update rule."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, positive_scalar
from nablabook.derivatives import hessian_from_gradient

from . import rules
from .conjugate_gradients import conjugate_gradients
from .guards import fraction, function, guarded
from .lbfgs import lbfgs
from .line_search import first_step
from .newton import newton
from .objective import Objective
from .searched import searched_momentum, searched_nesterov

type Rule = Callable[[Array], rules.Iterates]

OPTIONS = {
    "gd": ("step",),
    "adaptive": ("step",),
    "momentum": ("step", "momentum"),
    "nesterov": ("step", "momentum"),
    "cg": (),
    "newton": (),
    "lbfgs": (),
}
ALIASES = {"lbfgsb": "lbfgs"}  # SciPy's name, whose last letter stands for bounds
NEAREST = {"bfgs": "lbfgs", "newtoncg": "newton", "trustexact": "newton"}
FIXED_STEP: dict[str, Callable[..., rules.Iterates]] = {
    "gd": rules.gradient_descent,
    "momentum": rules.momentum,
    "nesterov": rules.nesterov,
}
MOMENTUM = 0.9
MAX_NEWTON = 5_000


def method_name(method: object, hess: object, step: object, momentum: object) -> str:
    """Return the method that was named or that the options imply, if it takes those options."""
    if method is None:
        implied = (("momentum", momentum), ("gd", step), ("newton", hess), ("lbfgs", True))
        method = next(name for name, option in implied if option is not None)
    if not isinstance(method, str):
        raise TypeError(f"method must be a string, not a {type(method).__name__}")
    name = method if method in OPTIONS else re.sub(r"[\s_-]", "", method.lower())
    name = ALIASES.get(name, name)
    if name not in OPTIONS:
        hint = f"; the nearest to it is {NEAREST[name]!r}" if name in NEAREST else ""
        raise ValueError(f"method must be one of {', '.join(OPTIONS)}, but it is {method!r}{hint}")
    for option, value in (("step", step), ("momentum", momentum)):
        if value is not None and option not in OPTIONS[name]:
            takers = ", ".join(other for other in OPTIONS if option in OPTIONS[other])
            raise ValueError(f"{option} does not apply to method {name!r}, only to {takers}")
    return name


def build_rule(
    name: str, objective: Objective, size: int, hess: Any, step: Any, momentum: Any
) -> tuple[Rule, bool]:
    """Return the rule, and whether it finds its own steps."""
    if name == "lbfgs":
        # A long memory saves evaluations, and takes time only when the vectors are long.
        memory = 30 if size <= 1000 else 10 if size <= 100_000 else 6
        return partial(lbfgs, objective, memory=memory), True
    if name == "cg":
        return partial(conjugate_gradients, objective), True
    if name == "newton":
        return partial(newton, objective, _hessian(objective, size, hess)), True
    if name == "adaptive":
        return partial(_adaptive, objective, None if step is None else _first(step)), True

    options: dict[str, Any] = {"momentum": MOMENTUM} if name == "momentum" else {}
    if momentum is not None:
        options["momentum"] = fraction(momentum, "momentum")
    if step is None:
        searched = searched_nesterov if name == "nesterov" else searched_momentum
        return partial(searched, objective, **options), True
    # A gradient that is not finite is a status here, and no error.
    checked = guarded(grad=function)(FIXED_STEP[name])
    return partial(checked, objective.gradient, step=step, **options), False


def _first(step: object) -> float:
    if callable(step):
        raise TypeError("step must be a number for method 'adaptive', which sets the later steps")
    return positive_scalar(step, "step")


def _adaptive(objective: Objective, step: float | None, x: Array) -> rules.Iterates:
    here = objective.at(x)
    step = step or first_step(here, here.gradient)
    return rules.adaptive(objective.value, objective.gradient, x, step)


def _numerical_hessian(objective: Objective, x: Array) -> Array:
    pulled = objective.gradient(x) != 0
    H = hessian_from_gradient(objective.gradient, x)
    # Noise must not couple a variable that f ignores to the rest, or the step would move it.
    used = pulled | (H.diagonal() != 0)
    return np.where(np.outer(used, used), H, 0)


def _hessian(objective: Objective, size: int, hess: object) -> Callable[[Array], Array]:
    if size > MAX_NEWTON:
        raise ValueError(
            f"x0 has {size:,} entries, but method 'newton' holds a dense Hessian and is limited "
            f"to {MAX_NEWTON:,}; use 'lbfgs'"
        )
    if hess is None:
        return partial(_numerical_hessian, objective)
    call, shape = function(hess, "hess"), objective.shape

    def matrix(x: Array) -> Array:
        H = call(x.reshape(shape).copy())
        H = float_array(H.toarray() if hasattr(H, "toarray") else H, "hess(x)", allow="anything")
        if H.shape != shape + shape and not H.size == size == 1:
            float_array(H, "hess(x)", shape=(size, size), allow="anything")
        H = H.reshape(size, size)
        return (H + H.T) / 2

    return matrix

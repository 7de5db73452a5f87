"""The value of one formula at a caller's inputs."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from nablabook.arrays import float_array

from .operation import ENTRYWISE
from .program import Program
from .reader import is_condition, read
from .table import CONSTANT_NAMES, TABLE
from .tree import Call, Node, variables, walk

# The intermediates of so many entries stay in the processor's cache, and below the size from which
# the allocator asks the system for new memory.
_BLOCK = 16_000


def evaluate(formula: str | Node, values: Mapping[str, object] | None = None) -> Any:
    """Return the value of a formula.

    Outside a function's domain the value is NaN or infinite, as in NumPy, without a warning.

    Parameters
    ----------
    formula : str or tree
        The formula.
    values : mapping, optional
        A number or an array for each variable. A size, as in ``eye(n)``, is a Python int.

    Examples
    --------
    >>> float(evaluate("x @ solve(A, x)", {"x": [2, 4], "A": [[2, 0], [0, 4]]}))
    6.0
    >>> evaluate("where(x > 0, x * log(x), inf)", {"x": [-1, 1]})
    array([inf,  0.])
    """
    node = read(formula) if isinstance(formula, str) else formula
    given = values or {}
    if taken := sorted(given.keys() & CONSTANT_NAMES):
        raise ValueError(f"{taken[0]} is a constant in a formula; give the variable another name")
    scope = {name: _value(given[name], name) for name in variables(node) if name in given}
    program = _program(node, tuple((name, np.ndim(value)) for name, value in scope.items()))
    try:
        with np.errstate(all="ignore"):
            return _run(program, node, scope)[()]
    except (ValueError, TypeError, OverflowError, IndexError) as error:
        shapes = ", ".join(f"{name} of shape {np.shape(value)}" for name, value in scope.items())
        raise ValueError(
            f"cannot evaluate the formula with {shapes or 'no input'}: {error}"
        ) from error


def _run(program: Program, node: Node, scope: Mapping[str, Any]) -> Any:
    """Return the result in new memory. Long arrays go through an entrywise formula in blocks."""
    kind = bool if is_condition(node) else float
    arrays = {name: value for name, value in scope.items() if getattr(value, "ndim", 0)}
    shape, *other_shapes = {array.shape for array in arrays.values()} or {()}
    if other_shapes or math.prod(shape) <= _BLOCK or not _is_entrywise(node):
        return np.array(program(scope)[0], kind)
    flat = {name: array.reshape(-1) for name, array in arrays.items()}
    result = np.empty(math.prod(shape), kind)
    for start in range(0, result.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        (result[block],) = program({**scope, **{name: flat[name][block] for name in flat}})
    return result.reshape(shape)


def _is_entrywise(node: Node) -> bool:
    calls = (each for each in walk(node) if isinstance(each, Call))
    return all(TABLE[call.function, len(call.arguments)].ranks == ENTRYWISE for call in calls)


def _value(value: object, name: str) -> Any:
    if type(value) is int and abs(value) < 2**31:
        return value
    return float_array(value, name, allow="anything")


@lru_cache(maxsize=256)
def _program(node: Node, ranks: tuple[tuple[str, int], ...]) -> Program:
    return Program([node], {name: (None,) * rank for name, rank in ranks})

"""Turn the NumPy expressions of the table into calls, without `eval`."""

import ast
import importlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .limits import GROWTH, limited

type Scope = dict[str, Any]
type Thunk = Callable[[Scope], Any]

#: The names by which the table reaches its libraries.
MODULES = {
    "np": "numpy",
    "linalg": "scipy.linalg",
    "sparse": "scipy.sparse",
    "spatial": "scipy.spatial",
    "special": "scipy.special",
}


def _in_numpy(value: Any) -> Any:
    # Python's own numbers would raise at 1/0, hang at 9**9**9 and turn complex at (-8)**0.5.
    return np.float64(value) if isinstance(value, (int, float, np.integer)) else value


def _indices(numbers: Any) -> Any:
    """The table converts only indices, which NumPy would truncate or count from the end."""
    indices = numbers.astype(np.intp)
    if (wrong := (indices != numbers) | (indices < 0)).any():
        raise ValueError(f"an index must be a whole number from 0, not {numbers[wrong][0]:g}")
    return indices


def _real_or_nan(array: Any) -> Any:
    return np.full(array.shape, np.nan) if array.imag.any() else array.real


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: _in_numpy(a) / b,
    ast.Pow: lambda a, b: _in_numpy(a) ** b,
    ast.MatMult: limited("matmul", operator.matmul),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def thunk(node: ast.expr | None) -> Thunk:
    """Return a function that computes `node` from the values of its names."""
    match node:
        case None:
            return lambda _: None
        case ast.Constant(value):
            return lambda _: value
        case ast.Name(name) if name in MODULES:
            module = importlib.import_module(MODULES[name])
            return lambda _: module
        case ast.Name(name):
            return operator.itemgetter(name)
        case ast.Attribute(owner, attribute):
            return _applied(operator.attrgetter(attribute), owner)
        case ast.UnaryOp(ast.USub(), operand):
            return _applied(operator.neg, operand)
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            return _applied(_OPERATORS[type(sign)], left, right)
        case ast.Subscript(owner, index):
            return _applied(operator.getitem, owner, index)
        case ast.Slice(lower, upper, step):
            return _applied(slice, lower, upper, step)
        case ast.Tuple(items):
            return _applied(lambda *values: values, *items)
    assert isinstance(node, ast.Call)
    return _called(node)


def _applied(function: Callable[..., Any], *nodes: ast.expr | None) -> Thunk:
    parts = [thunk(node) for node in nodes]
    if len(parts) == 1:
        (only,) = parts
        return lambda scope: function(only(scope))
    if len(parts) == 2:
        left, right = parts
        return lambda scope: function(left(scope), right(scope))
    return lambda scope: function(*[part(scope) for part in parts])


def _called(node: ast.Call) -> Thunk:
    match node.func:
        case ast.Attribute(ast.Name("np"), name) if name in GROWTH:
            return _applied(limited(name), *node.args)
        case ast.Attribute(numbers, "astype"):
            return _applied(_indices, numbers)
        case ast.Attribute(ast.Name("linalg"), "sqrtm"):
            root = importlib.import_module(MODULES["linalg"]).sqrtm
            return _applied(lambda matrix: _real_or_nan(root(matrix)), *node.args)
        case ast.Attribute(ast.Name(module), name) if module in MODULES:
            found = getattr(importlib.import_module(MODULES[module]), name)
            # Given only integer literals, these would return integers, which wrap round.
            if isinstance(found, np.ufunc) or name in ("where", "clip", "sum"):
                return _applied(lambda *values: found(*map(_in_numpy, values)), *node.args)
    function, parts = thunk(node.func), [thunk(argument) for argument in node.args]
    options = {str(keyword.arg): thunk(keyword.value) for keyword in node.keywords}
    return lambda scope: function(scope)(
        *[part(scope) for part in parts], **{key: part(scope) for key, part in options.items()}
    )

"""Read text into a tree of the formula language. Whatever is not in the table is refused."""

import ast
import difflib
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from typing import cast

from .interpreter import MODULES
from .syntax import MAX_DEPTH, MAX_TERMS, parse, too_large
from .table import CONDITIONS, CONSTANT_NAMES, SYNONYMS, TABLE
from .tree import Call, Definition, Name, Node, Number

#: An operand of a chain, after the name of the operation that joins it to those before.
type _Link = tuple[str, ast.expr]

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.And: "&",
    ast.BitOr: "|",
    ast.Or: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_MODULES = {"numpy", "math", "scipy", *MODULES}
_CONDITIONS = {operation.name for operation in CONDITIONS}


def read(text: str, functions: Collection[str] = ()) -> Node:
    """Read a formula into a tree of `Number`, `Name` and `Call`. Nothing in it is run.

    Parameters
    ----------
    text : str
        An expression in NumPy's syntax, of at most 10,000 characters, 100 levels of nesting
        and 2,000 terms in one sum. A sum of more than about fifty terms is added in groups.
    functions : collection of str, optional
        Names that may be called besides those of the table.

    Examples
    --------
    >>> read(" np.log(x) ")
    Call(function='log', arguments=(Name(name='x'),))
    >>> read("x^2")
    Traceback (most recent call last):
    ValueError: ^ is not a power in a formula: write ** instead
    """
    return _Reader(functions).node(parse(text), 1)


def read_definition(text: str, functions: Collection[str] = ()) -> Definition:
    """Read a named intermediate, or the factors of a factorisation.

    Examples
    --------
    >>> read_definition("w, U = eigh(S)").names
    ('w', 'U')
    """
    parts = re.fullmatch(r"\s*(\w+(?:\s*,\s*\w+)*)\s*=(?!=)(.*)", text, re.DOTALL)
    if not parts:
        raise ValueError(f"a definition looks like 'p = softmax(z)', but this is {text!r}")
    names = tuple(re.findall(r"\w+", parts[1]))
    for name in names:
        if read(name) != Name(name):
            raise ValueError(f"{name} cannot be defined: it is not the name of a variable")
    value = _Reader(functions, factors=len(names)).node(parse(parts[2]), 1)
    if len(names) > 1 and not is_factorisation(value):
        raise ValueError(f"only a factorisation defines several names, but this is {text!r}")
    return Definition(names, _as_number(value))


def is_condition(node: Node) -> bool:
    """Return whether the value of `node` is true or false."""
    return isinstance(node, Call) and node.function in _CONDITIONS


def is_factorisation(node: Node) -> bool:
    """Return whether `node` calls a function that is defined by an equation."""
    operation = isinstance(node, Call) and TABLE.get((node.function, len(node.arguments)))
    return bool(operation and operation.factors)


@dataclass(frozen=True)
class _Reader:
    functions: Collection[str]
    factors: int = 0

    def node(self, source: ast.expr, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise too_large()
        match source:
            case ast.Constant(value):
                return _number(value)
            case ast.Attribute(value, "T"):
                return _call("T", self.node(value, depth + 1))
            case ast.Name() | ast.Attribute():
                return _variable(source)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.node(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                return _call("neg", self.node(operand, depth + 1))
            case ast.BinOp(_, sign) if type(sign) in _SIGNS:
                return self.chain(_links(source), depth)
            case ast.BoolOp(sign, values):
                return self.chain([(_SIGNS[type(sign)], each) for each in values], depth)
            case ast.Compare(left, signs, rest) if all(type(sign) in _SIGNS for sign in signs):
                sides = [self.node(side, depth + len(signs)) for side in (left, *rest)]
                links = map(
                    _call, (_SIGNS[type(sign)] for sign in signs), sides, sides[1:], strict=False
                )
                return reduce(lambda a, b: _call("&", a, b), links)
            case ast.Call():
                return self.call(source, depth)
        raise _outside(source)

    def chain(self, links: list[_Link], depth: int) -> Node:
        """Join from the left. A long chain is halved, so that the tree stays shallow."""
        count, (name, first) = len(links), links[0]
        if count > MAX_TERMS:
            raise too_large()
        if name == "-":  # the second half of a sum
            name, first = "+", ast.UnaryOp(ast.USub(), first)
        if count > max((MAX_DEPTH - depth) // 2, 2):
            halves = links[: count // 2], links[count // 2 :]
            return _call(name, *(self.chain(half, depth + 1) for half in halves))
        result = self.node(first, depth + count - 1)
        for place, (name, source) in enumerate(links[1:], 1):
            result = _call(name, result, self.node(source, depth + count - place))
        return result

    def call(self, source: ast.Call, depth: int) -> Node:
        name = _bare_name(source.func)
        name = name if name in self.functions else SYNONYMS.get(name, name)
        if any((name, keyword.arg) != ("norm", "ord") for keyword in source.keywords):
            raise ValueError(f"{name} takes no keyword arguments in a formula")
        sources = [*source.args, *(keyword.value for keyword in source.keywords)]
        if name in ("max", "min") and len(sources) > 1:
            return self.chain([(name + "imum", each) for each in sources], depth)
        if name not in self.functions:
            _require_in_table(name, len(sources), self.factors if depth == 1 else 0)
        return _call(name, *(self.node(each, depth + 1) for each in sources))


def _links(source: ast.BinOp) -> list[_Link]:
    """Return all the terms of a sum, or the two operands of any other operator."""
    if not isinstance(source.op, ast.Add | ast.Sub):
        return [(_SIGNS[type(source.op)], each) for each in (source.left, source.right)]
    links, rest = [], cast(ast.expr, source)
    while isinstance(rest, ast.BinOp) and isinstance(rest.op, ast.Add | ast.Sub):
        links.append((_SIGNS[type(rest.op)], rest.right))
        rest = rest.left
    return [("+", rest), *reversed(links)]


def _call(name: str, *arguments: Node) -> Call:
    """Build a call in which conditions stand only where they are wanted."""
    wanted = {"where": 1, "indicator": 1, "&": 2, "|": 2}.get(name, 0)
    if not all(map(is_condition, arguments[:wanted])):
        raise ValueError(f"{name} needs a comparison, as in where((x > 0) & (x < 1), x, 0)")
    return Call(name, (*arguments[:wanted], *map(_as_number, arguments[wanted:])))


def _as_number(node: Node) -> Node:
    return Call("indicator", (node,)) if is_condition(node) else node


def _number(value: object) -> Number:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"a formula holds only real numbers, but this one holds {value!r}")
    if value > sys.float_info.max:
        raise ValueError("the formula holds a number too large for a float")
    return Number(value)


def _variable(source: ast.expr) -> Node:
    name = _bare_name(source)
    if name in CONSTANT_NAMES:
        return Call(name)
    if isinstance(source, ast.Attribute) or name in _MODULES or name.startswith("_"):
        raise _outside(source)
    return Name(name)


def _bare_name(source: ast.expr) -> str:
    """Return a name without the ``np.`` or ``scipy.special.`` before it."""
    if isinstance(source, ast.Name):
        return source.id
    if isinstance(source, ast.Attribute):
        owner = source.value
        while isinstance(owner, ast.Attribute) and owner.attr in _MODULES:
            owner = owner.value
        if isinstance(owner, ast.Name) and owner.id in _MODULES:
            return source.attr
    raise _outside(source)


def _require_in_table(name: str, count: int, factors: int) -> None:
    operation = TABLE.get((name, count))
    if operation is None:
        if forms := [each.signature for each in TABLE.values() if each.name == name]:
            raise ValueError(f"{name} is written {' or '.join(forms)}, not with {count} arguments")
        close = difflib.get_close_matches(name.lower(), [known for known, _ in TABLE], 1, 0.7)
        advice = f"; did you mean {close[0]}?" if close else ""
        raise ValueError(f"unknown function {name} in the formula{advice}")
    if operation.factors and len(operation.factors.split(",")) != factors:
        raise ValueError(f"{name} stands only in '{operation.factors} = {operation.signature}'")


def _outside(source: ast.expr) -> ValueError:
    try:
        return ValueError(f"{ast.unparse(source)} is not part of the formula language")
    except RecursionError:
        return too_large()

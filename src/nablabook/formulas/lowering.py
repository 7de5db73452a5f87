"""Expand a formula into NumPy statements: the ones that are both run and printed."""

import ast
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from .operation import Operation, returned_rank, variable_rank
from .stacks import is_stack, on_stacks
from .table import TABLE
from .tree import Call, Definition, Name, Node, Number, Returns, Shapes

# Naming a subformula at every so many levels keeps the statements shallow enough to print.
_LEVELS_PER_STATEMENT = 16


@dataclass(frozen=True)
class Statement:
    """An assignment, to one name or to several."""

    names: tuple[str, ...]
    value: ast.expr


class Lowering:
    """Collects statements, and the shapes of the names that they define."""

    def __init__(self, shapes: Shapes, reserved: Sequence[str] = ()) -> None:
        self.shapes = dict(shapes)
        self.statements: list[Statement] = []
        self._taken = {*shapes, *reserved}
        self._has_stacks = any(is_stack(Name(name), shapes) for name in shapes)

    def define(self, definition: Definition) -> None:
        start = len(self.statements)
        value, ranks = self._lower(definition.value, 1)
        parts = value.elts if isinstance(value, ast.Tuple) else [value]
        leading = (...,) if self._has_stacks and is_stack(definition.value, self.shapes) else ()
        for name, part, rank in zip(definition.names, parts, ranks, strict=True):
            if name in self.shapes:
                raise ValueError(f"{name} is defined twice")
            if not self._rename(part, name, start):
                self.statements.append(Statement((name,), part))
            self.shapes[name] = leading + (None,) * rank

    def expression(self, node: Node, depth: int = 1) -> tuple[ast.expr, int]:
        """Return the NumPy expression of `node` and its number of axes."""
        value, (rank,) = self._lower(node, depth)
        return (self._name(value) if depth % _LEVELS_PER_STATEMENT == 0 else value), rank

    def _rename(self, part: ast.expr, name: str, start: int) -> bool:
        """If `part` is a bare name that a template only passes on, assign `name` in its place."""
        for index, statement in enumerate(self.statements[start:], start):
            if isinstance(part, ast.Name) and part.id in statement.names:
                names = tuple(name if each == part.id else each for each in statement.names)
                self.statements[index] = Statement(names, statement.value)
                return True
        return False

    def _lower(self, node: Node, depth: int) -> tuple[ast.expr, list[int]]:
        if isinstance(node, Number):
            return ast.Constant(node.value if node.value < 2**53 else float(node.value)), [0]
        if isinstance(node, Name):
            return ast.Name(node.name), [variable_rank(node.name, self.shapes)]
        return self._call(node, depth)

    def _call(self, node: Call, depth: int) -> tuple[ast.expr, list[int]]:
        lowered = [self.expression(argument, depth + 1) for argument in node.arguments]
        values, ranks = [value for value, _ in lowered], [rank for _, rank in lowered]
        if isinstance(given := self.shapes.get(node.function), Returns):
            return ast.Call(ast.Name(node.function), values, []), [returned_rank(given, ranks)]
        operation = TABLE[node.function, len(values)]
        results = operation.result_ranks(ranks)
        if self._has_stacks and any(
            stacked := [is_stack(each, self.shapes) for each in node.arguments]
        ):
            operation = on_stacks(operation, ranks, stacked)
        return self._expand(operation, values), results

    def _expand(self, operation: Operation, values: list[ast.expr]) -> ast.expr:
        if not operation.numpy:
            raise ValueError("d(...) has a value only in a step of a derivation")
        statements, result, uses = _template(operation.numpy)
        bound = {
            parameter: self._name(value) if uses[parameter] > 1 else value
            for parameter, value in zip(operation.parameters, values, strict=True)
        }
        for statement in statements:
            names = tuple(map(self._fresh, statement.names))
            self.statements.append(Statement(names, _substitute(statement.value, bound)))
            bound |= {old: ast.Name(new) for old, new in zip(statement.names, names, strict=True)}
        return _substitute(result, bound)

    def _name(self, value: ast.expr) -> ast.expr:
        if isinstance(value, ast.Name | ast.Constant):
            return value
        name = self._fresh("term")
        self.statements.append(Statement((name,), value))
        return ast.Name(name)

    def _fresh(self, stem: str) -> str:
        name, count = stem, 1
        while name in self._taken:
            count += 1
            name = f"{stem}{count}"
        self._taken.add(name)
        return name


def names_in(value: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]


@cache
def _template(numpy: str) -> tuple[list[Statement], ast.expr, Counter[str]]:
    *assignments, last = ast.parse(numpy).body
    assert isinstance(last, ast.Expr)
    statements = [
        Statement(tuple(names_in(each.targets[0])), each.value)
        for each in assignments
        if isinstance(each, ast.Assign)
    ]
    values = [*(statement.value for statement in statements), last.value]
    return statements, last.value, Counter(name for value in values for name in names_in(value))


def _substitute(template: ast.expr, bound: Mapping[str, ast.expr]) -> ast.expr:
    def copy(part: object) -> object:
        match part:
            case ast.Name(name) if name in bound:
                return bound[name]
            case list():
                return [copy(each) for each in part]
            case ast.AST():
                return type(part)(**{key: copy(field) for key, field in ast.iter_fields(part)})
        return part

    result = copy(template)
    assert isinstance(result, ast.expr)
    return result

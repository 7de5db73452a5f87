"""Run formulas as NumPy statements, or print those very statements."""

import ast
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from .interpreter import MODULES, Thunk, thunk
from .lowering import Lowering, names_in
from .reader import read, read_definition
from .tree import Definition, Node, Shapes, functions_in, needed


class Program:
    """Formulas, with the intermediates that they need, expanded once into NumPy statements.

    Calling it with a mapping of values returns one result for each formula. It neither converts
    nor checks the values; `evaluate` does.

    Parameters
    ----------
    formulas : sequence of str or tree
        What to compute.
    shapes : mapping
        The shape of every variable. Only the number of axes matters. A shape that starts with
        ``...`` may have any leading axes.
    where : sequence of str, optional
        Named intermediates, such as ``"p = softmax(z)"``.

    Examples
    --------
    >>> import numpy as np
    >>> program = Program(["sym(B)"], {"A": ("n", "n")}, where=["B = A @ A"])
    >>> program({"A": np.array([[1.0, 2.0], [0.0, 1.0]])})
    [array([[1., 2.],
           [2., 1.]])]
    """

    def __init__(
        self, formulas: Sequence[str | Node], shapes: Shapes, where: Sequence[str | Definition] = ()
    ) -> None:
        functions = functions_in(shapes)
        nodes = [read(each, functions) if isinstance(each, str) else each for each in formulas]
        definitions = [
            read_definition(each, functions) if isinstance(each, str) else each for each in where
        ]
        lowering = Lowering(shapes, [name for each in definitions for name in each.names])
        for definition in needed(definitions, nodes):
            lowering.define(definition)
        self._results = [lowering.expression(node)[0] for node in nodes]
        self._statements = lowering.statements
        #: The shapes of the inputs, and of the intermediates that were needed.
        self.shapes = lowering.shapes
        used = {
            name
            for value in (*self._results, *(statement.value for statement in self._statements))
            for name in names_in(value)
        }
        self._modules = [name for name in MODULES if name in used]
        #: The names in `shapes` that the results depend on.
        self.inputs = tuple(name for name in shapes if name in used)

    def __call__(self, values: Mapping[str, Any]) -> list[Any]:
        scope = dict(values)
        statements, results = self._thunks
        for names, compute, finished in statements:
            if len(names) == 1:
                scope[names[0]] = compute(scope)
            else:
                scope.update(zip(names, compute(scope), strict=True))
            for name in finished:
                del scope[name]
        return [compute(scope) for compute in results]

    def code(self, name: str, parameters: Sequence[str], opening: Sequence[str] = ()) -> str:
        """Return a script that defines one function, whose body starts with `opening`.

        Examples
        --------
        >>> program = Program(["sym(B)"], {"A": ("n", "n")}, where=["B = A @ A"])
        >>> print(program.code("symmetric_square", ["A"]))
        def symmetric_square(A):
            B = A @ A
            return (B + B.T) / 2
        """
        imports = ["import numpy as np"] if "np" in self._modules else []
        if from_scipy := [module for module in self._modules if module != "np"]:
            imports.append(f"from scipy import {', '.join(from_scipy)}")
        body = [
            *opening,
            *(f"{', '.join(each.names)} = {_source(each.value)}" for each in self._statements),
            f"return {', '.join(map(_source, self._results))}",
        ]
        header = [*imports, "", ""] if imports else []
        indented = [f"    {line}".rstrip() for line in body]
        return "\n".join([*header, f"def {name}({', '.join(parameters)}):", *indented])

    @cached_property
    def _thunks(self) -> tuple[list[tuple[tuple[str, ...], Thunk, set[str]]], list[Thunk]]:
        """Each statement comes with the names that it uses last, whose memory can then go."""
        wanted = {*MODULES, *(name for result in self._results for name in names_in(result))}
        statements = []
        for each in reversed(self._statements):
            finished = set(names_in(each.value)) - wanted
            wanted |= finished
            statements.append((each.names, thunk(each.value), finished))
        return statements[::-1], [thunk(result) for result in self._results]


def _source(value: ast.expr) -> str:
    return ast.unparse(value).replace(".T.T", "").replace("'", '"')

"""``{source} module.function``: the real code of a function, without its docstring."""

import ast
import inspect
import pkgutil
import textwrap

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective


class SourceDirective(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        try:
            source = textwrap.dedent(inspect.getsource(pkgutil.resolve_name(self.arguments[0])))
        except (AttributeError, ImportError, TypeError, ValueError) as error:
            raise self.error(f"no source for {self.arguments[0]}: {error}") from error
        code = _without_docstrings(source)
        return [nodes.literal_block(code, code, language="python", classes=["listing"])]


def _without_docstrings(source: str) -> str:
    r"""Drop the lines of every docstring, those of inner functions too.

    >>> print(_without_docstrings("def one():\n    'Return one.'\n    return 1"))
    def one():
        return 1
    """
    dropped: set[int] = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            dropped.update(range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1))
    lines = enumerate(source.splitlines(), 1)
    return "\n".join(line for number, line in lines if number not in dropped)


def setup(app: Sphinx) -> None:
    app.add_directive("source", SourceDirective)

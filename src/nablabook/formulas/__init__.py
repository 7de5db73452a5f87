"""The formula language: one text is read, evaluated, printed as NumPy code and set in TeX."""

from .evaluation import evaluate
from .limits import MAX_ENTRIES
from .program import Program
from .reader import read, read_definition
from .syntax import MAX_DEPTH, MAX_LENGTH, MAX_TERMS
from .table import TABLE
from .tree import Call, Definition, Name, Node, Number, Returns, variables, walk
from .typesetter import typeset

__all__ = [
    "MAX_DEPTH",
    "MAX_ENTRIES",
    "MAX_LENGTH",
    "MAX_TERMS",
    "TABLE",
    "Call",
    "Definition",
    "Name",
    "Node",
    "Number",
    "Program",
    "Returns",
    "evaluate",
    "read",
    "read_definition",
    "typeset",
    "variables",
    "walk",
]

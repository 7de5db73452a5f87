"""The nodes of a formula. Operators are calls too, so three kinds of node are all there is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    """A literal, never negative: ``-2`` is the call ``neg(2)``."""

    value: int | float

    def __eq__(self, other: object) -> bool:
        # Programs are cached by their tree, and 2 can be a size where 2.0 cannot.
        return (
            isinstance(other, Number)
            and self.value == other.value
            and isinstance(self.value, int) == isinstance(other.value, int)
        )


@dataclass(frozen=True)
class Name:
    """A variable."""

    name: str


@dataclass(frozen=True)
class Call:
    """An operator, a function or a constant of the table, or a function that the caller gives."""

    function: str
    arguments: tuple[Node, ...] = ()


type Node = Number | Name | Call


@dataclass(frozen=True)
class Definition:
    """A named intermediate, ``p = softmax(z)``, or the factors in ``w, U = eigh(S)``."""

    names: tuple[str, ...]
    value: Node


@dataclass(frozen=True)
class Returns:
    r"""Stands in `shapes` for a function: the shape it returns, or None if it acts entrywise.

    Examples
    --------
    >>> from nablabook.formulas import typeset
    >>> print(typeset("f(x) @ x", {"x": ("n",), "f": Returns(("n",))}))
    f(x)^\top x
    """

    shape: Sequence[object] | None


type Shapes = Mapping[str, Sequence[object] | Returns]


def walk(node: Node) -> Iterator[Node]:
    """Yield `node` and everything below it, from left to right.

    Examples
    --------
    >>> list(walk(Call("neg", (Name("x"),))))[1:]
    [Name(name='x')]
    """
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting += node.arguments[::-1]


def variables(node: Node) -> tuple[str, ...]:
    """Return the names of a formula's variables, in the order in which they first appear.

    Examples
    --------
    >>> from nablabook.formulas import read
    >>> variables(read("y * log(x / y) + pi"))
    ('y', 'x')
    """
    return tuple(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Name)))


def needed(definitions: Sequence[Definition], nodes: Sequence[Node]) -> list[Definition]:
    """Return the definitions that `nodes` rest on, in their given order."""
    wanted = {name for node in nodes for name in variables(node)}
    kept = []
    for definition in reversed(definitions):
        if wanted.intersection(definition.names):
            wanted.update(variables(definition.value))
            kept.append(definition)
    return kept[::-1]


def functions_in(shapes: Shapes) -> list[str]:
    """Return the names that `shapes` declares to be functions."""
    return [name for name, shape in shapes.items() if isinstance(shape, Returns)]

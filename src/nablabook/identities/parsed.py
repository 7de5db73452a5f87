"""The formulas of an identity, read into trees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from nablabook.formulas import Call, Definition, Node, Program, read, read_definition

from .inputs import Inputs

_ATTEMPTS = 1000


class Kind(StrEnum):
    """Which derivative an identity states."""

    GRADIENT = "gradient"
    JACOBIAN = "jacobian"
    HESSIAN = "hessian"
    DIFFERENTIAL = "differential"


@dataclass(frozen=True)
class Step:
    """An equation of a derivation. Without a left side, that is d of the subject."""

    left: Node | None
    right: Node
    reason: str


@dataclass(frozen=True)
class Parsed:
    """Everything that is needed to run, verify and set one identity."""

    kind: Kind
    inputs: Inputs
    of: Node
    equals: Node
    #: What the derivation differentiates: `of`, or for a Hessian its gradient.
    subject: Node
    where: list[Definition]
    steps: list[Step]
    requires: Mapping[str, Node]

    def program(self, *nodes: Node) -> Program:
        return Program(nodes, self.inputs.shapes, self.where)

    def broken_requirement(self, values: Mapping[str, Any]) -> str | None:
        """Return the phrase of the first condition that `values` do not meet."""
        for phrase, condition in self._conditions.items():
            try:
                with np.errstate(all="ignore"):
                    if not np.all(condition(values)[0]):
                        return phrase
            except np.linalg.LinAlgError:
                return phrase
        return None

    def draw(self, rng: np.random.Generator, leading: tuple[int, ...] = ()) -> dict[str, Any]:
        """Return a value for every name that meets all the assumptions."""
        for _ in range(_ATTEMPTS):
            values = self.inputs.draw(rng, leading)
            if (broken := self.broken_requirement(values)) is None:
                return values
        raise ValueError(f"no random input in {_ATTEMPTS} meets the assumption that {broken}")

    @cached_property
    def _conditions(self) -> dict[str, Program]:
        return {phrase: self.program(node) for phrase, node in self.requires.items()}


def parse(
    kind: Kind,
    inputs: Inputs,
    formulas: tuple[str, str, str],
    where: Sequence[str],
    steps: Sequence[tuple[str, str]],
    requires: Mapping[str, str],
) -> Parsed:
    """Read an identity whose `formulas` are its function, its result and its subject."""
    functions = inputs.callables
    of, equals, subject = (read(text, functions) for text in formulas)
    return Parsed(
        kind,
        inputs,
        of,
        equals,
        subject,
        [read_definition(text, functions) for text in where],
        [_step(read(text, functions), reason) for text, reason in steps],
        {phrase: read(text, functions) for text, phrase in requires.items()},
    )


def replace_differentials(node: Node, replacement: Callable[[Node], Node]) -> Node:
    """Return `node` with ``replacement(u)`` in place of each ``d(u)``."""
    match node:
        case Call("d", (inner,)):
            return replacement(inner)
        case Call(function, arguments):
            parts = (replace_differentials(each, replacement) for each in arguments)
            return Call(function, tuple(parts))
    return node


def _step(node: Node, reason: str) -> Step:
    match node:
        case Call("==", (left, right)):
            return Step(left, right, reason)
    return Step(None, node, reason)

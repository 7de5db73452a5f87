"""Compare an identity's result, and every step, with numerical derivatives."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from nablabook.arrays import Array
from nablabook.derivatives import Verdict, jacobian
from nablabook.formulas import Call, Definition, Name, Node, Program
from nablabook.formulas.stacks import is_stack

from .parsed import Kind, Parsed, replace_differentials

#: How far the sides of a line may differ, and how rough they may be, relative to their size.
TOLERANCE = 1e-7
#: The leading axes of stacked inputs, draw by draw. The first has none, so it shows each rank.
_LEADING = [(), (2,), (3, 2)]


@dataclass(frozen=True)
class Verification:
    """The outcome of `Identity.verify`. It is truthy only when every line held on every draw.

    Attributes
    ----------
    verdict : {"right", "wrong", "unsure"}
        "unsure" if the numerical derivatives were too rough to tell, or nothing was drawn.
    message : str
        What was checked, or which line failed. It is the same on every machine.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from nablabook import catalogue
    >>> outcome = replace(catalogue["D2"], equals="2 * A @ x").verify()
    >>> print(bool(outcome), outcome.verdict, outcome.message)
    False wrong quadratic-form fails: the result disagrees with finite differences
    """

    verdict: Verdict
    message: str

    def __bool__(self) -> bool:
        return self.verdict is Verdict.RIGHT

    def __repr__(self) -> str:
        return self.message


def verify(name: str, parsed: Parsed, draws: int, rng: np.random.Generator) -> Verification:
    """Check every claim of an identity on `draws` random inputs."""
    if draws == 0:
        return Verification(Verdict.UNSURE, f"{name} is not verified: nothing was drawn")
    try:
        with np.errstate(all="ignore"):
            claims = _Claims(parsed)
            measured = np.array(
                [claims.measure(rng, axes) for axes in islice(cycle(_LEADING), draws)]
            )
    except ValueError as error:
        return Verification(Verdict.WRONG, f"{name} fails: {error}")
    size, difference, noise = measured.T
    # One draw's directional derivative may be near zero by chance, so all of them set the scale.
    allowed = TOLERANCE * size.max(axis=1, keepdims=True)
    wrong = (difference > allowed + 10 * noise).any(axis=1)
    right = (np.isfinite(allowed) & (difference <= allowed) & (noise <= allowed)).all(axis=1)
    labels = list(claims.equations)
    if wrong.any():
        reason = f"{labels[wrong.argmax()]} disagrees with finite differences"
        return Verification(Verdict.WRONG, f"{name} fails: {reason}")
    if not right.all():
        reason = f"finite differences are too rough to judge {labels[right.argmin()]}"
        return Verification(Verdict.UNSURE, f"{name} is not verified: {reason}")
    lines = f"the result and {_count(len(parsed.steps), 'step')}"
    reason = f"{lines} agree with finite differences on {_count(draws, 'random input')}"
    return Verification(Verdict.RIGHT, f"{name} holds: {reason}")


class _Claims:
    """The equations of an identity, with a placeholder for each d(...)."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed, self.inputs = parsed, parsed.inputs
        self.placeholders: dict[Node, str] = {}
        self.where = [Definition(each.names, self._lift(each.value)) for each in parsed.where]
        self.equations = {
            label: (self._lift(left), self._lift(right))
            for label, left, right in _equations(parsed)
        }
        self.differentiated = parsed.program(*self.placeholders)
        self.result = parsed.program(parsed.of, parsed.equals)
        self.programs: dict[str, Program] = {}

    def measure(
        self, rng: np.random.Generator, leading: tuple[int, ...]
    ) -> list[tuple[float, float, float]]:
        """Return each equation's size, difference and numerical noise on one draw."""
        values = self.parsed.draw(rng, leading)
        self._require_fit(values)
        best, shaken = self._differentials(values, rng)
        measured = []
        for label in self.equations:
            try:
                program = self._program(label, best)
                measured.append(_measure(program(values | best), program(values | shaken)))
            except ValueError as error:
                raise ValueError(f"{label} cannot be computed: {error}") from error
        return measured

    def _lift(self, node: Node) -> Node:
        return replace_differentials(node, self._placeholder)

    def _placeholder(self, differentiated: Node) -> Name:
        return Name(self.placeholders.setdefault(differentiated, f"_{len(self.placeholders)}"))

    def _program(self, label: str, differentials: dict[str, Array]) -> Program:
        if label not in self.programs:
            shapes = self.inputs.shapes | {
                name: (...,) * is_stack(node, self.differentiated.shapes)
                + differentials[name].shape
                for node, name in self.placeholders.items()
            }
            self.programs[label] = Program(self.equations[label], shapes, self.where)
        return self.programs[label]

    def _require_fit(self, values: dict[str, Any]) -> None:
        try:
            value, result = self.result(values)
        except ValueError as error:
            raise ValueError(f"the result cannot be computed: {error}") from error
        if not (np.isfinite(value).all() and np.isfinite(result).all()):
            raise ValueError("the function or the result is not finite on a random input")
        kind, wrt = self.parsed.kind, self.inputs.wrt
        inward, outward = np.shape(values[wrt]), np.shape(value)
        shapes = {Kind.HESSIAN: inward * 2, Kind.DIFFERENTIAL: outward}
        if np.shape(result) != shapes.get(kind, outward + inward):
            raise ValueError(f"the result does not have the shape of the {kind}")
        if kind is Kind.GRADIENT and not self.inputs.spaces[wrt].allows(np.asarray(result)):
            raise ValueError(f"the result is not a direction in which {wrt} can move")

    def _differentials(
        self, values: dict[str, Any], rng: np.random.Generator
    ) -> tuple[dict[str, Array], dict[str, Array]]:
        """Return every d(...), and each again with its estimated error added at random."""
        wrt = self.inputs.wrt
        point, direction = values[wrt], values[self.inputs.direction]
        at_point = self.differentiated(values)
        ends = np.cumsum([np.size(part) for part in at_point])

        def along(t: Array) -> Array:
            try:
                parts = self.differentiated(values | {wrt: point + t * direction})
            except np.linalg.LinAlgError:
                return np.full(ends[-1], np.nan)
            return np.concatenate([np.ravel(part) for part in parts])

        def named(flat: Array) -> dict[str, Array]:
            parts = map(np.reshape, np.split(flat, ends[:-1]), map(np.shape, at_point), strict=True)
            return dict(zip(self.placeholders.values(), parts, strict=True))

        slope = jacobian(along, 0.0)
        return named(slope.value), named(slope.value + slope.error * rng.choice([-1, 1], ends[-1]))


def _equations(parsed: Parsed) -> Iterator[tuple[str, Node, Node]]:
    direction = Name(parsed.inputs.direction)
    change = Call("d", (parsed.subject,))
    pairing = "inner" if parsed.inputs.spaces[parsed.inputs.wrt].lengths else "*"
    if parsed.kind is Kind.HESSIAN:
        yield "the gradient", Call("d", (parsed.of,)), Call(pairing, (parsed.subject, direction))
    if parsed.kind is Kind.DIFFERENTIAL:
        yield "the result", change, parsed.equals
    else:
        product = pairing if parsed.kind is Kind.GRADIENT else "@"
        yield "the result", change, Call(product, (parsed.equals, direction))
    for number, step in enumerate(parsed.steps, 1):
        yield f"step {number}", step.left or change, step.right


def _measure(sides: list[Any], shaken: list[Any]) -> tuple[float, float, float]:
    left, right = sides
    if np.shape(left) != np.shape(right):
        raise ValueError("its two sides differ in shape")
    noise = (shaken[0] - left) - (shaken[1] - right)
    return np.abs(sides).max(), np.abs(left - right).max(), np.abs(noise).max()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)

"""Read a claimed derivative into one matrix: a row for each output, a column for each entry."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, precision_of

from .precision import epsilon_of
from .results import Check, Mistake, Verdict
from .sampling import Sampler
from .variables import Block, Path, leaves, subscript, unravel


@dataclass(frozen=True)
class Part:
    """One array of the claim, and the rows and columns that it fills."""

    rows: Block
    columns: Block

    @property
    def path(self) -> Path:
        return self.rows.path + self.columns.path

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows.shape + self.columns.shape

    @property
    def place(self) -> tuple[slice, slice]:
        return self.rows.span, self.columns.span

    @property
    def flat_shape(self) -> tuple[int, int]:
        return math.prod(self.rows.shape), math.prod(self.columns.shape)

    def untranspose(self, array: Array) -> Array | None:
        """Undo a transposition, if the shape of `array` allows that it suffered one."""
        if not self.rows.shape:
            return array.mT if array.ndim >= 2 and array.mT.shape == self.shape else None
        if array.shape in (self.columns.shape + self.rows.shape, self.flat_shape[::-1]):
            return array.reshape(self.flat_shape[::-1]).T
        return None


@dataclass(frozen=True)
class Claim:
    """A claimed derivative, and the precision in which it was computed.

    If one array came in a transposed shape, `matrix` has it turned back and `misshapen` says so.
    `formula` is the function that made the claim, if it was given as one.
    """

    name: str
    matrix: Array
    parts: list[Part]
    shapes: list[tuple[int, ...]]
    epsilon: float
    misshapen: Check | None
    formula: Callable[..., Any] | None

    @property
    def order(self) -> int:
        return 2 if self.name == "Hessian" else 1

    def part_at(self, row: int, column: int) -> Part:
        return next(
            p for p in self.parts if row < p.rows.span.stop and column < p.columns.span.stop
        )

    def locate(self, row: int, column: int) -> tuple[Path, tuple[int, ...]]:
        """Return the keys and the index of an entry, in the layout that the caller used."""
        part = self.part_at(row, column)
        within = (row - part.rows.span.start) * part.flat_shape[1] + column
        shape = self.shapes[self.parts.index(part)]
        return part.path, unravel(within - part.columns.span.start, shape)

    def entry_at(self, point: Any, row: int, column: int) -> float:
        """Evaluate the formula at another point, and return one entry."""
        assert self.formula is not None
        path, index = self.locate(row, column)
        array = float_array(
            _dense(dict(leaves(self.formula(point)))[path]), "claimed", allow="anything"
        )
        return float(array.item(*index) if array.size > 1 else array.item())


def read_claim(
    claimed: Any, sampler: Sampler, name: str, formula: Callable[..., Any] | None
) -> Claim | Check:
    """Return the claim, or the verdict on one whose keys or shapes cannot be right."""
    columns, arrays = sampler.variables.blocks, dict(leaves(claimed))
    outputs = Block((), sampler.shape, slice(0, sampler.centre.size), np.float64)
    rows = columns if name == "Hessian" else [outputs]
    parts = [Part(row, column) for row in rows for column in columns]
    if arrays.keys() != (paths := {part.path for part in parts}):
        odd = min(arrays.keys() ^ paths, key=lambda path: (path not in paths, repr(path)))
        fault = "is missing" if odd in paths else "matches nothing in x"
        return _misshapen(f"The keys differ from those of x: {subscript('claimed', odd)} {fault}.")
    matrix = np.empty((rows[-1].span.stop, sampler.x.size))
    shapes, epsilon, misshapen = [], sampler.variables.epsilon, None
    for part in parts:
        label, given = subscript("claimed", part.path), _dense(arrays[part.path])
        array = float_array(given, label, allow="anything")
        epsilon = max(epsilon, epsilon_of(array), float(np.finfo(precision_of(given, label)).eps))
        fits = array.shape == part.shape or array.size == math.prod(part.shape) == 1
        fits |= name != "gradient" and array.shape == part.flat_shape
        shapes.append(array.shape if fits and array.size > 1 else part.shape)
        if not fits:
            misshapen = _misshapen(f"{label} has shape {array.shape}, not {part.shape}.")
            if (turned := part.untranspose(array)) is None:
                return misshapen
            array = turned
        matrix[part.place] = array.reshape(part.flat_shape)
    return Claim(name, matrix, parts, shapes, epsilon, misshapen, formula)


def _dense(given: Any) -> Any:
    return given.toarray() if hasattr(given, "toarray") else given


def _misshapen(message: str) -> Check:
    return Check(Verdict.WRONG, message, Mistake.SHAPE)

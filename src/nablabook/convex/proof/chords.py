"""Look for a chord that the graph rises above. Floats suggest one and intervals confirm it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from nablabook.arrays import Array
from nablabook.formulas import Node, evaluate

from . import intervals as iv
from .algebra import hessian
from .budget import Budget
from .domain import satisfies
from .intervals import Box, Interval
from .pieces import resolved
from .ranges import UndefinedError, Values
from .subdivision import Point, centre
from .terms import Term
from .translate import Condition, exact

_ROUND_NUMBERS = (0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 4, -4, 0.1, -0.1, 10, -10)
_CHORDS = 1500
# The ends of a chord, in steps from a point: across a dent, up to a jump, and astride a pole.
_SPANS = ((-1, 1), (0, 1), (-1, 0), (-1, 3), (-3, 1))


@dataclass(frozen=True)
class Chord:
    """Two points of the domain, midway between which the graph lies above their chord.

    Attributes
    ----------
    start : dict
        The value of each variable at one end, meant as the decimal that it prints as.
    end : dict
        The same at the other end.
    excess : float
        How far the graph is above the chord at the midpoint, from interval arithmetic.

    Examples
    --------
    >>> from nablabook import convexity
    >>> chord = convexity("x**4 - 3*x**2").witness
    >>> chord.start, chord.middle, chord.end, chord.excess
    ({'x': 0.0}, {'x': 0.5}, {'x': 1.0}, 0.3125)
    """

    start: dict[str, float]
    end: dict[str, float]
    excess: float

    @property
    def middle(self) -> dict[str, float]:
        """The point midway between the ends."""
        return {name: value / 2 + self.end[name] / 2 for name, value in self.start.items()}


@dataclass(frozen=True)
class Search:
    """The search for a chord of one formula on one box."""

    tree: Node
    term: Term
    conditions: list[Condition]
    box: Box
    budget: Budget

    def by_sampling(self) -> Chord | None:
        """Try chords between round numbers, which are easy to check, then chords of all sizes."""
        for sampler in (_round_chords, _scattered_chords):
            with np.errstate(all="ignore"):
                starts, ends = sampler(tuple(self.box.values()))
                points = np.concatenate([starts, ends, starts / 2 + ends / 2], axis=1)
                values = evaluate(self.tree, dict(zip(self.box, points, strict=True)))
                first, last, middle = np.broadcast_to(values, points.shape[1]).reshape(3, -1)
                excess = middle - first / 2 - last / 2
                share = excess / (abs(first) + abs(last) + abs(middle))
            (failing,) = np.nonzero(share > 1e-12)
            clearest = failing[np.argsort(-share[failing], kind="stable")]
            simplest = failing[:3]
            order = (
                (simplest, clearest[:4]) if sampler is _round_chords else (clearest[:4], simplest)
            )
            for index in np.concatenate(order):
                if chord := self._shortest_form(starts[:, index], ends[:, index]):
                    return chord
        return None

    def near(self, suspect: Point) -> Chord | None:
        """Try ever shorter chords at a point, without floats, in which a small dent would drown."""
        at = centre(self.box) | suspect
        if not all(-1e300 < value < 1e300 for value in at.values()):
            return None
        middle = np.array([float(value) for value in at.values()])
        reach = 10.0 ** np.ceil(np.log10(abs(middle).max() or 1.0))
        for direction in self._directions(at):
            for digits in (*range(17), *range(20, 100, 8)):
                step = direction * reach / 10.0**digits
                if (middle + step == middle).all():
                    break
                for start, end in _SPANS if self.term.kinked or self.conditions else _SPANS[:1]:
                    if chord := self._confirmed(middle + start * step, middle + end * step):
                        return chord
        return None

    def _shortest_form(self, *ends: Array) -> Chord | None:
        rounded = (np.array([float(f"{value:.3g}") for value in end]) for end in ends)
        return self._confirmed(*rounded) or self._confirmed(*ends)

    def _confirmed(self, start: Array, end: Array) -> Chord | None:
        """Return the chord if the formula is defined at its ends and middle, and above it there."""
        if not np.isfinite(np.array([start, end])).all():
            return None
        ordered = sorted([start.tolist(), end.tolist()])
        ends = [dict(zip(self.box, each, strict=True)) for each in ordered]
        first, last = ({name: exact(value) for name, value in each.items()} for each in ends)
        if not all(self.box[name].surrounds(at[name]) for at in (first, last) for name in at):
            return None
        middle: Point = {name: Fraction(first[name] + last[name], 2) for name in first}
        try:
            chord = iv.scale(iv.add(self._value(first), self._value(last)), Fraction(-1, 2))
            excess = iv.add(self._value(middle), chord)
        except UndefinedError:
            return None
        return Chord(ends[0], ends[1], float(min(excess.low, 1e308))) if excess.low > 0 else None

    def _value(self, at: Point) -> Interval:
        values = Values(at, self.budget)
        if not all(satisfies(values(each.term), each.need) for each in self.conditions):
            raise UndefinedError
        return values(self.term)

    def _directions(self, at: Point) -> Iterator[Array]:
        """Yield the direction of least curvature, if there is a choice, and then each axis."""
        values = Values(at, self.budget)
        if len(at) > 1:
            try:
                term = resolved(self.term, lambda test, _: -1 if values(test).negative else 1)
                rows = hessian(term, list(at), self.budget)
                matrix = np.array([[float(values(entry).low) for entry in row] for row in rows])
            except UndefinedError, OverflowError:
                matrix = np.eye(len(at))
            with np.errstate(all="ignore"):
                units = np.where(matrix.diagonal(), abs(matrix.diagonal()) ** -0.5, 1.0)
                matrix *= np.outer(units, units)
            if np.isfinite(matrix).all():
                direction = units * np.linalg.eigh(matrix).eigenvectors[:, 0]
                yield direction / direction[abs(direction).argmax()]
        yield from np.eye(len(at))


@cache
def _draws(count: int) -> Array:
    return np.random.default_rng(0).random((4, count, _CHORDS))


def _round_chords(sides: tuple[Interval, ...]) -> tuple[Array, Array]:
    draws = _draws(len(sides))[:2, :, :200]
    # Early chords choose among the first few numbers, so the first to fail is a simple one.
    reach = np.linspace(3, len(_ROUND_NUMBERS), draws.shape[-1])
    chords = np.empty_like(draws)
    for index, side in enumerate(sides):
        low, high = float(side.low), float(side.high)
        inside = [value for value in _ROUND_NUMBERS if low < value < high]
        if len(inside) < 5:
            inside += [float(f"{value:.3g}") for value in _spread(side, np.linspace(0.1, 0.9, 9))]
        choice = (draws[:, index] * np.minimum(reach, len(inside))).astype(int)
        chords[:, index] = np.nan_to_num(inside)[choice]
    return chords[0], chords[1]


def _scattered_chords(sides: tuple[Interval, ...]) -> tuple[Array, Array]:
    place, other, length, size = _draws(len(sides))
    # Half the chords are of ordinary size. The others reach very near to zero and very far.
    unit = np.where(np.arange(_CHORDS) < _CHORDS // 2, 2.0, 10.0 ** (30 * size[0] - 15))
    starts, targets = (
        np.array([_spread(side, row, unit) for side, row in zip(sides, draws, strict=True)])
        for draws in (place, other)
    )
    return starts, starts + (targets - starts) * length[0] ** 3


def _spread(side: Interval, shares: Array, unit: Array | float = 1.0) -> Array:
    """Map shares of (0, 1) into an interval, most of them within `unit` of its point nearest 0."""
    low, high = float(side.low), float(side.high)
    origin = min(max(0.0, low), high)
    first, last = np.arctan((low - origin) / unit), np.arctan((high - origin) / unit)
    points: Array = origin + unit * np.tan(first + shares * (last - first))
    return points

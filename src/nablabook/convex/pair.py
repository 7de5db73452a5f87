"""A function and its conjugate, written once, to be typeset and verified."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nablabook.arrays import Array, whole_number
from nablabook.derivatives import Verdict
from nablabook.formulas import Program, typeset
from nablabook.identities import Verification
from nablabook.identities.matrices import Symmetric
from nablabook.identities.spaces import Scalar, Space

from .supremum import Peak, in_space, on_the_line

TOLERANCE = 1e-5
_NO_VALUE = "the formula is NaN there; write s*log(s) as xlogy(s, s), or narrow the domain"
_NO_POINT = "the search met no point of the function's domain; give its Side a map `onto` it"
_OUT_OF_REACH = "the search was still climbing where it ends"
_BLOCKED = (
    "the search stopped where the function overflows or its domain ends; "
    "use a form that cannot overflow, such as softplus, or give its Side a map `onto` the domain"
)


@dataclass(frozen=True)
class Side:
    """One function of a pair.

    Attributes
    ----------
    formula : str
        Its value on its domain. Elsewhere it is infinite.
    domain : str
        The condition for being in the domain. Empty means everywhere.
    onto : str
        A map onto the domain that leaves the domain's own points alone. A search needs it where
        the domain is thin, or the supremum lies on a curved edge.

    Examples
    --------
    >>> interval = Side("0", domain="1 <= x <= 2", onto="clip(x, 1, 2)")
    >>> bool(Pair("interval", interval, Side("maximum(s, 2*s)")).verify())
    True
    """

    formula: str
    domain: str = ""
    onto: str = ""


@dataclass(frozen=True)
class Pair:
    """A closed convex function of x and its conjugate, a function of s. For matrices, X and S.

    Attributes
    ----------
    name : str
        What the function is called.
    function : Side
        Its `formula` and `domain`, in the formula language.
    conjugate : Side
        The same for its conjugate.
    space : Space
        Where the two variables live.
    given : mapping
        The space of each parameter.

    Examples
    --------
    >>> Pair("square", Side("x**2"), Side("s**2 / 4")).verify()
    square agrees with the supremum at 16 slopes, 0 of them outside the domain
    >>> bool(Pair("absolute value", Side("abs(x)"), Side("0", "abs(s) <= 2")).verify())
    False
    """

    name: str
    function: Side
    conjugate: Side
    space: Space = field(default_factory=Scalar)
    given: Mapping[str, Space] = field(default_factory=dict)

    @property
    def function_tex(self) -> tuple[str, str]:
        """The TeX of the function and of its domain, which is empty if that is everything.

        Examples
        --------
        >>> Pair("square", Side("x**2"), Side("s**2 / 4")).function_tex
        ('x^{2}', '')
        """
        return self._tex(self.function)

    @property
    def conjugate_tex(self) -> tuple[str, str]:
        """The TeX of the conjugate and of its domain.

        Examples
        --------
        >>> from nablabook.convex import pairs
        >>> print(*pairs["ReLU"].conjugate_tex, sep=" on ")
        0 on 0 \\le s \\le 1
        """
        return self._tex(self.conjugate)

    @property
    def assumptions(self) -> list[str]:
        """What the variable and the parameters must satisfy, as clauses in MyST.

        Examples
        --------
        >>> from nablabook.convex import pairs
        >>> pairs["log det"].assumptions
        ['$X$ is symmetric']
        """
        spaces = {self.variables[0]: self.space, **self.given}
        needs = {name: space.requirement() for name, space in spaces.items()}
        return [f"${typeset(name)}$ {need}" for name, need in needs.items() if need]

    def verify(self, draws: int = 2, size: int = 2) -> Verification:
        """Compare the conjugate with a supremum found by search, inside its domain and outside.

        Each draw takes new parameters, a random slope, and slopes on both sides of the domain's
        edge. This is evidence, not proof, and the search is reliable only for a `size`, the
        length of a vector, of two or three. They must agree to 1e-5, plus 1e-5 of the supremum.

        The verdict is "unsure" if the conjugate's formula is NaN where the supremum is finite, or
        if the search falls short for a reason that it can see: the function overflows, the
        maximiser lies beyond 1e8, or the domain needs a map `onto` it.

        Examples
        --------
        >>> bool(Pair("exponential", Side("exp(x)"), Side("xlogy(s, s) - s", "s >= 0")).verify())
        True
        """
        sizes = {"n": whole_number(size, "size", minimum=2)}
        rng = np.random.default_rng(0)
        claims, doubts = [], []
        with np.errstate(all="ignore"):
            for _ in range(whole_number(draws, "draws", minimum=1)):
                given = {name: _short(space.draw(rng, sizes)) for name, space in self.given.items()}
                trial = _Trial(self, given | sizes, self.space.shape(sizes), rng)
                for slope in trial.slopes():
                    claimed = float(trial.claimed(slope))
                    claims.append(claimed)
                    peak = trial.search(slope, claimed)
                    if _agrees(claimed, peak):
                        continue
                    where = f"at the slope {slope.tolist()}"
                    if cause := trial.doubt(claimed, peak):
                        doubts.append(f"{self.name} cannot be judged {where}: {cause}")
                        continue
                    found = math.inf if peak.rising else peak.value
                    values = f"the formula gives {claimed:.5g} but the supremum is {found:.5g}"
                    return Verification(Verdict.WRONG, f"{self.name} fails {where}: {values}")
        if doubts:
            return Verification(Verdict.UNSURE, doubts[0])
        outside = np.isinf(claims).sum()
        if outside == len(claims):
            return Verification(Verdict.UNSURE, f"{self.name}: no slope drawn was in the domain")
        counts = f"{len(claims)} slopes, {outside} of them outside the domain"
        return Verification(Verdict.RIGHT, f"{self.name} agrees with the supremum at {counts}")

    @cached_property
    def variables(self) -> tuple[str, str]:
        """The letters of the point and of the slope."""
        return ("X", "S") if len(self.space.lengths) == 2 else ("x", "s")

    @cached_property
    def shapes(self) -> dict[str, tuple[str, ...]]:
        """The shape of every name that the formulas may use."""
        given = {name: space.lengths for name, space in self.given.items()}
        return dict.fromkeys(self.variables, self.space.lengths) | given | {"n": ()}

    def _tex(self, side: Side) -> tuple[str, str]:
        domain = side.domain and typeset(side.domain, self.shapes)
        return typeset(side.formula, self.shapes), domain


class _Trial:
    """One choice of a pair's parameters."""

    def __init__(
        self, pair: Pair, given: dict[str, Any], shape: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        self.pair, self.given, self.shape, self.rng = pair, given, shape, rng
        x, s = pair.variables
        self.claimed = self._extended(pair.conjugate, s)
        self._onto_slopes = self._compiled(pair.conjugate.onto or s, s)
        self._onto = self._compiled(pair.function.onto or x, x)
        # Rounding may leave a point that was mapped onto the domain just outside it.
        self._function = self._extended(
            Side(pair.function.formula) if pair.function.onto else pair.function, x
        )
        entries = np.arange(math.prod(shape)).reshape(shape)
        # Entries that mirror each other share one coordinate of the search.
        shared = np.minimum(entries, entries.T) if isinstance(pair.space, Symmetric) else entries
        self._free, self._layout = np.unique(shared, return_inverse=True)

    def slopes(self) -> Iterator[Array]:
        """Yield a slope in the domain, and others astride its edge if it has one."""
        spread = self.rng.choice([0.3, 1.0, 2.0], 200)
        draws = (self.pair.space.project(c * self.rng.standard_normal(self.shape)) for c in spread)
        mapped = (_short(self._onto_slopes(draw)) for draw in draws)
        inside = (slope for slope in mapped if self.claimed(slope) < np.inf)
        if not self.shape:
            yield from np.arange(-2.0, 4.0)
        if (start := next(inside, None)) is None:
            yield np.zeros(self.shape)
            return
        yield start
        if not self.pair.conjugate.domain:
            yield 2 * next(inside, start)
            return
        # A line through two slopes of the domain stays in it, however thin it is, up to its edge.
        across = _short(self.pair.space.project(self.rng.standard_normal(self.shape)))
        for direction in (next(inside, start) - start, across, -across):
            yield from self._astride_edge(start, direction)

    def _astride_edge(self, start: Array, direction: Array) -> Array:
        """Return a slope on each side of the domain's edge, or a far one if the line meets none."""
        step = direction / 2 ** np.ceil(np.log2(16 * abs(direction).max() + 0.01))
        line: Array = start + np.multiply.outer(np.arange(1, 66), step)
        edge = next((k for k in range(64) if self.claimed(line[k]) == np.inf), 63)
        return line[[edge - 2, edge + 1] if edge > 1 else [edge + 1]]

    def search(self, slope: Array, claimed: float) -> Peak:
        """Maximise the gain. A point at which the function is not finite is outside its domain."""

        def gains(x: Array) -> Array:
            values: Array = slope * x - self._function(x)
            return np.where(np.isfinite(values), values, -np.inf)

        def gain(entries: Array) -> float:
            x = self._point(entries)
            value = float(np.vdot(slope, x) - self._function(x))
            return value if math.isfinite(value) else -math.inf

        if not self.shape:
            return on_the_line(gains, self._onto)
        start = np.eye(*self.shape) if len(self.shape) == 2 else np.ones(self.shape)
        expected = claimed if math.isfinite(claimed) else 0
        return in_space(gain, start.ravel()[self._free], self.rng, expected)

    def doubt(self, claimed: float, peak: Peak) -> str | None:
        """Return why a claim that differs from the peak may be right all the same."""
        if math.isnan(claimed):
            return None if peak.rising else _NO_VALUE
        if peak.value > claimed:
            return None
        if peak.value == -math.inf:
            return _NO_POINT
        if peak.rising:
            return _OUT_OF_REACH
        return _BLOCKED if self._is_blocked(peak.at) else None

    def _is_blocked(self, at: Array) -> bool:
        """Say whether a wall beside this point could have stopped the search short."""
        moves = np.diag((1 + abs(at)) / 1000)
        # Underflow coarsens a function some way before it makes it infinite.
        nearby = map(self._point, (*(at + moves), *(at - moves), 1.1 * at))
        walls = [x for x in nearby if not np.isfinite(self._function(x))]
        if self.shape or not walls:
            return bool(walls)
        # On the line, the search does reach an end of the stated domain.
        indicator = self._extended(Side("0", self.pair.function.domain), self.pair.variables[0])
        return any(indicator(x) == 0 for x in walls)

    def _point(self, entries: Array) -> Any:
        return self._onto(entries[self._layout])

    def _extended(self, side: Side, name: str) -> Callable[[Any], Any]:
        formula = f"where({side.domain}, {side.formula}, inf)" if side.domain else side.formula
        return self._compiled(formula, name)

    def _compiled(self, formula: str, name: str) -> Callable[[Any], Any]:
        if formula == name:
            return lambda value: value
        program = Program([formula], self.pair.shapes)
        return lambda value: program(self.given | {name: value})[0]


def _agrees(claimed: float, peak: Peak) -> bool:
    if claimed == math.inf:
        return peak.rising
    return abs(claimed - peak.value) <= TOLERANCE * (1 + abs(peak.value)) < math.inf


def _short(value: Any) -> Array:
    """Round to a few binary digits, so that a test such as ``sum(s) == 1`` is exact."""
    return np.asarray(np.round(np.multiply(value, 256)) / 256)

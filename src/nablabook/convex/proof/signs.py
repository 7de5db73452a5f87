"""Prove that a term keeps one sign on an open box. The term must be defined on all of it."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import prod

from .algebra import derivative, together
from .budget import Budget
from .intervals import Box, Interval, inner_point
from .pieces import cut_point, resolved
from .polynomials import coefficients, factored, generators, has_no_negative_value
from .ranges import Ranges, value_at
from .subdivision import Point, centre, subdivide
from .terms import ZERO, Rational, Term

_MAX_DERIVATIVES = 8


@dataclass
class Signs:
    """The signs of terms on one box. `suspects` gathers the points at which a proof broke down."""

    box: Box
    budget: Budget
    suspects: list[Point] = field(default_factory=list)
    derivatives_taken: int = 0

    def __post_init__(self) -> None:
        self.ranges = Ranges(self.box, self.budget)
        self._known: dict[tuple[Term, bool], bool] = {}

    def within(self, box: Box) -> Signs:
        return Signs(self.box | box, self.budget, self.suspects)

    def sign(self, term: Term, strictly: bool = False) -> int | None:
        """Return 1 or -1 if the term never has the other sign, nor is zero if `strictly`."""
        if plain := self.ranges(term).sign(strictly):
            return plain
        values = (value_at(term, probe, self.budget) for probe in self.probes())
        sign = next((1 if v.positive else -1 for v in values if v.positive or v.negative), 1)
        return sign if self.above_zero(term.times(sign), strictly) else None

    def above_zero(self, term: Term, strictly: bool = False) -> bool:
        """Return whether the term was shown to be non-negative, or positive if `strictly`."""
        if self.ranges(term).above_zero(strictly):
            return True
        if (term, strictly) not in self._known:
            self._known[term, strictly] = False  # ends a proof that comes back to its own goal
            self._known[term, strictly] = self._prove(term, strictly)
        return self._known[term, strictly]

    def smooth(self, term: Term) -> bool:
        """Return whether the term is analytic: it has no kink, and no root of something zero."""
        roots = (base for base, exponent in term.factors if exponent.denominator > 1)
        return (
            not term.kinked
            and all(self.smooth(arg) for arg in term.args if arg.names)
            and all(self.above_zero(base, strictly=True) for base in roots)
        )

    def cut(self, term: Term) -> tuple[Rational, Signs, Signs] | None:
        """Return a kink of a term in one variable, and the signs to its left and right."""
        if len(term.names) != 1:
            return None
        (name,) = term.names
        side = self.box[name]
        if (kink := cut_point(term, name, side, self.budget)) is None:
            return None
        self.suspects.append({name: kink})
        left, right = Interval(side.low, kink, True, True), Interval(kink, side.high, True, True)
        return kink, self.within({name: left}), self.within({name: right})

    def probes(self) -> list[Point]:
        """Return a few points of the box: its centre, and others off its lines of symmetry."""
        found = [centre(self.box)]
        for turn in range(3):
            found.append({})
            for index, (name, side) in enumerate(self.box.items()):
                middle = found[0][name]
                half = (
                    side._replace(high=middle) if turn == index % 2 else side._replace(low=middle)
                )
                step = inner_point(half) - middle
                found[-1][name] = middle + step * Fraction(3 + turn, 4 + index + turn)
        return found

    def _prove(self, term: Term, strictly: bool) -> bool:
        for probe in self.probes():
            value = value_at(term, probe, self.budget)
            if value.negative or (strictly and value.high <= 0):
                self.suspects.append(probe)
                return False
        if term.kinked:
            if (plainer := resolved(term, self.sign)) != term:
                return self.above_zero(plainer, strictly)
            if cut := self.cut(term):
                kink, *halves = cut
                at_kink = value_at(term, dict.fromkeys(term.names, kink), self.budget)
                return at_kink.above_zero(strictly) and all(
                    half.above_zero(term, strictly) for half in halves
                )
        return self._by_factors([(term, 1)], strictly) or self._by_algebra(term, strictly)

    def _by_algebra(self, term: Term, strictly: bool) -> bool:
        common, rest = together(term, self.budget)
        if rest is ZERO:
            return not strictly
        if rest != term:
            simpler = self._by_factors([(common, 1), (rest, 1)], strictly)
            return simpler or self._by_subdivision(term, strictly)
        return (
            self._as_quadratic(term, strictly)
            or self._by_factors(factored(term, [], self.budget), strictly)
            or self._by_counting_roots(term, strictly)
            or self._by_monotonicity(term, strictly)
            or self._by_subdivision(term, strictly)
        )

    def _by_factors(self, factors: list[tuple[Term, int]], strictly: bool) -> bool:
        signs = []
        for factor, power in factors:
            (monomial, weight), *others = factor.parts
            if others:
                monomial, weight = factor, 1
            signs.append(-1 if weight < 0 and power % 2 else 1)
            for base, exponent in monomial.factors:
                exponent *= power
                odd = exponent % 2 == 1
                if odd or (strictly and exponent > 0):
                    if (sign := self.sign(base, strictly)) is None:
                        return False
                    signs.append(sign if odd else 1)
        return prod(signs) > 0

    def _as_quadratic(self, term: Term, strictly: bool) -> bool:
        """Try a*t**2 + b*t + c >= 0 for every t, with t a power of one of the bases."""
        for base, step in generators(term).items():
            found = coefficients(term, base, step)
            if found.keys() == {0, 1, 2}:
                c, b, a = found[0], found[1], found[2]
                aside = Signs(self.box, self.budget, [], self.derivatives_taken)
                if aside.above_zero(a, strictly=True) and aside.above_zero(
                    (a * c).times(4) - b**2, strictly
                ):
                    return True
        return False

    def _by_counting_roots(self, term: Term, strictly: bool) -> bool:
        steps = generators(term)
        if len(steps) != 1:
            return False
        ((base, step),) = steps.items()
        return has_no_negative_value(term, self.ranges(base**step), strictly, self.budget)

    def _by_monotonicity(self, term: Term, strictly: bool) -> bool:
        """A term in one variable that starts at zero or above, and only rises, stays there."""
        if len(term.names) != 1 or self.derivatives_taken == _MAX_DERIVATIVES:
            return False
        (name,) = term.names
        aside = Signs(self.box, self.budget, [], self.derivatives_taken + 1)
        return self.smooth(term) and any(
            not isinstance(end, float)
            and value_at(term, {name: end}, self.budget).low >= 0
            and aside.above_zero(derivative(term, name, self.budget).times(inwards), strictly)
            for end, inwards in ((self.box[name].low, 1), (self.box[name].high, -1))
        )

    def _by_subdivision(self, term: Term, strictly: bool) -> bool:
        if self.derivatives_taken:  # it is too dear to repeat for every derivative
            return False
        found = subdivide(term, self.box, strictly, self.smooth(term), self.budget)
        if isinstance(found, dict):
            self.suspects.append(found)
        return found is True

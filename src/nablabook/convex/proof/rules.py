"""Prove convexity from the closure and composition rules, with calculus for what they leave."""

from dataclasses import dataclass, field
from fractions import Fraction

from .algebra import derivative
from .calculus import is_convex
from .intervals import LINE
from .pieces import resolved
from .signs import Signs
from .terms import Rational, Term, product, total

#: The steps of a proof. An affine term needs none.
type Proof = list[str] | None

_SHAPE = {1: "convex", -1: "concave"}


@dataclass
class Rules:
    """Proofs on one box. Unless `thorough`, they use no derivatives and only plain intervals."""

    signs: Signs
    thorough: bool
    _known: dict[tuple[Term, int], Proof] = field(default_factory=dict)

    def prove(self, term: Term, shape: int = 1) -> Proof:
        """Return the steps which show that a term is convex (`shape` 1) or concave (-1)."""
        if _is_affine(term):
            return []
        if (term, shape) not in self._known:
            self.signs.budget.spend(1 + len(term.args))
            proof = self._by_rules(term, shape)
            if proof is None and self.thorough:
                proof = self._by_calculus(term, shape)
            self._known[term, shape] = proof
        return self._known[term, shape]

    def _by_rules(self, term: Term, shape: int) -> Proof:
        inner = term.args[0]
        match term.op, shape:
            case "sum", _:
                return self._sum(term, shape)
            case "product", _:
                return self._product(term, shape)
            case "maximum", 1:
                proofs = [self.prove(arg) for arg in term.args]
                return _step(term, 1, "a maximum of convex functions", *proofs)
            case "abs", 1:
                slope = None if _is_affine(inner) else self._sign(inner)
                return self._composed(term, inner, 1, slope)
            case "exp", 1:
                return self._composed(term, inner, 1, 1)
            case "log", 1:
                return _step(term, 1, "a log-sum-exp of convex functions", self._log_convex(inner))
            case "log", -1 if inner.op == "normal_cdf":
                return self._composed(term, inner.args[0], -1, 1)
            case "log", -1:
                return self._composed(term, inner, -1, 1)
        return None

    def _sum(self, term: Term, shape: int) -> Proof:
        parts = term.parts
        proofs = [self.prove(part, shape if weight > 0 else -shape) for part, weight in parts]
        if None in proofs and self.thorough:
            # A summand of the wrong shape may be outweighed by smooth ones in the same variables.
            proofs = []
            for group in _linked(parts):
                smooth = [pair for pair in group if self.signs.smooth(pair[0])]
                if len(group) < len(parts):
                    proofs.append(self.prove(total(group), shape))
                elif 0 < len(smooth) < len(group):
                    kinked = [pair for pair in group if pair not in smooth]
                    proofs += [self.prove(total(half), shape) for half in (kinked, smooth)]
                else:
                    return None
        if len(parts) == 1:
            return _step(term, shape, "a multiple of that", *proofs)
        return _step(term, shape, f"a sum of {_SHAPE[shape]} functions", *proofs)

    def _product(self, term: Term, shape: int) -> Proof:
        varying = [(base, exponent) for base, exponent in term.factors if base.names]
        if len(varying) < len(term.args):
            sign = self._sign(product(pair for pair in term.factors if pair not in varying))
            proof = self.prove(product(varying), shape * sign) if sign else None
            return _step(term, shape, "a multiple of that", proof)
        if all(base.op == "exp" for base, _ in varying):
            exponent = total((base.args[0], n) for base, n in varying)
            return self._composed(term, exponent, 1, 1) if shape == 1 else None
        if len(varying) > 1:
            return self._ratio(term) if shape == 1 else None
        ((base, p),) = varying
        return self._power(term, base, p, shape) or (
            self._norm(term, base, p) if shape == 1 else None
        )

    def _ratio(self, term: Term) -> Proof:
        """t**p / y**q is convex if p >= q + 1. It rises with the size of t and falls with y."""
        below = [(base, -n) for base, n in term.factors if n < 0]
        above = product(pair for pair in term.factors if pair[1] > 0)
        if not below or any(self._sign(base) != 1 for base, _ in below):
            return None
        if (numerator := self._norm_entry(above, Fraction(1 + sum(n for _, n in below)))) is None:
            return None
        reason = "a convex magnitude over a positive concave function, to safe powers"
        return _step(term, 1, reason, numerator, *(self.prove(base, -1) for base, _ in below))

    def _power(self, term: Term, base: Term, p: Rational, shape: int) -> Proof:
        side = 1 if p.denominator > 1 or base.op == "abs" else self._sign(base)
        if side is None:
            return (
                self._composed(term, base, 1, None) if p > 0 and p % 2 == 0 and shape == 1 else None
            )
        flip = 1 if side == 1 or p % 2 == 0 else -1
        curvature, slope = flip * (-1 if 0 < p < 1 else 1), flip * side * (1 if p > 0 else -1)
        return self._composed(term, base, shape, slope) if curvature == shape else None

    def _composed(self, term: Term, inner: Term, shape: int, slope: int | None) -> Proof:
        """The rule for h(inner), where h has this shape and, if it is monotone, this slope."""
        if _is_affine(inner):
            argument = "" if inner.op == "variable" else " of an affine one"
            return _step(term, shape, f"a standard function{argument}")
        if slope is None:
            return None
        trend = "non-decreasing" if slope > 0 else "non-increasing"
        reason = f"a {_SHAPE[shape]}, {trend} function of a {_SHAPE[shape * slope]} one"
        return _step(term, shape, reason, self.prove(inner, shape * slope))

    def _norm(self, term: Term, base: Term, p: Rational) -> Proof:
        """A root of a sum of powers, or of a quadratic that is nowhere negative."""
        if not 0 < p < 1:
            return None
        if all(weight > 0 for _, weight in base.parts):
            proofs = [self._norm_entry(part, 1 / Fraction(p)) for part, _ in base.parts]
            if proof := _step(term, 1, "a norm, or a power of one, of convex magnitudes", *proofs):
                return proof
        if self.thorough and 2 * p >= 1 and not base.kinked:
            budget = self.signs.budget
            slopes = (derivative(base, name, budget) for name in sorted(base.names))
            everywhere = Signs(dict.fromkeys(sorted(base.names), LINE), budget)
            if (
                _is_polynomial(base)
                and all(map(_is_affine, slopes))
                and everywhere.above_zero(base)
            ):
                return _step(term, 1, "a norm, or a power of one, of an affine map")
        return None

    def _norm_entry(self, part: Term, order: Fraction) -> Proof:
        """Show that ``part ** (1 / order)`` is real and convex."""
        if not part.names:
            return [] if self._sign(part) == 1 else None
        (base, exponent), *others = part.factors
        if others or exponent < order:
            return None
        if exponent % 2 == 0 and _is_affine(base):
            return []
        return self.prove(base) if self._sign(base) == 1 else None

    def _log_convex(self, term: Term) -> Proof:
        """Positive constants and exp(convex) stay log-convex under sums, products and powers."""
        if not term.names:
            return [] if self._sign(term) == 1 else None
        if term.op == "exp":
            return self.prove(term.args[0])
        if term.op in ("sum", "product", "maximum") and all(n > 0 for n in term.numbers):
            return _joined([self._log_convex(arg) for arg in term.args])
        return None

    def _by_calculus(self, term: Term, shape: int) -> Proof:
        if (plainer := resolved(term, self.signs.sign)) != term:
            return _step(
                term, shape, f"here it equals {_brief(plainer)}", self.prove(plainer, shape)
            )
        if not is_convex(term.times(shape), self.signs):
            return None
        if term.kinked:
            reason = "so is each smooth piece, and the pieces join with their slopes in order"
        elif len(term.names) == 1:
            reason = f"its second derivative is never {'negative' if shape > 0 else 'positive'}"
        else:
            reason = (
                f"its Hessian is {'positive' if shape > 0 else 'negative'} semidefinite throughout"
            )
        return _step(term, shape, reason)

    def _sign(self, term: Term) -> int | None:
        return self.signs.sign(term) if self.thorough else self.signs.ranges(term).sign()


def _is_affine(term: Term) -> bool:
    if not term.names or term.op == "variable":
        return True
    if term.op == "sum":
        return all(map(_is_affine, term.args))
    varying = [(base, exponent) for base, exponent in term.factors if base.names]
    return term.op == "product" and [n for _, n in varying] == [1] and _is_affine(varying[0][0])


def _is_polynomial(term: Term) -> bool:
    if not term.names or term.op == "variable":
        return True
    if term.op == "product" and any(b.names and (n < 0 or n % 1) for b, n in term.factors):
        return False
    return term.op in ("sum", "product") and all(map(_is_polynomial, term.args))


def _linked(parts: list[tuple[Term, Rational]]) -> list[list[tuple[Term, Rational]]]:
    """Group summands so that no two groups share a variable."""
    groups: list[list[tuple[Term, Rational]]] = []
    for pair in parts:
        touching = [g for g in groups if any(part.names & pair[0].names for part, _ in g)]
        groups = [group for group in groups if group not in touching]
        groups.append([*(each for group in touching for each in group), pair])
    return groups


def _joined(proofs: list[Proof]) -> Proof:
    return None if None in proofs else [step for proof in proofs for step in proof or ()]


def _step(term: Term, shape: int, reason: str, *premises: Proof) -> Proof:
    steps = _joined(list(premises))
    return None if steps is None else [*steps, f"{_brief(term)} is {_SHAPE[shape]} ({reason})"]


def _brief(term: Term) -> str:
    return term.text if len(term.text) <= 70 else f"{term.text[:45]} … {term.text[-20:]}"

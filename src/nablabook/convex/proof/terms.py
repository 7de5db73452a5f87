"""Exact expressions, kept in a normal form in which like terms collect and cancel.

The constructors assume that their result is defined: they turn x/x into 1. So whoever builds a
term from a formula records the conditions for that separately, as `translate` does.
"""

from collections.abc import Iterable
from fractions import Fraction

from .budget import TooHardError

type Rational = int | Fraction
type Pairs = Iterable[tuple[Term, Rational]]

MAX_BITS = 4000
MAX_TEXT = 50_000
KINKS = ("abs", "maximum", "by_sign")


class Term:
    """A variable, a weighted sum, a product of powers, or a function of other terms.

    `numbers` holds the weights of a sum or the exponents of a product. Two terms are equal when
    their texts are, and sorting by text makes every step the same in every run.
    """

    __slots__ = ("args", "kinked", "names", "numbers", "op", "size", "text")

    def __init__(
        self, op: str, text: str, args: tuple[Term, ...] = (), numbers: tuple[Rational, ...] = ()
    ) -> None:
        if len(text) > MAX_TEXT:
            raise TooHardError
        self.op, self.text, self.args, self.numbers = op, text, args, numbers
        self.names: frozenset[str] = frozenset([text] if op == "variable" else ())
        self.kinked: bool = op in KINKS
        self.size: int = 1
        for arg in args:
            self.names |= arg.names
            self.kinked |= arg.kinked
            self.size += arg.size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    def __add__(self, other: Term) -> Term:
        return total([(self, 1), (other, 1)])

    def __sub__(self, other: Term) -> Term:
        return total([(self, 1), (other, -1)])

    def __neg__(self) -> Term:
        return self.times(-1)

    def __mul__(self, other: Term) -> Term:
        if (weight := self.rational) is not None:
            return other.times(weight)
        return product([(self, 1), (other, 1)])

    def __pow__(self, exponent: Rational) -> Term:
        return product([(self, exponent)])

    def times(self, weight: Rational) -> Term:
        return self if weight == 1 else total([(self, weight)])

    @property
    def parts(self) -> list[tuple[Term, Rational]]:
        """The summands and their weights."""
        return list(zip(self.args, self.numbers, strict=True)) if self.op == "sum" else [(self, 1)]

    @property
    def factors(self) -> list[tuple[Term, Rational]]:
        """The bases and their exponents."""
        is_product = self.op == "product"
        return list(zip(self.args, self.numbers, strict=True)) if is_product else [(self, 1)]

    @property
    def rational(self) -> Rational | None:
        """The value, if this is a rational number."""
        if self is ONE:
            return 1
        if self is ZERO:
            return 0
        return self.numbers[0] if self.op == "sum" and self.args == (ONE,) else None


ZERO = Term("sum", "0")
ONE = Term("product", "1")
PI = Term("pi", "pi")


def variable(name: str) -> Term:
    return Term("variable", name)


def number(value: Rational) -> Term:
    if value in (0, 1):
        return ONE if value else ZERO
    value = _checked(value)
    return Term("sum", str(value), (ONE,), (value,))


def total(pairs: Pairs) -> Term:
    """Return the sum of terms, each times its weight."""
    weights: dict[Term, Rational] = {}
    for term, scale in pairs:
        for part, weight in term.parts:
            scaled = scale if weight == 1 else weight * scale
            weights[part] = weights[part] + scaled if part in weights else scaled
    args, numbers = _ordered(weights)
    if not args:
        return ZERO
    if numbers == (1,):
        return args[0]
    text = " + ".join(map(_summand_text, args, numbers, strict=True)).replace(" + -", " - ")
    return Term("sum", text, args, numbers)


def product(pairs: Pairs) -> Term:
    """Return the product of terms, each to its power. Sums are not multiplied out."""
    exponents: dict[Term, Rational] = {}
    scale: Rational = 1
    pending = list(pairs)
    while pending:
        base, exponent = pending.pop()
        exponent += exponents.pop(base, 0)
        whole = exponent.denominator == 1
        if base is ZERO and exponent > 0:
            return ZERO
        if base.op == "product" and (whole or len(base.args) < 2):
            # The root of an even power has lost the sign of its base.
            pending += [
                (
                    function("abs", inner) if not whole and power % 2 == 0 else inner,
                    power * exponent,
                )
                for inner, power in base.factors
            ]
        elif base.op == "sum" and len(base.args) == 1 and whole:
            scale *= _whole_power(base.numbers[0], int(exponent))
            pending.append((base.args[0], exponent))
        elif base.op == "abs" and exponent % 2 == 0:
            pending.append((base.args[0], exponent))
        else:
            exponents[base] = exponent
    args, numbers = _ordered(exponents)
    if not args:
        return number(scale)
    if numbers == (1,):
        return args[0].times(scale)
    return Term("product", _product_text(args, numbers), args, numbers).times(scale)


def function(op: str, *args: Term) -> Term:
    """Apply a function. ``by_sign(u, a, b, c)`` is a, b or c as u is below, at or above zero."""
    first = args[0]
    if (op, first.op) in (("log", "exp"), ("exp", "log")):
        return first.args[0]
    if first is ONE and op == "log":
        return ZERO
    if first is ZERO and op in ("exp", "cos", "sin", "arctan"):
        return ONE if op in ("exp", "cos") else ZERO
    # The branches of abs differ, so only a constant argument can settle it.
    if op in KINKS and not (op == "abs" and first.names):
        test, *branches = _switch(op, args)
        if (value := test.rational) is not None:
            return branches[(value >= 0) + (value > 0)]
        if len(set(branches)) == 1:
            return branches[0]
    if op == "by_sign" and args[2] in (below := args[1], above := args[3]):
        if above - below == first:
            return function("maximum", below, above)
        if below - above == first:
            return -function("maximum", -below, -above)
    return Term(op, _call_text(op, *(arg.text for arg in args)), args)


def as_switch(kink: Term) -> tuple[Term, ...]:
    """Return a kink's test, and its values where the test is below, at and above zero."""
    return _switch(kink.op, kink.args)


def rebuilt(term: Term, args: list[Term]) -> Term:
    """Return `term` with other arguments."""
    if all(new is old for new, old in zip(args, term.args, strict=True)):
        return term
    if term.op in ("sum", "product"):
        return (total if term.op == "sum" else product)(zip(args, term.numbers, strict=True))
    return function(term.op, *args)


def substitute(term: Term, name: str, value: Term) -> Term:
    """Return `term` with `value` in place of a variable."""
    if name not in term.names:
        return term
    if term.op == "variable":
        return value
    return rebuilt(term, [substitute(arg, name, value) for arg in term.args])


def bits(value: Rational) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _switch(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    if op == "abs":
        return args[0], -args[0], ZERO, args[0]
    if op == "maximum":
        return args[0] - args[1], args[1], args[0], args[0]
    return args


def _ordered(numbers: dict[Term, Rational]) -> tuple[tuple[Term, ...], tuple[Rational, ...]]:
    pairs = sorted([pair for pair in numbers.items() if pair[1]], key=_place)
    return tuple([term for term, _ in pairs]), tuple([_checked(value) for _, value in pairs])


def _place(pair: tuple[Term, Rational]) -> tuple[bool, bool, str]:
    term = pair[0]
    return bool(term.names), term.op != "variable", term.text


def _checked(value: Rational) -> Rational:
    numerator, denominator = value.as_integer_ratio()
    if (abs(numerator) | denominator) >> MAX_BITS:
        raise TooHardError
    return numerator if denominator == 1 else value


def _whole_power(base: Rational, exponent: int) -> Rational:
    if (bits(base) - 1) * abs(exponent) > MAX_BITS:
        raise TooHardError
    if abs(base) == 1:
        return base if exponent % 2 else 1
    result: Rational = base**exponent if exponent >= 0 else Fraction(base) ** exponent
    return result


def _summand_text(part: Term, weight: Rational) -> str:
    if part is ONE:
        return str(weight)
    if part.text.startswith("1/"):
        text = f"{weight.numerator}{part.text[1:]}"
    else:
        text = {1: "", -1: "-"}.get(weight.numerator, f"{weight.numerator}*") + part.text
    return text if weight.denominator == 1 else f"{text}/{weight.denominator}"


def _product_text(bases: tuple[Term, ...], exponents: tuple[Rational, ...]) -> str:
    pairs = list(zip(bases, exponents, strict=True))
    above = "*".join(_factor_text(base, n) for base, n in pairs if n > 0)
    return "/".join([above or "1", *(_factor_text(base, -n) for base, n in pairs if n < 0)])


def _factor_text(base: Term, exponent: Rational) -> str:
    if 2 * exponent == 1:
        return f"sqrt({base.text})"
    text = f"({base.text})" if base.op in ("sum", "product") else base.text
    if exponent == 1:
        return text
    return f"{text}**{exponent}" if exponent.denominator == 1 else f"{text}**({exponent})"


def _call_text(op: str, *args: str) -> str:
    if op != "by_sign":
        return f"{op}({', '.join(args)})"
    test, below, at, above = args
    if at in (below, above):
        return f"where({test} {'<=' if at == below else '<'} 0, {below}, {above})"
    elsewhere = below if below == above else _call_text(op, test, below, below, above)
    return f"where({test} == 0, {at}, {elsewhere})"

"""Intervals with exact rational ends, each open or closed, and their arithmetic.

Exact ends show that 1 - 3*x is zero at a third. Open ends show that x is positive on (0, 1).
"""

from fractions import Fraction
from math import inf
from typing import NamedTuple

from .terms import Rational, bits

#: A float end is always infinite.
type End = Rational | float

PRECISION = 200
_LONGEST = 1200
_HUGE = 2**1100


class Interval(NamedTuple):
    low: End
    high: End
    low_open: bool = False
    high_open: bool = False

    @property
    def positive(self) -> bool:
        return self.low > 0 or (self.low == 0 and self.low_open)

    @property
    def negative(self) -> bool:
        return self.high < 0 or (self.high == 0 and self.high_open)

    def above_zero(self, strictly: bool) -> bool:
        return self.positive if strictly else self.low >= 0

    def sign(self, strictly: bool = False) -> int | None:
        if self.above_zero(strictly):
            return 1
        return -1 if (self.negative if strictly else self.high <= 0) else None

    def surrounds(self, value: End) -> bool:
        return self.low < value < self.high


type Box = dict[str, Interval]

LINE = Interval(-inf, inf, True, True)
POSITIVE = Interval(0, inf, True, True)
NON_NEGATIVE = Interval(0, inf, False, True)


def point(value: Rational) -> Interval:
    return Interval(value, value)


def add(a: Interval, b: Interval) -> Interval:
    return Interval(
        _plus(a.low, b.low),
        _plus(a.high, b.high),
        a.low_open or b.low_open,
        a.high_open or b.high_open,
    )


def scale(a: Interval, weight: Rational) -> Interval:
    """Multiply by a number that is not zero."""
    if weight == 1:
        return a
    low, high = _times(a.low, weight), _times(a.high, weight)
    if weight > 0:
        return Interval(low, high, a.low_open, a.high_open)
    return Interval(high, low, a.high_open, a.low_open)


def multiply(a: Interval, b: Interval) -> Interval:
    corners = [
        _corner(p, p_open, q, q_open)
        for p, p_open in ((a.low, a.low_open), (a.high, a.high_open))
        for q, q_open in ((b.low, b.low_open), (b.high, b.high_open))
    ]
    low, low_open = min(corners)
    high, high_closed = max((value, not is_open) for value, is_open in corners)
    return shortened(Interval(low, high, low_open, not high_closed))


def reciprocal(a: Interval) -> Interval:
    """Return the range of 1/x over the part of `a` that is not zero."""
    if a.surrounds(0) or a.low == a.high == 0:
        return LINE
    if a.high <= 0:
        return scale(reciprocal(scale(a, -1)), -1)
    low = 0 if isinstance(a.high, float) else 1 / Fraction(a.high)
    high = inf if a.low == 0 else 1 / Fraction(a.low)
    return Interval(low, high, a.high_open, a.low_open or a.low == 0)


def absolute(a: Interval) -> Interval:
    if a.low >= 0:
        return a
    return maximum(maximum(a, scale(a, -1)), point(0))


def maximum(a: Interval, b: Interval) -> Interval:
    low, low_open = max((a.low, a.low_open), (b.low, b.low_open))
    return join(a, b)._replace(low=low, low_open=low_open)


def join(a: Interval, b: Interval) -> Interval:
    """Return the least interval that holds both."""
    low, low_open = min((a.low, a.low_open), (b.low, b.low_open))
    high, high_closed = max((a.high, not a.high_open), (b.high, not b.high_open))
    return Interval(low, high, low_open, not high_closed)


def meet(a: Interval, b: Interval) -> Interval:
    """Return the common part, or `b` if there is none."""
    low, low_open = max((a.low, a.low_open), (b.low, b.low_open))
    high, high_closed = min((a.high, not a.high_open), (b.high, not b.high_open))
    if low > high or (low == high and (low_open or not high_closed)):
        return b
    return Interval(low, high, low_open, not high_closed)


def shortened(a: Interval) -> Interval:
    """Round long ends outwards, so that the cost of an operation has a limit."""
    if _is_long(a.low):
        a = a._replace(low=_round_down(a.low), low_open=True)
    if _is_long(a.high):
        a = a._replace(high=-_round_down(-a.high), high_open=True)
    return a


def inner_point(a: Interval) -> Rational:
    """Return a simple number inside `a`: zero, or near the middle on a scale that suits it."""
    low, high = a.low, a.high
    if low == high or a.surrounds(0):
        return Fraction(low) if low == high else 0
    if high <= 0:
        return -inner_point(scale(a, -1))
    if a.surrounds(1):
        return 1
    low = Fraction(low)
    if isinstance(high, float):
        return 2 * low * min(low, Fraction(2**32))
    if high > 16 * low > 0:
        return Fraction(2) ** ((_magnitude(low) + _magnitude(high)) // 2)
    unit = Fraction(2) ** (_magnitude(high - low) - 2)
    return round((low + high) / 2 / unit) * unit


def _magnitude(value: Rational) -> int:
    return value.numerator.bit_length() - value.denominator.bit_length()


def _is_long(end: End) -> bool:
    return not isinstance(end, float) and bits(end) > _LONGEST


def _round_down(end: End) -> End:
    """Return a short number strictly below `end`."""
    value = Fraction(end)
    if abs(value) > _HUGE:
        return _HUGE if value > 0 else -inf
    if abs(value) * _HUGE < 1:
        return 0 if value > 0 else Fraction(-1, _HUGE)
    unit = Fraction(2) ** (_magnitude(value) - PRECISION)
    return (value // unit - 1) * unit


def _plus(p: End, q: End) -> End:
    return p if isinstance(p, float) else q if isinstance(q, float) else p + q


def _times(p: End, q: End) -> End:
    if isinstance(p, float) or isinstance(q, float):
        return inf if (p > 0) == (q > 0) else -inf
    return p * q


def _corner(p: End, p_open: bool, q: End, q_open: bool) -> tuple[End, bool]:
    if not p or not q:
        return 0, not ((not p and not p_open) or (not q and not q_open))
    return _times(p, q), p_open or q_open

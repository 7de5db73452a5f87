"""Chords and curvatures: how far a function is from convex, and how often sampling notices.

The negative entropy in bits passes the chord, tangent and curvature tests:

>>> f = negative_entropy
>>> print(f"{f(3):.6f} {(f(2) + f(4)) / 2:.0f} {(f(2) + f(4)) / 2 - f(3):.6f}")
4.754888 5 0.245112
>>> tangent = f(2) + negative_entropy_slope(2) * (4 - 2)
>>> print(f"{f(4):.0f} {tangent:.6f} {f(4) - tangent:.6f}")
8 6.885390 1.114610
>>> from nablabook.derivatives import hessian
>>> print(f"{hessian(f, 2.0).value:.6f} {1 / (2 * np.log(2)):.8f}")
0.721348 0.72134752
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nablabook.arrays import Array
from nablabook.convex import envelope
from nablabook.formulas import evaluate


@dataclass(frozen=True)
class Curve:
    """A formula in x, and its second derivative wherever it has one, on an interval."""

    formula: str
    second_derivative: str
    low: float = -2
    high: float = 3

    def __call__(self, x: Any) -> Any:
        return evaluate(self.formula, {"x": x})

    def curvature(self, x: Any) -> Any:
        """Return the second derivative.

        Examples
        --------
        >>> float(COMBINATIONS["sum"].curvature(0))
        3.0
        """
        return evaluate(self.second_derivative, {"x": x})

    def least_curvature(self) -> tuple[float, float]:
        """Return the infimum of the second derivative, and where it is reached or approached.

        Examples
        --------
        >>> for name, curve in COMBINATIONS.items():
        ...     print(name, "{:.6f} at {:.6f}".format(*curve.least_curvature()))
        sum 2.049787 at 3.000000
        maximum 0.494866 at 0.703467
        difference -5.389056 at -2.000000
        product -0.412010 at 1.267949
        >>> round(DENTED.least_curvature()[0], 9)
        -0.04
        """
        x = np.linspace(self.low, self.high, 2001)
        for _ in range(3):
            best = int(self.curvature(x).argmin())
            x = np.linspace(x[max(best - 1, 0)], x[min(best + 1, x.size - 1)], 2001)
        return float(self.curvature(x).min()), float(x[self.curvature(x).argmin()])

    def worst_chord(self) -> tuple[float, float, float]:
        """Return the most by which the graph rises above any chord, and that chord's ends.

        That chord is a straight piece of the convex envelope. The grid is refined at its ends.

        Examples
        --------
        >>> for curve in (COMBINATIONS["difference"], COMBINATIONS["product"], DENTED):
        ...     print("{:.6f} from {:.6f} to {:.6f}".format(*curve.worst_chord()))
        0.583253 from -2.000000 to 0.172284
        0.281446 from 0.086263 to 3.000000
        0.000100 from -0.100000 to 0.100000
        >>> COMBINATIONS["sum"].worst_chord()[0], COMBINATIONS["maximum"].worst_chord()[0]
        (0.0, 0.0)
        >>> _, start, end = DENTED.worst_chord()
        >>> print(f"{(end - start) / (DENTED.high - DENTED.low):.1%} lies above the envelope")
        5.0% lies above the envelope
        """
        x, spacing = np.linspace(self.low, self.high, 4001, retstep=True)
        for _ in range(3):
            excess = self(x) - envelope(x, self(x))
            top = int(excess.argmax())
            if excess[top] == 0:
                return 0.0, np.nan, np.nan
            touching = x[excess == 0]
            start, end = touching[touching < x[top]][-1], touching[touching > x[top]][0]
            near = np.add.outer([start, x[top], end], spacing * np.linspace(-1, 1, 201))
            x, spacing = np.unique(near.clip(self.low, self.high)), spacing / 100
        return float(excess[top]), float(start), float(end)

    def chord_failures(self, count: int, rng: np.random.Generator) -> Array:
        """Return, for random chords with uniform ends and weight, how far each fails, or zero.

        Examples
        --------
        >>> failures = DENTED.chord_failures(10**6, np.random.default_rng(0))
        >>> error = np.sqrt(DENT_FAILURE_RATE / 10**6)
        >>> bool(abs((failures > 0).mean() - DENT_FAILURE_RATE) < 3 * error), f"{error:.4%}"
        (True, '0.0055%')
        >>> bool(0.9e-4 < failures.max() <= 1e-4)
        True
        """
        (a, b), weight = rng.uniform(self.low, self.high, (2, count)), rng.random(count)
        chord = weight * self(a) + (1 - weight) * self(b)
        failures: Array = np.maximum(self(weight * a + (1 - weight) * b) - chord, 0)
        return failures


#: Four ways to combine the convex functions x**2 and exp(-x).
COMBINATIONS = {
    "sum": Curve("x**2 + exp(-x)", "2 + exp(-x)"),
    "maximum": Curve("maximum(x**2, exp(-x))", "where(x**2 > exp(-x), 2, exp(-x))"),
    "difference": Curve("x**2 - exp(-x)", "2 - exp(-x)"),
    "product": Curve("x**2 * exp(-x)", "(x**2 - 4*x + 2) * exp(-x)"),
}

DENT = 0.02
#: A quartic with a dent too shallow to see.
DENTED = Curve(f"x**4 - {DENT}*x**2", f"12*x**2 - 2*{DENT}", -2, 2)
_WIDTH = DENTED.high - DENTED.low

#: The share of the interval on which its second derivative is negative.
DENT_SHARE = float(2 * np.sqrt(DENT / 6) / _WIDTH)

#: The chance that one random chord fails: the mean area of an ellipse in the plane of its ends.
DENT_FAILURE_RATE = float(DENT * np.pi * np.log(3) / np.sqrt(2) / _WIDTH**2)


def chance_of_detection(chords: Any) -> Any:
    """Return the chance that at least one of so many random chords finds the dent.

    Examples
    --------
    >>> print(f"{DENT_SHARE:.6%} {chance_of_detection(1):.6%}")
    2.886751% 0.305063%
    >>> print(*(f"{chance_of_detection(n):.1%}" for n in (100, 1000, 10_000)))
    26.3% 95.3% 100.0%
    """
    return 1 - (1 - DENT_FAILURE_RATE) ** chords


def negative_entropy(x: Any) -> Any:
    """Return x log x, with the logarithm to base two.

    Examples
    --------
    >>> float(negative_entropy(4))
    8.0
    """
    return x * np.log2(x)


def negative_entropy_slope(x: Any) -> Any:
    """Return the derivative of `negative_entropy`.

    Examples
    --------
    >>> round(float(negative_entropy_slope(2)), 6)
    2.442695
    """
    return np.log2(x) + 1 / np.log(2)

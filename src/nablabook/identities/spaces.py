"""Where an input lives. A space gives the assumption, its check, a sampler and the directions."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from nablabook.arrays import Array
from nablabook.formulas import evaluate, typeset

type Sizes = Mapping[str, int]

#: Relative slack in "symmetric" and "sums to one": enough for what was computed in float32.
SLACK = 1e-6
#: A length below this counts as zero, because its square underflows.
TINY = 1e-150


class Space:
    """Real arrays of one shape. Each length is a formula, such as ``"n"`` or ``"m*n"``."""

    #: What the space asks beyond the shape, as in "S is symmetric".
    quality: ClassVar[str] = ""
    #: Whether it needs at least as many rows as columns.
    tall: ClassVar[bool] = False
    #: Whether it may have leading axes, which all such inputs of an identity share.
    stacked: ClassVar[bool] = False
    #: Whether an axis of length one, or a missing leading axis, stands for any length.
    broadcasts: ClassVar[bool] = False

    def __init__(self, *lengths: str) -> None:
        self.lengths = lengths

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.lengths)})"

    def shape(self, sizes: Sizes) -> tuple[int, ...]:
        return tuple(
            sizes.get(each) or int(evaluate(length_formula(each), sizes)) for each in self.lengths
        )

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return rng.standard_normal(self.shape(sizes))

    def contains(self, value: Array, sizes: Sizes) -> bool:
        """Return whether an array of the right shape has the space's quality."""
        return self.allows(value)

    def project(self, direction: Array) -> Array:
        """Return the part of `direction` along which a member can move."""
        return direction

    def allows(self, direction: Array) -> bool:
        """Return whether a member can move along `direction`."""
        return True

    def requirement(self) -> str:
        """Return the quality, in MyST, as it follows a variable's name."""
        return self.quality

    def membership(self) -> tuple[str, str]:
        """Return what follows a variable's name inside the dollars, and what follows outside."""
        return rf" \in {real_space_tex(self.lengths)}", self.requirement()


class Scalar(Space):
    """A real number."""


class Vector(Space):
    """A vector, which is set as a column."""


class Matrix(Space):
    """A matrix whose entries are all free."""


class Batch(Space):
    """A matrix, or a stack of them along any leading axes."""

    stacked = True


class Mask(Batch):
    """Ones for the entries to keep, drawn with at least one in each row."""

    quality = "has entries $0$ or $1$"
    broadcasts = True

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        weights = rng.random(self.shape(sizes))
        return np.where(weights >= weights.max(axis=-1, keepdims=True) / 2, 1.0, 0.0)

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool(((value == 0) | (value == 1)).all())


class Tensor(Space):
    """An array with more than two axes."""


class Untied(Space):
    """Any array, drawn with its entries well apart from each other and from zero."""

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        shape = self.shape(sizes)
        count = math.prod(shape)
        return (rng.permutation(count).reshape(shape) - count / 2 + 0.25) / 4


class Bounds(Space):
    """Any vector, drawn large enough that A x < b leaves room."""

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return rng.uniform(6, 9, self.shape(sizes))


class Positive(Space):
    """A number or an array above zero."""

    quality = "is positive"
    sign = ">"

    def membership(self) -> tuple[str, str]:
        if self.lengths:
            return super().membership()[0], f"has entries ${self.sign} 0$"
        return f" {self.sign} 0", ""

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return np.asarray(rng.uniform(0.5, 2, self.shape(sizes)))

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool((value > 0).all())


class NonNegative(Positive):
    """A number or an array that may be zero."""

    quality = "is not negative"
    sign = r"\ge"

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool((value >= 0).all())


class Exponent(Space):
    """The order of a norm that is smooth away from zero."""

    quality = "is greater than one"

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return np.asarray(rng.uniform(2.2, 3.8))

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool(value > 1)


class Fractions(Space):
    """Entries from zero to one, such as soft binary labels."""

    def requirement(self) -> str:
        return "has entries from zero to one" if self.lengths else "is from zero to one"

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return rng.uniform(0.1, 0.9, self.shape(sizes))

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool(((value >= 0) & (value <= 1)).all())


class Probabilities(Fractions):
    """A distribution, or a matrix with one in each row."""

    def requirement(self) -> str:
        return (
            "is a probability vector"
            if len(self.lengths) == 1
            else "has a distribution in each row"
        )

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        weights = super().draw(rng, sizes)
        return weights / weights.sum(axis=-1, keepdims=True)

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool((value >= 0).all() and (np.abs(value.sum(axis=-1) - 1) <= SLACK).all())


class Signs(Space):
    """Labels of two classes."""

    quality = "has entries $-1$ or $+1$"

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return rng.choice([-1.0, 1.0], self.shape(sizes))

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool((np.abs(value) == 1).all())


class Indices(Space):
    """A vector of positions below `bound`, among which one repeats."""

    def __init__(self, length: str, bound: str) -> None:
        super().__init__(length)
        self.bound = bound

    def requirement(self) -> str:
        return f"holds whole numbers from $0$ to ${self.bound} - 1$"

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        indices = rng.integers(sizes[self.bound], size=self.shape(sizes))
        indices[-1] = indices[0]
        return indices

    def contains(self, value: Array, sizes: Sizes) -> bool:
        return bool(((value >= 0) & (value < sizes[self.bound]) & (value % 1 == 0)).all())


class Tokens(Indices):
    """Indices, or a stack of them along any leading axes."""

    stacked = True


class Whole(Space):
    """A count, which other shapes may use as a length."""

    quality = "is a positive whole number"
    least = 1

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return int(rng.integers(2, 5))

    def membership(self) -> tuple[str, str]:
        return "", self.quality


class Padding(Whole):
    """A count that may be zero, drawn large enough that any kernel fits."""

    quality = "is a whole number"
    least = 0

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Any:
        return int(rng.integers(3, 5))


def length_formula(length: str) -> str:
    """Return a length in the formula language, which has no ``//``: round its value down."""
    return length.replace("//", "/")


def real_space_tex(lengths: tuple[str, ...]) -> str:
    """Return the TeX of the set of real arrays with these lengths."""
    parts = [_length_tex(each) for each in lengths]
    return r"\mathbb{R}" + ("^{" + r" \times ".join(parts) + "}" if parts else "")


def _length_tex(length: str) -> str:
    if "//" in length:
        return rf"\lfloor {length.replace('//', '/').replace('*', '')} \rfloor"
    return f"({typeset(length)})" if {"+", "-"} & set(length) else typeset(length)

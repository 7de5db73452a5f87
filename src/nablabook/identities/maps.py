"""Arbitrary functions as inputs. Each is drawn together with its derivatives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from nablabook.arrays import Array
from nablabook.formulas.symbols import name_tex

from .spaces import Sizes, real_space_tex

type Lengths = tuple[str, ...]
type Callables = list[Callable[..., Any]]


class Map(ABC):
    """A family of smooth functions."""

    lengths: Lengths = ()

    @abstractmethod
    def members(self, name: str) -> dict[str, Lengths | None]:
        """Return the names of the function and its derivatives, and the shapes they return."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        """Return a function of the family and its derivatives, in the order of `members`."""

    @abstractmethod
    def phrase(self, name: str) -> str:
        """Return the assumption, in MyST."""


class Function(Map):
    """A smooth map between arrays.

    The derivative of ``f`` is ``f_prime`` if it takes a scalar, ``grad_f`` if it returns one, and
    otherwise ``J_f``. The second is ``hess_f``: for a vector, one Hessian for each entry.
    """

    def __init__(self, takes: str | Lengths, returns: str | Lengths = ()) -> None:
        self.takes = (takes,) if isinstance(takes, str) else takes
        self.returns = (returns,) if isinstance(returns, str) else returns
        self.lengths = self.takes + self.returns

    def members(self, name: str) -> dict[str, Lengths | None]:
        first = f"J_{name}" if self.returns else f"grad_{name}"
        return {
            name: self.returns,
            first if self.takes else f"{name}_prime": self.returns + self.takes,
            f"hess_{name}": self.returns + self.takes * 2,
        }

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        takes, returns = ([sizes[each] for each in part] for part in (self.takes, self.returns))
        n, m = math.prod(takes), math.prod(returns)
        hidden = m + n
        inner = rng.standard_normal((hidden, n)) / math.sqrt(n)
        outer, phase = rng.standard_normal((m, hidden)) / 2, rng.standard_normal(hidden)

        def waves(x: Array, shift: float) -> Array:
            return np.asarray(outer * np.sin(inner @ np.ravel(x) + phase + shift))

        return [
            lambda x: waves(x, 0).sum(axis=1).reshape(returns),
            lambda x: (waves(x, np.pi / 2) @ inner).reshape(returns + takes),
            lambda x: (inner.T * waves(x, np.pi)[:, None] @ inner).reshape(returns + takes * 2),
        ]

    def phrase(self, name: str) -> str:
        arrow = rf"{real_space_tex(self.takes)} \to {real_space_tex(self.returns)}"
        return rf"${name_tex(name)} \colon {arrow}$ is smooth"


class Covariances(Function):
    """A positive definite matrix ``K`` that depends on one number, with ``K_prime``."""

    def __init__(self, n: str) -> None:
        super().__init__((), (n, n))

    def members(self, name: str) -> dict[str, Lengths | None]:
        return dict.fromkeys([name, f"{name}_prime"], self.returns)

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        factor, slope, _ = super().draw(rng, sizes)
        return [
            lambda t: factor(t) @ factor(t).T + np.eye(sizes[self.returns[0]]),
            lambda t: slope(t) @ factor(t).T + factor(t) @ slope(t).T,
        ]


class Systems(Function):
    """A square matrix that depends on one number, drawn far from singular."""

    def __init__(self, n: str) -> None:
        super().__init__((), (n, n))

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        matrix, *derivatives = super().draw(rng, sizes)
        n = sizes[self.returns[0]]
        return [lambda t: matrix(t) + 3 * n * np.eye(n), *derivatives]


class Entrywise(Map):
    """A smooth ``phi`` that acts on each entry, with ``phi_prime`` and ``phi_second``."""

    def members(self, name: str) -> dict[str, Lengths | None]:
        return dict.fromkeys([name, f"{name}_prime", f"{name}_second"])

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        rate, phase, bend = rng.uniform(0.5, 1.5, 3)
        return [
            lambda x: np.sin(rate * x + phase) + bend * x**2 / 2,
            lambda x: rate * np.cos(rate * x + phase) + bend * x,
            lambda x: bend - rate**2 * np.sin(rate * x + phase),
        ]

    def phrase(self, name: str) -> str:
        return f"${name_tex(name)}$ is smooth and acts on each entry"


class Root(Map):
    """The root ``h(theta)`` of F(x, theta) = 0, with F's Jacobians ``F_x`` and ``F_theta``."""

    def __init__(self, parameters: str, unknowns: str) -> None:
        self.lengths = (parameters, unknowns)

    def members(self, name: str) -> dict[str, Lengths | None]:
        k, n = self.lengths
        return {name: (n,), "F_x": (n, n), "F_theta": (n, k)}

    def draw(self, rng: np.random.Generator, sizes: Sizes) -> Callables:
        """Draw from F = M sinh(x) − sin(Bθ), whose root is known."""
        k, n = (sizes[each] for each in self.lengths)
        mixing = np.eye(n) + rng.uniform(-0.8, 0.8, (n, n)) / n
        weights = rng.standard_normal((n, k))
        return [
            lambda theta: np.arcsinh(np.linalg.solve(mixing, np.sin(weights @ theta))),
            lambda x, theta: mixing * np.cosh(x),
            lambda x, theta: -np.cos(weights @ theta)[:, None] * weights,
        ]

    def phrase(self, name: str) -> str:
        root = rf"{name_tex(name)}(\theta)"
        return (
            rf"${root} \in {real_space_tex(self.lengths[1:])}$ solves $F({root}, \theta) = 0$, "
            r"where $F$ is smooth, with Jacobians $F_x$ and $F_\theta$"
        )

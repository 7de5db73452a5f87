"""Awkward functions with derivatives in closed form, redrawn for each seed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Case:
    name: str
    f: Callable
    x: np.ndarray
    grad: np.ndarray
    hess: np.ndarray | None = None


def separable(name, phi, first, second, x):
    """The sum of phi over the entries of x."""
    exact = np.asarray(x, float)
    return Case(name, lambda v: np.sum(phi(v)), x, first(exact), np.diag(second(exact)))


def ridge(name, f, first, second, A, x):
    """A function f that equals a sum of phi over the entries of A x, however it is computed."""
    t = A.astype(float) @ x.astype(float)
    return Case(name, f, x, A.T @ first(t), A.T @ (second(t)[:, None] * A))


def minus_sine(t):
    return -np.sin(t)


def elementwise_cases(rng):
    z, u = rng.standard_normal(4), rng.uniform(0.5, 2, 4)
    yield separable("huge exponential", np.exp, np.exp, np.exp, 300 + z)
    yield separable("tiny exponential", np.exp, np.exp, np.exp, -300 + z)
    yield separable(
        "near a pole",
        np.tan,
        lambda t: np.cos(t) ** -2,
        lambda t: 2 * np.tan(t) / np.cos(t) ** 2,
        np.pi / 2 - 1e-4 * u,
    )
    yield separable(
        "arcsine near one",
        np.arcsin,
        lambda t: ((1 - t) * (1 + t)) ** -0.5,
        lambda t: t * ((1 - t) * (1 + t)) ** -1.5,
        1 - 1e-7 * u,
    )
    yield separable(
        "period one",
        lambda t: np.sin(2 * np.pi * t),
        lambda t: 2 * np.pi * np.cos(2 * np.pi * t),
        lambda t: -4 * np.pi**2 * np.sin(2 * np.pi * t),
        4096 + z,
    )
    yield separable(
        "fine ripple",
        lambda t: t**2 + 1e-5 * np.sin(1e5 * t),
        lambda t: 2 * t + np.cos(1e5 * t),
        lambda t: 2 - 1e5 * np.sin(1e5 * t),
        z,
    )
    yield separable(
        "narrow peak",
        lambda t: np.exp(-1e10 * (t - 3) ** 2),
        lambda t: -2e10 * (t - 3) * np.exp(-1e10 * (t - 3) ** 2),
        lambda t: (4e20 * (t - 3) ** 2 - 2e10) * np.exp(-1e10 * (t - 3) ** 2),
        3 + 1e-5 * z,
    )
    yield separable(
        "jump nearby",
        lambda t: t**3 + (t > 1),
        lambda t: 3 * t**2,
        lambda t: 6 * t,
        1 + 1e-3 * u * np.sign(z),
    )
    yield separable(
        "saturated",
        np.tanh,
        lambda t: np.cosh(t) ** -2,
        lambda t: -2 * np.tanh(t) / np.cosh(t) ** 2,
        6 + u,
    )
    yield separable(
        "far parabola and sine",
        lambda t: (t - 1e7) ** 2 + np.sin(t - 1e7),
        lambda t: 2 * (t - 1e7) + np.cos(t - 1e7),
        lambda t: 2 - np.sin(t - 1e7),
        1e7 + z,
    )
    yield separable(
        "cancelling cosine",
        lambda t: 1 - np.cos(t),
        np.sin,
        np.cos,
        1e-5 * z,
    )
    yield separable(
        "powers of 1e-20", lambda t: 1 / t, lambda t: -(t**-2), lambda t: 2 * t**-3, 1e-20 * u
    )
    yield separable(
        "Bessel", special.j0, lambda t: -special.j1(t), lambda t: -special.jvp(1, t), 50 * u
    )
    yield separable(
        "some zeros",
        lambda t: np.exp(1e4 * t),
        lambda t: 1e4 * np.exp(1e4 * t),
        lambda t: 1e8 * np.exp(1e4 * t),
        1e-4 * z * [0, 1, 0, 1],
    )


def rounded_cases(rng):
    A, z = rng.standard_normal((6, 4)), rng.standard_normal(4)
    A32, z32 = A.astype(np.float32), z.astype(np.float32)

    def waves(v):
        return np.sum(np.sin(A @ v))

    def single(v):
        return float(np.sum(np.sin(A32 @ v.astype(np.float32))))

    def strict(v):
        if v.dtype != np.float32:
            raise TypeError("expected float32")
        return single(v)

    plain = ridge("", waves, np.cos, minus_sine, A, z)
    g, H = plain.grad, plain.hess
    yield Case("printed to nine places", lambda v: round(waves(v), 9), z, g, H)
    yield Case("cancelled, then scaled", lambda v: (1e9 + waves(v) - 1e9) / 3, z, g / 3, H / 3)
    yield Case("hashed noise", lambda v: waves(v) + 1e-9 * np.sin(1e15 * v.sum()), z, g, H)
    yield Case(
        "cancelled, plus smooth",
        lambda v: 1e9 + waves(v) - 1e9 + v @ v,
        z,
        g + 2 * z,
        H + 2 * np.eye(4),
    )
    yield ridge("float32 only", strict, np.cos, minus_sine, A32, z32)
    yield ridge("float32 at zero", single, np.cos, minus_sine, A32, z32 * [0, 0, 1, 1])
    case = ridge("", single, np.cos, minus_sine, A32, z)
    yield Case(
        "float32 plus float64 penalty",
        lambda v: single(v) + 0.1 * v @ v,
        z,
        case.grad + 0.2 * z,
        case.hess + 0.2 * np.eye(4),
    )
    yield Case(
        "an unused entry", lambda v: waves(v[:4]), np.r_[z, 1], np.r_[g, 0], np.pad(H, (0, 1))
    )


def make_cases(seed):
    rng = np.random.default_rng(seed)
    return [*elementwise_cases(rng), *rounded_cases(rng)]

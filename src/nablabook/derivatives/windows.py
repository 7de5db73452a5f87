"""One estimate of a derivative, from the polynomial through x and a few points around it.

The steps come from a ladder, `step(level)`, so that neighbouring windows share their points.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .noise import Noise
from .precision import is_single
from .sampling import EPSILON, Line

# With a ratio of exactly two, rounding errors repeat from step to step and pass for agreement.
RUNG = 0.62
DEVIATIONS = 3.5
GOAL = {1: 1e-10, 2: 1e-8}


def step(level: int) -> float:
    return math.exp(RUNG * (level + 0.3))


def level_of(length: float) -> int:
    return math.floor(math.log(length) / RUNG)


@dataclass(frozen=True, eq=False)
class Stencil:
    """Weights on the slopes of the chords from x, for a largest step of one.

    The rows give the derivative, the next derivative, and the two highest coefficients of the
    polynomial, which measure misfit. Each misfit is scaled to carry as much noise as the
    derivative, `gain`, and `harm` turns it into the error that it may stand for. The rows after
    those give the terms of degree one to six in a least-squares fit, scaled likewise.
    """

    order: int
    rungs: tuple[tuple[int, int], ...]
    weights: Array
    gain: float
    harm: tuple[float, float]


@cache
def stencil(order: int, side: int = 0, points: int = 8) -> Stencil:
    """Build a central stencil (side 0) or a one-sided one (side 1 or −1)."""
    signs = (side,) if side else (1, -1)
    rungs = tuple((sign, -down) for down in range(points // len(signs)) for sign in signs)
    nodes = np.array([sign * math.exp(RUNG * down) for sign, down in rungs])
    # Lagrange's products keep the digits that inverting a Vandermonde matrix would lose.
    others = [np.delete(nodes, k) for k in range(points)]
    basis = [np.poly(rest)[::-1] / np.prod(t - rest) for t, rest in zip(nodes, others, strict=True)]
    rows = np.array(basis).T[[order - 1, order, -2, -1]]
    rows[:2] *= [[math.factorial(order)], [math.factorial(order + 1)]]
    if points == 4:
        # A straight line fitted by least squares carries a quarter of the polynomial's noise.
        rows[0] = nodes**2 / (nodes @ nodes)
    terms = np.linalg.qr(np.vander([0, *nodes], increasing=True))[0][1:, 1:7]
    rows = np.vstack([rows, terms.T * nodes])
    gains = np.hypot(np.linalg.norm(rows / nodes, axis=1), (rows / nodes).sum(axis=1))
    rows[2:] *= gains[0] / gains[2:, None]
    harm = [3.0, 3.0]
    if not side:
        # A kink in this derivative shows in one misfit, which is scaled to half its jump.
        kink = nodes ** (order - 1) * np.sign(nodes) / order
        harm[2 - order] = 1.1 / abs(float(rows[4 - order] @ kink))
    return Stencil(order, rungs, rows, float(gains[0]), (harm[0], harm[1]))


@dataclass(slots=True)
class Window:
    """What one window says about each output.

    `rounding` bounds the effect of noise on `value`, and `roughness` that of misfit.
    A window is `calm` when no smaller step is needed. `scale` is the size of the derivative
    across the window, and `change` is the next derivative. `terms` are the sizes of the terms of
    degree one to six.
    """

    value: Array
    change: Array
    rounding: Array
    roughness: Array
    error: Array
    scale: Array
    calm: NDArray[np.bool_]
    terms: Array

    def headroom(self) -> Array:
        """Predict how many levels higher a first derivative's misfit will overtake its noise.

        The terms of a smooth function fall geometrically. Where noise hides them, this is infinite.
        """
        leading, low, high = np.maximum(self.terms[::2], self.terms[1::2])
        hidden = np.minimum(self.rounding, low * (low / leading))
        high = np.where(high > self.rounding, high, hidden)
        levels: Array = np.log(self.rounding / high * (low / high)) / (7 * RUNG)
        return np.where(low > self.rounding, levels, np.inf)


@cache
def nominal_steps(level: int, shape: Stencil) -> tuple[float, ...]:
    return tuple(sign * step(level + down) for sign, down in shape.rungs)


def exact_steps(level: int, shape: Stencil, size: float) -> list[float]:
    """Return the steps of a window, rounded so that adding them to `size` is exact."""
    return [(size + t) - size if t > 0 else size - (size - t) for t in nominal_steps(level, shape)]


def window(line: Line, level: int, shape: Stencil, noise: Noise) -> Window:
    steps = exact_steps(level, shape, line.size)
    # Where f is undefined at an outermost step, the others cannot help.
    for outermost in steps[:2]:
        if line.is_undefined(outermost):
            steps = [outermost] * len(steps)
            break
    values, column = line.values(steps), np.array(steps)[:, None]
    return assess(values, line.sampler.centre, column, line.size, shape, noise)


def assess(
    values: Array, centre: Array, steps: Array, size: Any, shape: Stencil, noise: Noise
) -> Window:
    """Judge `values`, whose axes are the steps, the lines if there are several, and the outputs."""
    rises, top = values - centre, abs(steps[0])
    parts = (shape.weights @ (rises / steps).reshape(len(steps), -1)).reshape(-1, *values.shape[1:])
    if shape.order == 2:
        parts /= top
    sizes = abs(parts)
    epsilon = noise.epsilon if noise.epsilon == EPSILON or is_single(values) else EPSILON
    # Rounding grows with the values. The outermost are the largest, but have little weight.
    height = np.maximum(abs(rises[0]), abs(rises[1]))
    spread = noise.level + height * (epsilon / 3 + 2 * EPSILON)
    rounding = spread * (DEVIATIONS * shape.gain) / top**shape.order
    roughness = np.maximum(shape.harm[0] * sizes[2], shape.harm[1] * sizes[3])
    # Away from a stationary point the slope grows, and with it the effect of rounding x.
    drift = (32 * EPSILON * size) * sizes[2 - shape.order] / top
    error = np.maximum(rounding, roughness)
    calm = np.maximum(sizes[2], sizes[3]) <= (
        1.5 * rounding + drift + GOAL[shape.order] / 10 * sizes[0]
    )
    # Even an exact fit is useless if f soars so high that rounding swamps the derivative.
    calm &= (height <= (1e8 / EPSILON) * noise.level) | (rounding <= 1e-8 * sizes[0])
    if not error.sum() < np.inf:
        broken = ~np.isfinite(error)
        error[broken], calm[broken], roughness[broken] = np.inf, False, np.nan
    scale = sizes[0] + sizes[1]
    return Window(parts[0], parts[1] / top, rounding, roughness, error, scale, calm, sizes[4:])

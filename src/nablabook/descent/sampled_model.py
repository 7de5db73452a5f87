"""Sample the Hessian along a few directions, for a problem too large to measure all of it."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from nablabook.arrays import Array

from .conjugate_gradients import Solving, linear_cg
from .extremes import peak, top
from .model import TINY, Model, Probe

SOLVED = 1e-4
THOROUGH = 50
NUDGE = 1e-6


def sampled_model(probe: Probe, tol: float, budget: int) -> Model | None:
    """Return the fitted quadratic, or None if the gradient is not finite around the point.

    About `budget` gradients go on the step, and as many on looking for negative curvature.
    """
    (x, _, g), travel, largest = probe.point, probe.travel, probe.largest
    reach = abs(x)
    size = np.maximum(reach, travel)
    np.maximum(size, 1e-4 * largest, out=size)
    np.maximum(reach, reach.mean(), out=reach)
    np.maximum(reach, 1e-6 * size, out=reach)
    size[probe.unscaled] = reach[probe.unscaled] = largest

    # Solving overlooks a variable whose units make its gradient tiny, so compare each entry of
    # the gradient with its own row of the Hessian. A random product gives the rows' sizes.
    rng, rows = np.random.default_rng(0), np.full(len(x), TINY)
    for _ in range(3):
        random = rng.uniform(-0.5, 0.5, len(x))
        random *= size
        bent = probe(random, size)
        np.maximum(rows, abs(bent), out=rows)
        to_go = abs(g) / rows
        if top(to_go) <= 1e4 * tol:
            break
    flat, slowest, lagging = rows == TINY, to_go.argmax(), to_go > 1e4 * tol
    if not top(terms := np.multiply(rows, size, out=to_go)) < np.inf:
        return None

    def product(v: Array) -> Array:
        return bent if v is random else probe(v, size)

    def suspects() -> list[Array]:
        found = list(_ways_off_a_saddle(probe, product, random, budget))
        # The variable with furthest to go may be creeping up on an inflection.
        if rows[slowest] * reach[slowest] < (weak := 1e-4 * terms.mean()):
            axis = np.eye(1, len(x), slowest)[0]
            if probe(axis, size)[slowest] * reach[slowest] ** 2 < weak:
                found.append(axis)
        return found

    (step, gradient_after, onward), blocked = _solve(product, -g, budget)
    if blocked:  # f falls along `onward` with no end in sight
        step = step + onward * (1e-4 / peak(onward / size))
    if lagging.any():
        step = step - lagging * g * size / np.maximum(rows, abs(g))
        reach[lagging] = size[lagging]

    def blur(error: Array) -> float:
        return float(error.dot(size) / terms.sum()) / 4  # the random move averages a quarter

    return Model(step, gradient_after, None, size, reach, terms, random, suspects, [], blur, flat)


def _ways_off_a_saddle(
    probe: Probe, product: Callable[[Array], Array], random: Array, budget: int
) -> Iterator[Array]:
    """Descent reaches a saddle only by a symmetry, which holds variables still or equal."""
    last, blocked = _solve(product, random, max(budget, THOROUGH * _has_twins(probe)))
    if blocked:
        yield last.direction
    # The noise in a gradient from differences nudges even those, and can hide their curvature.
    unmoved = probe.travel <= (0 if probe.exact else NUDGE * top(probe.travel))
    if unmoved.any():
        among_them = random * unmoved
        last, blocked = _solve(product, among_them, THOROUGH)
        if blocked:
            yield last.direction
        if not probe.exact:
            yield among_them


def _has_twins(probe: Probe) -> bool:
    """Say whether two variables felt the same pull at the start and have the same size now."""
    marks = abs(probe.start.gradient)
    marks *= np.pi * probe.largest / (top(marks) or 1)
    marks += abs(probe.point.x)
    marks.sort()
    by_chance = max(min(1e-9, 1e-3 / len(marks) ** 2), 1e-15)
    return bool(np.diff(marks).min() <= by_chance * probe.largest)


def _solve(product: Callable[[Array], Array], b: Array, steps: int) -> tuple[Solving, bool]:
    """Run conjugate gradients, and say whether they met a curvature that is not positive."""
    enough = SOLVED**2 * b.dot(b)
    for k, state in enumerate(islice(linear_cg(product, b), steps + 1)):
        if k == steps or state.gradient.dot(state.gradient) <= enough:
            return state, False
    return state, True

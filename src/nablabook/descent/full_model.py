"""Fit the whole Hessian, for a problem small enough to spend a gradient on each variable."""

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .extremes import peak, top
from .model import TINY, Model, Probe
from .newton import unit_diagonal

SOFT = 1e-5
MAX_SUSPECTS = 5


def full_model(probe: Probe, tol: float) -> Model | None:
    """Return the fitted quadratic, or None if the gradient is not finite around the point."""
    H, size = _measure(probe)
    rows = abs(H).sum(axis=1)
    if not top(rows) < np.inf:
        return None
    flat = rows == 0
    # Of the two measurements of an entry, trust the one whose probe f felt more.
    felt = abs(H.diagonal()) * size * size
    weight = felt / (top(felt) or 1) + 1e-100
    H = H * weight[:, None]
    H = (H + H.T) / (weight[:, None] + weight)

    unit = unit_diagonal(H)
    curvatures, modes = np.linalg.eigh(H * unit * unit[:, None])
    modes = modes.T * unit
    doubtful = max(SOFT, 10 * probe.length)
    if curvatures[0] < doubtful and (soft := abs(curvatures) < doubtful).any():
        # The errors of the stiff directions drown these, so measure them again by themselves.
        block = np.array([probe(mode, 10 * size) for mode in modes[soft]]) @ modes[soft].T
        if not np.isfinite(block).all():
            return None
        curvatures[soft], turn = np.linalg.eigh((block + block.T) / 2)
        modes[soft] = turn.T @ modes[soft]
    least = 1e3 * probe.length**2 if probe.exact else 1e-9
    inverse = -1 / np.maximum(abs(curvatures), least)

    def solve(gradient: Array) -> Array:
        return np.asarray((modes.dot(gradient) * inverse).dot(modes))

    def suspects() -> list[Array]:
        # In its own units a variable at an inflection looks curved, so compare it with the rest.
        extent = np.maximum(reach, probe.travel)
        felt = abs(H.diagonal()) * extent * extent
        weak = felt < 1e-6 * top(felt)
        if not (level or weak.any()):
            return []
        weak &= (extent > 1e-5 * probe.largest) & ~flat
        return _few(np.array([*level, *np.eye(len(H))[weak]]), size)

    def blur(error: Array) -> float:
        # Along a line of minimisers any place will do, so the least curvatures are not believed.
        spread = np.sqrt((modes**2).dot(error**2)) / np.maximum(abs(curvatures), 10 * SOFT)
        # A variable that happens to be small is measured by the move that f feels like the others'.
        extent, root = np.maximum(reach, probe.travel), np.sqrt(abs(H.diagonal()))
        extent = np.maximum(extent, 0.2 * np.fmin(top(root * extent) / root, probe.largest))
        return top(spread.dot(abs(modes)) * (probe.travel > 0) / extent)

    x, _, g = probe.point
    step, reach = solve(g), np.maximum(abs(x), size * (size > probe.travel))
    # An error cannot be a share of zero, so a variable that arrives there borrows a length.
    borrowed = np.maximum(np.minimum(probe.travel, peak(x)), 1e-7 * probe.travel)
    at_zero = abs(x + step) <= 10 * tol * borrowed
    if at_zero.any():
        # One that has stopped shrinking, clear of rounding, is small but has a size of its own.
        lost = np.maximum(abs(x), abs(x + step)) <= 1e3 * probe.objective.epsilon * borrowed
        if differences := probe.objective.differences:
            lost |= abs(g) <= 4 * differences.error
        at_zero &= lost | (abs(x + step) <= 0.9 * abs(x))
        reach = np.maximum(reach, at_zero * borrowed)
        size = np.maximum(size, 1e-3 * at_zero * probe.travel)
    reach = np.maximum(reach, TINY)
    terms, onward = abs(H).dot(size) * size, step if step.any() else size
    after, level = g + H.dot(step), list(modes[curvatures < doubtful])
    return Model(step, after, solve, size, reach, terms, onward, suspects, level, blur, flat)


def _measure(probe: Probe) -> tuple[Array, Array]:
    """Return the Hessian, and the size of each variable.

    A variable's magnitude is the obvious size, but it misleads in three ways. It is too large if
    the variable has an offset, such as a date. It is too small if the variable is heading for
    zero, or if it has been zero all along but for rounding.
    """
    (x, _, g), travel, largest = probe.point, probe.travel, probe.largest
    magnitude, axes = abs(x), np.eye(len(x))
    own = np.minimum(magnitude, 100 * travel + 1e-4 * magnitude)
    size = np.maximum(own, 1e-3 * travel)
    size[probe.unscaled] = largest

    def row(i: int, length: float) -> Array:
        # Look past the point: the run has seen the side that it came from.
        return -probe(-axes[i], length) if x[i] < probe.start.x[i] else probe(axes[i], length)

    H = np.array([row(i, length) for i, length in enumerate(size)])

    def measure_again(marked: NDArray[np.bool_]) -> None:
        for i in marked.nonzero()[0].tolist():
            H[i] = row(i, size[i])

    # A variable that has shrunk a long way may yet be held away from zero, at a scale of its own.
    if (shrunk := size > 30 * own).any():
        held = ~(abs(g) >= 0.1 * magnitude * H.diagonal()) & (magnitude > 0) & ~probe.unscaled
        for i in (shrunk & held).nonzero()[0].tolist():
            if (close_up := row(i, own[i]))[i] > 0:
                H[i], size[i] = close_up, own[i]

    if differences := probe.objective.differences:
        # The change in a gradient from differences must stand well clear of its error.
        extent = np.maximum(magnitude, travel)
        extent[extent < 1e-3 * largest] = largest
        for _ in range(3):
            change = abs(H.diagonal()) * size * probe.length
            dim = (change < 100 * differences.error) & (size < extent)
            size[dim] = np.minimum(100 * size, extent)[dim]
            measure_again(dim)

    for _ in range(3):
        if not (tiny := size < 1e-5 * largest).any():
            break
        # The move that would show above the rounding which the other variables cause.
        curvature = abs(H.diagonal())
        coupled = size.dot(abs(H)) / curvature
        overall = np.sqrt((curvature * size * size).max() / curvature)
        telling = np.fmin(1e-5 * np.where(size < 1e-12 * overall, overall, coupled), largest)
        if not (lost := tiny & (size < 1e-2 * telling)).any():
            break
        size[lost] = telling[lost]
        measure_again(lost)
    return H, size


def _few(directions: Array, size: Array) -> list[Array]:
    """Keep the first few directions, and add a blend of all: f = xyz falls along no axis."""
    if len(directions) < 2:
        return list(directions)
    weights = np.random.default_rng(0).uniform(0.5, 1, len(directions))
    return [*directions[:MAX_SUSPECTS], weights / abs(directions / size).max(axis=1) @ directions]

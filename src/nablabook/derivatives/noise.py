"""Measure how far the computed values of f stray from a smooth function.

Noise is whatever stays discontinuous however closely one looks: rounding, a cast to float32,
randomness. A fast oscillation or a nearby kink is not noise, for a smaller step resolves it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .precision import epsilon_of, grain_of, is_single, last_place
from .sampling import EPSILON, SINGLE_EPSILON, Line, Sampler

# Uneven, so that neither rounding nor a periodic function can keep step with them.
NODES = np.sqrt([2, 7, 13, 29, 43, 61, 79, 103]) ** 1.5 / 33
# The rows span what a cubic cannot fit.
MISFIT = np.linalg.svd(np.vander(NODES, 4))[0][:, 4:].T
# The rows are orthogonal polynomials, by rising degree.
TERMS = np.linalg.qr(np.vander(NODES, increasing=True))[0].T
# Three of the nodes, and what a straight line through them cannot fit.
FEW = [0, 4, 7]
BEND = np.linalg.svd(np.vander(NODES[FEW], 2))[0][:, 2]
# Wide enough to cross many float32 numbers, and narrow enough for a cubic to fit to rounding.
SPAN = 2.0**-17
ZOOM = 2.0**-20
# A coarsely rounded f is constant over the first spans. The later ones, marked False, are not
# shares of each entry's own size, but of at least one.
TRIALS = [(True, SPAN), (True, 2.0**-11), *((False, span) for span in (SPAN, 2.0**-11, 0.02, 0.4))]


@dataclass(frozen=True)
class Noise:
    """The standard deviation of each output near x, and the precision that f computes in.

    `reach` is the longest step worth trying first, as a share of an entry's own size.
    """

    level: Array
    epsilon: float = EPSILON
    reach: float = math.inf


def own_sizes(x: Array) -> Array:
    """Return the size of each entry. A zero is taken to be like the others, but at most one."""
    sizes = abs(x)
    return sizes if sizes.all() else np.where(x == 0, min(sizes.max() or 1, 1), sizes)


def is_random(sampler: Sampler, repeats: int) -> bool:
    """Call f at x again. Tolerate the last bits, which a sum over threads does not repeat."""
    centre = sampler.centre
    allowed = 64 * (SINGLE_EPSILON if is_single(centre) else EPSILON) * abs(centre).max()
    return not all(abs(sampler(sampler.x.copy()) - centre).max() <= allowed for _ in range(repeats))


def noise_near(sampler: Sampler) -> Noise:
    """Measure the noise along a line on which every entry moves, towards zero if it can."""
    x = sampler.x
    golden = 0.6180339887498949 * np.arange(1.0, x.size + 1) % 1.0
    shares = np.where(x > 0, -1.0, 1.0) * (0.25 + 0.75 * golden)
    for own, span in TRIALS:
        line = Line(sampler, shares * (own_sizes(x) if own else np.maximum(abs(x), 1)))
        steps = (span * NODES).tolist()
        if not np.count_nonzero(line.value(steps[-1]) != sampler.centre):
            continue
        values = line.values(steps)
        if np.count_nonzero(_varies(values)):
            noise = noise_along(line, span)
            level, reach = noise.level, math.inf
            # The more entries rest on this figure, the more samples it deserves.
            for share in (0.7, 0.45)[: (x.size > 10) + (x.size > 30)]:
                level = np.maximum(level, noise_along(line, share * span).level)
            if sampler.thrifty and own:
                reach = span * _spans_in_reach(values, level)
            return Noise(level, noise.epsilon, reach)
    return Noise(last_place(sampler.centre), epsilon_of(sampler.centre))


def noise_along(line: Line, span: float) -> Noise:
    """Measure the noise over a span to one side of x, or closer in if f is wild there."""
    centre = line.sampler.centre
    for trial in (span, -span, span * 2**-10, span * ZOOM):
        values = line.values((trial * NODES).tolist())
        # Where f soars, its rounding says nothing of that at x.
        highest = (heights := abs(values)).max()
        if highest <= 1000 * heights[0].max() < np.inf:
            break
    if not highest < np.inf:
        return Noise(last_place(centre))
    varies = _varies(values)
    grain = np.maximum(last_place(centre, EPSILON), grain_of(values) / 3)
    if not varies.all():
        grain = np.where(varies, grain, last_place(centre))
    level = scatter(values)
    suspect = level > 32 * grain
    if line.sampler.thrifty and np.count_nonzero(suspect):
        # Rounding the points themselves causes this much, however closely one looks.
        suspect &= level > EPSILON / 4 * line.size * abs((values[-1] - values[0]) / trial)
    if np.count_nonzero(suspect):
        level = _look_closer(line, trial, np.where(suspect, level / grain, 0))
    # A cancellation also leaves few bits, but usually gains more further out.
    single = is_single(values) and varies.any() and is_single(line.values([1000 * trial]))
    return Noise(np.maximum(1.25 * level, grain), SINGLE_EPSILON if single else EPSILON)


def _look_closer(line: Line, span: float, excess: Array) -> Array:
    """Return the scatter over a span, or closer in where its `excess` is a feature of f."""
    values = line.values((span * NODES).tolist())
    # However wide the span, look as closely as a float64 allows.
    close = math.copysign(min(abs(span), SPAN * line.size or math.inf), span) * ZOOM * NODES

    def close_scatter() -> Array:
        return np.nan_to_num(scatter(line.values(close.tolist())))

    level, thrifty = scatter(values), line.sampler.thrifty
    few = line.values(close[FEW].tolist())
    glimpse = np.nan_to_num(abs(BEND @ (few - few[0]))) if thrifty else close_scatter()
    suspect = (excess > 0) & (level > 8 * glimpse)
    if not suspect.any():
        return level
    worst = int(np.argmax(np.where(suspect, excess, 0)))
    slope = (few[-1, worst] - few[0, worst]) / (close[-1] - close[0])
    smooth = thrifty and _is_smooth(values[:, worst], level[worst])
    if not smooth and _is_staircase(line, span, worst, slope, level[worst]):
        return level
    finer = close_scatter()
    return np.where(suspect & (level > 8 * finer), finer, level)


def _varies(values: Array) -> NDArray[np.bool_]:
    """Find the outputs that change between most of the nodes."""
    return np.asarray((values[1:] != values[:-1]).sum(axis=0) >= 4)


def scatter(values: Array) -> Array:
    """Return how far values taken at the nodes stray from a cubic."""
    return np.asarray(np.hypot.reduce(MISFIT @ (values - values[0])) / 2)


def _spans_in_reach(values: Array, level: Array) -> float:
    """Judge how soon f bends from the terms that stand clear of noise, in spans of the nodes."""
    terms = abs(TERMS[1:5] @ (values - values[0]))
    leading, next_ = np.maximum(terms[::2], terms[1::2])
    ratios = np.where(next_ > 30 * level, leading / next_, np.inf)
    # The ratio of terms two degrees apart goes as the square of f's own length, and overstates it.
    return float(np.sqrt(np.fmin.reduce(ratios, initial=np.inf)) / 300)


def _is_smooth(values: Array, level: float) -> bool:
    """Say whether two more degrees remove a cubic's misfit, as they all but never do for noise."""
    return bool(abs(TERMS[6:] @ (values - values[0])).max() < level / 200)


def _is_staircase(line: Line, span: float, output: int, slope: float, level: float) -> bool:
    """Say whether both halves of the span hold a jump. One alone is a feature of f."""
    count, ratio = (4, 1.01) if line.sampler.thrifty else (6, 1.05)

    def height(t: float) -> float:
        return float(line.values([t])[0, output] - slope * t)

    def holds_jump(left: float, right: float) -> bool:
        # A stretch that rises by a few jumps is as good as the whole, and is bisected sooner.
        share = 16 * level / (abs(height(right) - height(left)) or level)
        if line.sampler.thrifty and share < 0.25:
            right = left + share * (right - left)
        jumps = []
        for _ in range(28):
            middle = (left + right) / 2
            if abs(height(middle) - height(left)) > abs(height(right) - height(middle)):
                right = middle
            else:
                left = middle
            jumps.append(abs(height(right) - height(left)))
            if not jumps[-1] > level / 4:
                return False
            # As the bracket closes, a slope fades and a pole grows, but a jump stays.
            if len(jumps) >= count and max(jumps[-count:]) < ratio * min(jumps[-count:]):
                return True
        return 0.25 < jumps[-1] / jumps[-5] < 4

    return holds_jump(*span * NODES[[0, 4]]) and holds_jump(*span * NODES[[4, 7]])

"""Find a derivative along a line: shrink the step until f is smooth, then grow it past noise."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .choice import Slope, Trouble, bounds, choose, stack
from .noise import Noise, noise_along
from .sampling import Axis, Line
from .windows import GOAL, RUNG, Stencil, Window, level_of, stencil, step, window

FIRST_STEP = {1: 0.02, 2: 0.05}
SMALLEST_STEP = 1e-40
MOST_CLIMBS = 16
# A thrifty search climbs only to gain this many levels, or half a digit.
LEAST_GAIN = 2


def first_level(size: float, order: int) -> int:
    """Start low: a step that is too small costs evaluations, but a large one can miss a feature."""
    return level_of(FIRST_STEP[order] * max(min(size, 1) or 1, 1e-8 * size, 1e-100))


def good_enough(found: Window, order: int) -> NDArray[np.bool_]:
    """Say where a first window needs no search. A search, once begun, aims ten times higher."""
    return found.calm & (found.error <= 10 * GOAL[order] * _scales(found))


class Ladder:
    """The windows tried so far on one line, by level. It is `easy` if the first one sufficed."""

    def __init__(
        self, line: Line, shape: Stencil, noise: Noise, ceiling: int | None = None
    ) -> None:
        self.line, self.shape, self.order, self.noise = line, shape, shape.order, noise
        self.easy = False
        self.windows: dict[int, Window] = {}
        size = line.size
        least = max(noise.epsilon * size, 1e-300 ** (1 / self.order)) if size else SMALLEST_STEP
        self.lowest = level_of(least) + 8
        # A zero says nothing of its scale, and a second difference needs all the room it can get.
        reach = size or (abs(line.sampler.x).max() if self.order == 2 else 0)
        self.highest = level_of(4 * min(max(reach, 1), 1e306)) if ceiling is None else ceiling

    def search(self, start: int | None, *, remeasure: bool = True) -> Slope:
        level = first_level(self.line.size, self.order) if start is None else start
        level = min(max(level, self.lowest), self.highest)
        first = self.visit(level)
        done = first.calm if level == self.highest else good_enough(first, self.order)
        if done.all():
            self.easy = True
            untroubled = np.zeros(first.value.size, np.int8)
            return Slope(first.value, first.error, first.change, untroubled, level, self.line.size)
        self.descend(level)
        for _ in range(MOST_CLIMBS):
            if (higher := self.next_climb()) is None:
                break
            self.visit(higher)
        slope, doubt = choose(self.windows, self.line.size)
        if remeasure and doubt is not None:
            local = noise_along(self.line, step(doubt))
            if (local.level > 2 * self.noise.level).any():
                self.noise = Noise(np.maximum(local.level, self.noise.level), self.noise.epsilon)
                self.windows.clear()
                return self.search(doubt, remeasure=False)
        return slope

    def visit(self, level: int) -> Window:
        self.windows[level] = window(self.line, level, self.shape, self.noise)
        return self.windows[level]

    def descend(self, level: int) -> None:
        """Go down until every output has had a calm window."""
        current = self.windows[level]
        waiting, least = ~current.calm, 1
        while waiting.any() and level > self.lowest:
            target = np.maximum(current.rounding, GOAL[self.order] / 10 * abs(current.value))
            excess = (current.roughness / target)[waiting].max()
            if (current.roughness < 0.01 * current.scale)[waiting].all():
                # The misfit of a smooth function falls as this power of the step.
                power = len(self.shape.rungs) - 2
                drop = max(least, math.ceil(math.log(min(excess, 1e20)) / (power * RUNG)))
            else:
                drop = max(least, 6)
            level = max(level - drop, self.lowest)
            current = self.visit(level)
            waiting &= ~current.calm
            least = max(2 * least, drop)

    def next_climb(self) -> int | None:
        """Choose a higher level for the output that noise harms most, if one might help."""
        levels = np.array([*sorted(self.windows), self.highest + 1])
        value, error, calm = stack(self.windows, "value", "error", "calm")
        errors = np.where(calm, bounds(value, error), np.inf)
        best = errors.argmin(axis=0)
        outputs = np.arange(best.size)
        scales = np.array([_scales(self.windows[level]) for level in levels[:-1].tolist()])[
            best, outputs
        ]
        shortfall = errors[best, outputs] / (GOAL[self.order] * scales)
        hopeful = (levels[best + 1] - levels[best] > 1) & np.isfinite(errors[best, outputs])
        # Below a rough window there is little to gain, so the last two digits are not sought.
        hopeful &= (levels[best + 1] > self.highest) | (shortfall > 100)
        room = self.headroom(best)
        # A polynomial has more room than its terms foretell, so the first entry tries regardless.
        leads = isinstance(self.line, Axis) and self.line.entry == 0
        hopeful &= (room >= LEAST_GAIN) | (leads & (levels[best + 1] > self.highest))
        worst = np.argmax(np.where(hopeful, shortfall, 0))
        if not (hopeful[worst] and shortfall[worst] > 1):
            return None
        low, high = int(levels[best[worst]]), int(levels[best[worst] + 1])
        wanted = math.ceil(math.log(30 * min(shortfall[worst], 1e100)) / (self.order * RUNG))
        if room[worst] < high - low:
            return low + min(wanted, max(int(room[worst]), 1))
        if high <= self.highest:
            return min(low + wanted, (low + high) // 2)
        if not scales[worst]:
            return self.highest
        if levels.size == 2 and low != first_level(self.line.size, self.order):
            # The first level came from a like line, which probably found roughness just above.
            return min(low + 2, self.highest)
        # Jump to where a function of unit scale, or of x's scale, would want to be; then creep.
        usual = level_of(FIRST_STEP[self.order] * max(self.line.size, 1))
        return min(low + wanted, max(usual, low + 2), self.highest)

    def headroom(self, best: NDArray[np.intp]) -> Array:
        """Return how many levels a thrifty search expects to gain above each output's `best`."""
        if not (self.line.sampler.thrifty and self.shape is stencil(1)):
            return np.full(best.size, np.inf)
        rooms = np.array([self.windows[level].headroom() for level in sorted(self.windows)])
        return np.asarray(rooms[best, np.arange(best.size)])

    def confirm(self, slope: Slope, *, forgiven: float) -> Slope:
        """Count the roughness of the next finer window, since kinks can cancel in one by luck.

        So many times its rounding error is `forgiven`.
        """
        finer = self.visit(slope.level - 1)
        shown = np.maximum(finer.error, abs(finer.value - slope.value)) - forgiven * finer.rounding
        keep = (slope.trouble != Trouble.NONE) | ~np.isfinite(shown)
        return replace(slope, error=np.where(keep, slope.error, np.maximum(slope.error, shown)))

    def cramped(self, slope: Slope, share: float) -> NDArray[np.bool_]:
        """Find the outputs whose roughness kept steps so small that the error exceeds a share."""
        (calm,) = stack(self.windows, "calm")
        poor = (slope.error > share * abs(slope.value)) & np.isfinite(slope.error)
        return np.asarray(poor & ~calm.all(axis=0))


def _scales(found: Window) -> Array:
    """Judge an output that does not move by those that do."""
    scale = found.scale
    if scale.shape[-1] == 1:
        return scale
    return np.where(scale > found.error, scale, np.fmax.reduce(scale, axis=-1, keepdims=True))

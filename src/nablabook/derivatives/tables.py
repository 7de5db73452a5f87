"""Fill whole tables of first or second derivatives, one line at a time."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array

from .choice import Slope
from .ladder import first_level, good_enough
from .noise import Noise
from .sampling import Axis, Diagonal, Line, Sampler
from .slopes import differentiate
from .windows import assess, exact_steps, level_of, stencil, step

MOST_ENTRIES = 25_000_000
# So many lines are judged at once, unless they would have more outputs than this in all.
BATCH, BATCH_VALUES = 64, 2048
GUIDES = 4


@dataclass(frozen=True)
class Table:
    """Derivatives with a column for each line: `change` is the next derivative along it.

    Each line has a size, a level, and that level's step, signed by the side where f exists.
    """

    value: Array
    error: Array
    change: Array
    trouble: NDArray[Any]
    sizes: Array
    levels: NDArray[Any]
    steps: Array

    @classmethod
    def blank(cls, rows: int, columns: int) -> Self:
        value, error, change = np.zeros((3, rows, columns))
        trouble, levels = np.zeros((rows, columns), np.int8), np.zeros(columns, int)
        return cls(value, error, change, trouble, np.zeros(columns), levels, np.zeros(columns))

    def enter(self, k: int, slope: Slope) -> None:
        self.value[:, k], self.error[:, k], self.change[:, k] = (
            slope.value,
            slope.error,
            slope.change,
        )
        self.trouble[:, k], self.sizes[k] = slope.trouble, slope.size
        self.levels[k], self.steps[k] = slope.level, step(slope.level) * (slope.side or 1)


def require_room(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES:
        raise ValueError(
            f"x is too large: the dense {name} would have {rows:,} × {columns:,} entries, "
            f"and the limit is {MOST_ENTRIES:,}"
        )


def along_axes(sampler: Sampler, noise: Noise, order: int) -> Table:
    """Differentiate along each entry of x, starting at the level that suited one of like size."""
    table, count = Table.blank(sampler.centre.size, sampler.x.size), sampler.x.size
    guides: deque[Slope] = deque(maxlen=GUIDES if sampler.thrifty else 1)
    most = min(BATCH, BATCH_VALUES // sampler.centre.size)
    done, easy = 0, False
    while done < count:
        # Early batches are short, so that later ones start from a better guide.
        length = max(min(4 * done, most, count - done), 1) if easy else 1
        axes = [Axis(sampler, k) for k in range(done, done + length)]
        starts = [_start(axis.size, guides, order) for axis in axes]
        # The first entry has no guide, but measuring the noise may have shown that f bends soon.
        if done == 0 and 0 < (reach := noise.reach * axes[0].size) < step(starts[0] - 4):
            starts = [level_of(reach)]
        hard = _enter_easy(table, done, axes, starts, noise, order) if length > 1 else [0]
        easy = 4 * len(hard) < length
        for k in hard:
            slope = differentiate(axes[k], order, noise, starts[k])
            table.enter(done + k, slope)
            easy |= slope.level == starts[k]
            if (abs(slope.value) > 100 * slope.error).any():
                guides.appendleft(slope)
        done += length
    return table


def _start(size: float, guides: Iterable[Slope], order: int) -> int:
    usual = first_level(size, order)
    for guide in guides:
        if guide.size / 30 <= size <= guide.size * 30:
            was_rough = guide.level < first_level(guide.size, order)
            return guide.level if was_rough else max(guide.level, usual)
    return usual


def _enter_easy(
    table: Table,
    first: int,
    lines: Sequence[Line],
    levels: list[int],
    noise: Noise,
    order: int,
    *,
    climb: bool = True,
) -> list[int]:
    """Enter the first windows of many lines from a column on, and list those that need a search."""
    shape, sampler = stencil(order), lines[0].sampler
    place, sizes = slice(first, first + len(lines)), [line.size for line in lines]
    steps = [exact_steps(level, shape, size) for level, size in zip(levels, sizes, strict=True)]
    values = [line.evaluate(row) for line, row in zip(lines, steps, strict=True)]
    table.sizes[place], table.levels[place] = sizes, levels
    heights = np.array(values).reshape(len(lines), -1, sampler.centre.size).swapaxes(0, 1)
    widths = np.array(steps).T[:, :, None]
    found = assess(heights, sampler.centre, widths, table.sizes[place, None], shape, noise)
    table.value[:, place], table.error[:, place] = found.value.T, found.error.T
    table.change[:, place], table.steps[place] = found.change.T, widths[0, :, 0]
    done = good_enough(found, order) if climb else found.calm
    hard: list[int] = np.flatnonzero(~done.all(axis=1)).tolist()
    for k in hard:
        lines[k].known.update(zip(steps[k], values[k], strict=True))
    return hard


def second_derivatives(sampler: Sampler, noise: Noise) -> Table:
    """Fill the Hessian: along h_i e_i + h_j e_j, what the diagonal leaves is 2 h_i h_j H_ij."""
    axes, count = along_axes(sampler, noise, 2), sampler.x.size
    value, error = np.diag(axes.value[0]), np.diag(axes.error[0])
    trouble = np.maximum(axes.trouble, axes.trouble.T)
    # At level zero, a line through these moves takes the steps that suited the diagonal.
    moves = axes.steps / step(0)
    bends, doubts = axes.value[0] * moves**2, axes.error[0] * moves**2
    rates, below_diagonal = moves.tolist(), ((i, j) for i in range(count) for j in range(i))
    for pairs in batched(below_diagonal, BATCH, strict=False):
        mixed = _along_diagonals([Diagonal(sampler, pair, rates) for pair in pairs], noise)
        i, j = np.array(pairs).T
        area = 2 * moves[i] * moves[j]
        value[i, j] = value[j, i] = (mixed.value[0] - (bends[i] + bends[j])) / area
        error[i, j] = error[j, i] = (mixed.error[0] + (doubts[i] + doubts[j])) / abs(area)
        trouble[i, j] = trouble[j, i] = np.maximum(trouble[i, j], mixed.trouble[0])
    return replace(axes, value=value, error=error, change=np.diag(axes.change[0]), trouble=trouble)


def _along_diagonals(lines: list[Diagonal], noise: Noise) -> Table:
    table = Table.blank(1, len(lines))
    for k in _enter_easy(table, 0, lines, [0] * len(lines), noise, 2, climb=False):
        table.enter(k, differentiate(lines[k], 2, noise, 0, climb=False))
    return table

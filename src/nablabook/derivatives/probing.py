"""Measure along oblique directions: to check a large derivative, bisect it, or find a tie."""

import math

import numpy as np

from nablabook.arrays import Array

from .choice import Slope, Trouble
from .evidence import ERRORS_TO_REFUTE, Evidence, contract
from .noise import Noise, own_sizes
from .sampling import Line, Sampler
from .slopes import differentiate
from .tables import MOST_ENTRIES, Table
from .variables import Block

SPOTS = 32


def random_probes(x: Array, order: int) -> list[list[Array]]:
    """Draw two probes that move all entries alike, and two that move each by its own size."""
    rng = np.random.default_rng(0)
    own = own_sizes(x)

    def direction() -> Array:
        uniform = rng.uniform(-0.5, 0.5, x.size)
        return uniform + np.copysign(0.5, uniform)

    return [[sizes * direction() for _ in range(order)] for sizes in (1, 1, own, own)]


def spot_probes(blocks: list[Block], matrix: Array) -> list[list[Array]]:
    """Pick a few single entries of every array: the largest claimed, and some at random."""
    rng, sizes = np.random.default_rng(0), abs(matrix).max(axis=0)
    spans = [block.span for block in blocks if block.span.stop > block.span.start]
    each = math.ceil(SPOTS / 2 / len(spans))
    largest = [span.start + np.argsort(-sizes[span])[:each] for span in spans]
    drawn = [rng.integers(span.start, span.stop, each) for span in spans]
    entries = list(dict.fromkeys(np.concatenate(largest + drawn).tolist()))
    # Each probe is a dense vector.
    entries = entries[: min(2 * SPOTS, MOST_ENTRIES // matrix.size)]
    return [[_restrict(np.ones(sizes.size), entry, entry + 1)] for entry in entries]


def measure(sampler: Sampler, noise: Noise, probe: list[Array], level: int | None = None) -> Slope:
    """Measure J·u, or u·H·v as a quarter of the curvature along u + v less that along u − v."""

    def along(direction: Array) -> Slope:
        return differentiate(
            Line(sampler, direction), len(probe), noise, level, climb=level is None
        )

    if len(probe) == 1:
        return along(probe[0])
    plus, minus = along(probe[0] + probe[1]), along(probe[0] - probe[1])
    return Slope(
        (plus.value - minus.value) / 4,
        (plus.error + minus.error) / 4,
        plus.change / 4,
        np.maximum(plus.trouble, minus.trouble),
        min(plus.level, minus.level),
        plus.size,
    )


def along_probes(sampler: Sampler, noise: Noise, probes: list[list[Array]]) -> Table:
    table = Table.blank(sampler.centre.size, len(probes))
    for column, probe in enumerate(probes):
        table.enter(column, measure(sampler, noise, probe))
    return table


def is_tied(sampler: Sampler, noise: Noise, evidence: Evidence) -> bool:
    """Say whether slopes fail to add up along an oblique line, as at a tie in a median."""
    table = evidence.table
    smooth = (table.trouble == Trouble.NONE).all(axis=0)
    if np.count_nonzero(smooth) < 2:
        return False
    shares = np.random.default_rng(0).uniform(0.25, 1, smooth.size) * table.steps * smooth
    direction = shares
    if evidence.probes is not None:
        direction = sum(s * probe[0] for s, probe in zip(shares, evidence.probes, strict=True))
    slope = measure(sampler, noise, [direction], level=0)
    value, error, shares = table.value[:, smooth], table.error[:, smooth], shares[smooth]
    allowed = (ERRORS_TO_REFUTE * error + 0.01 * abs(value)) @ shares
    doubt = np.where(slope.trouble == Trouble.KINK, -1, 10) * slope.error
    return bool((abs(slope.value - value @ shares) > allowed + doubt).any())


def bends_unevenly(sampler: Sampler, noise: Noise, table: Table) -> bool:
    """Say whether curvatures fail to add up where entries move apart, as for |xy| at zero.

    The table moved each pair of entries together. Signs from the bits of an entry's place set
    every pair against each other on some line.
    """
    if table.trouble.any():
        return False
    places = np.arange(table.steps.size)
    allowed = ERRORS_TO_REFUTE * table.error + 1e-4 * abs(table.value)
    for bit in range((places.size - 1).bit_length()):
        direction = np.where(places >> bit & 1, -table.steps, table.steps)
        bend = differentiate(Line(sampler, direction), 2, noise, 0, climb=False)
        gap = abs(bend.value[0] - direction @ table.value @ direction)
        if gap > table.steps @ allowed @ table.steps + 10 * bend.error[0]:
            return True
    return False


def find_suspect(
    sampler: Sampler, noise: Noise, evidence: Evidence
) -> tuple[tuple[int, int], list[Array]] | None:
    """Follow the plainest disagreement to one entry. Return it, and the probe that isolates it."""
    assert evidence.probes is not None
    table, matrix = evidence.table, evidence.matrix
    if not np.isfinite(matrix).all():
        entry = divmod(int(np.argmin(np.isfinite(matrix))), matrix.shape[1])
        sides = zip(evidence.probes[0][::-1], entry[::-1], strict=False)
        return entry, [_restrict(direction, k, k + 1) for direction, k in sides][::-1]
    excess = evidence.gap_over(ERRORS_TO_REFUTE * table.error + 1e-4 * evidence.slack)
    output, column = np.unravel_index(np.argmax(excess), excess.shape)
    if not excess[output, column] > 1:
        return None
    probe, level = list(evidence.probes[column]), int(table.levels[column])
    rows = matrix[[output]] if len(probe) == 1 else matrix
    residual = contract(rows, probe)[0] - table.value[output, column]
    entries = [int(output)]
    for side, direction in enumerate(probe):
        low, high = 0, direction.size
        while high - low > 1:
            middle = (low + high) // 2
            probe[side] = _restrict(direction, low, middle)
            left = contract(rows, probe)[0] - measure(sampler, noise, probe, level).value[output]
            if abs(left) >= abs(residual - left):
                high, residual = middle, left
            else:
                low, residual = middle, residual - left
        probe[side] = _restrict(direction, low, high)
        entries.append(low)
    return (entries[-2], entries[-1]), probe


def _restrict(direction: Array, low: int, high: int) -> Array:
    part = np.zeros(direction.size)
    part[low:high] = direction[low:high]
    return part

"""Tell when f has kinks, ripples or steps on a scale that the measurement passed over."""

import numpy as np

from .evidence import Witness
from .ladder import first_level
from .noise import NODES, Noise, noise_along
from .sampling import EPSILON, Axis
from .windows import level_of, stencil, step, window

BOTH_SIDES = np.concatenate([-NODES, [0], NODES])


def is_chaotic(axis: Axis, noise: Noise, witness: Witness) -> bool:
    """Say whether, at the claimed slope, the last few bits of x would move f across its range."""
    values = axis.values([share * axis.size for share in (0, 0.03, -0.1, 0.3)])[:, witness.row]
    return bool(0 < np.ptp(values) < abs(witness.claimed) * axis.size * noise.epsilon ** (2 / 3))


def is_among_kinks(axis: Axis, noise: Noise, witness: Witness) -> bool:
    """Say whether slightly wider windows show kinks that could account for the gap.

    Several kinks in one window can pass for smoothness, and shift its slope by many errors.
    Wider windows are then only a little rougher, where those of a smooth function are far more so.
    """
    if witness.gap > 25 * witness.error:
        return False
    level = level_of(abs(witness.step))
    wider = [window(axis, level + up, stencil(1), noise) for up in range(1, 6)]
    jump = np.max([found.roughness[witness.row] for found in wider])
    return bool(witness.gap / 1.5 <= jump <= 2000 * witness.error)


def fits_closer_in(axis: Axis, witness: Witness, order: int) -> bool:
    """Say whether f sides with the claim over a width so small that it was taken for noise."""
    output = witness.row if order == 1 else 0
    centre = axis.sampler.centre[output]

    def sides_with_claim(width: float) -> bool:
        steps = (axis.origin + width * BOTH_SIDES) - axis.origin
        # The two outermost points rule out most widths.
        ends = steps[[NODES.size - 1, -1]]
        outer = axis.values(ends.tolist())[:, output] - centre
        glimpse = (outer / ends**order).sum() * order / 2
        if not abs(glimpse - witness.claimed) < 0.85 * witness.gap:
            return False
        rises = order * (axis.values(steps.tolist())[:, output] - centre) / width**order
        # A few treads of rounding can lean either way.
        if not (np.isfinite(rises).all() and np.unique(rises).size > 6):
            return False
        terms, covariance = np.polyfit(steps / width, rises, order + 2, cov=True)
        miss, deviation = abs(terms[2] - witness.claimed), np.sqrt(covariance[2, 2])
        return bool(miss < min(4 * deviation + witness.gap / 100, witness.gap - 4 * deviation))

    # Over a greater width, the gap would have moved f by more than the measurement allows.
    widest = abs(witness.step) * (witness.error / witness.gap) ** (1 / order)
    least = max(8 * EPSILON * axis.size, (EPSILON * abs(centre) / witness.gap) ** (1 / order))
    widths = widest / 3.0 ** np.arange(1, 12)
    # Noise can fit by chance, but hardly twice.
    return any(sides_with_claim(w) and sides_with_claim(0.8 * w) for w in widths[widths > least])


def is_staircase(axis: Axis, noise: Noise, witness: Witness) -> bool:
    """Say whether f moves in steps, so that the claim and the measurement can both be right."""
    return _fits_tread(axis, noise, witness) or _fits_trend(axis, noise, witness)


def _fits_trend(axis: Axis, noise: Noise, witness: Witness) -> bool:
    """Say whether the measurement followed one tread of a staircase, and the claim its trend."""
    top, output = level_of(max(axis.size, 1)), witness.row
    for level in range(max(first_level(axis.size, 1) - 6, top - 30), top, 3):
        trend = window(axis, level, stencil(1), noise)
        if abs(trend.value[output] - witness.claimed) + trend.error[output] < witness.gap / 3:
            if noise.epsilon > EPSILON:
                return True
            coarse = noise_along(axis, step(level)).level[output]
            return bool(coarse > 2 * noise.level[output])
    return False


def _fits_tread(axis: Axis, noise: Noise, witness: Witness) -> bool:
    """Say whether f is a staircase so coarse that a single tread can be seen."""
    output, claimed = witness.row, witness.claimed
    tread = window(axis, level_of(1e-3 * (min(axis.size, 1) or 1)), stencil(1), noise)
    if tread.scale[output] == 0 and claimed != 0:
        return _ends_in_jump(axis, output)
    # Far from zero, the measurement may have taken jumps a unit apart for rounding.
    agrees = abs(tread.value[output] - claimed) + tread.roughness[output] <= 1e-5 * abs(claimed)
    return bool(axis.size > 1 and agrees and noise.level[output] > 1e-4)


def _ends_in_jump(axis: Axis, output: int) -> bool:
    """Bisect to the end of a flat stretch. A dead ReLU leaves it gradually."""

    def rise(t: float) -> float:
        return float(abs(axis.values([t])[0, output] - axis.sampler.centre[output]))

    reach = max(axis.size, 1)
    far = next((t * reach for t in (0.01, -0.01, 0.1, -0.1, 1, -1) if rise(t * reach) > 0), None)
    if far is None:
        return False
    inside, outside = 0.0, far
    for _ in range(30):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if rise(middle) > 0 else (middle, outside)
    return rise(outside) > 1e-4 * rise(far)

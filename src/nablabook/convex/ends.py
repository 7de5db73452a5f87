"""How fast a sampled function rises where its grid stops. The samples run from that end inwards."""

import math

from nablabook.arrays import Array
from nablabook.convex.hull import lower_hull

_SHARP = 1e-10
# Noise or a ripple can tilt the last segment, but seldom this share of the samples.
_OUTSKIRTS = 0.1


def end_slope(x: Array, fx: Array, rounding: float) -> tuple[float, float]:
    """Bound how fast f rises outwards at the first sample. With no segment, both bounds are -inf.

    Rounding can swamp the slope of a short segment. Longer chords then sharpen the bounds, for as
    long as the samples lie on one line.
    """
    if len(x) < 2 or fx[1] == math.inf:
        return -math.inf, -math.inf
    x0, f0 = float(x[0]), float(fx[0])
    low, high, last_slope, last_error = -math.inf, math.inf, 0.0, math.inf
    for reach in (2**n for n in range((len(x) - 1).bit_length())):
        x1, f1 = float(x[reach]), float(fx[reach])
        slope = (f0 - f1) / abs(x0 - x1)
        if math.isinf(slope):
            return (slope, slope) if reach == 1 else (low, high)
        noise = rounding * max(abs(f0), abs(f1)) + rounding * abs(slope) * max(abs(x0), abs(x1))
        error = noise / abs(x0 - x1)
        if abs(slope - last_slope) > 2 * (error + last_error):
            break
        # The margin covers a bend too slight for the test above to see.
        low, high = max(low, slope - 16 * error), min(high, slope + 16 * error)
        if error <= _SHARP * abs(slope):
            break
        last_slope, last_error = slope, error
    return low, high


def outskirts_slope(x: Array, fx: Array, rounding: float, enough: float) -> float:
    """Return the outward slope from which a line supports the outermost samples at the first.

    The values must be finite. It errs low by the rounding, and is -inf for a single sample. Once
    the slope is seen to exceed `enough`, a bound that does so is returned in its place.
    """
    outer = slice(1 + math.ceil(_OUTSKIRTS * (len(x) - 1)))
    if lowest := int(fx[outer].argmin()):
        chord = slice(0, lowest + 1, lowest)
        if (bound := end_slope(x[chord], fx[chord], rounding)[0]) > enough:
            return bound
    inwards = x[outer] if x[0] <= x[-1] else -x[outer]
    corners, heights, _ = lower_hull(inwards, fx[outer])
    return end_slope(corners, heights, rounding)[0]

"""The one line search: find a step that lowers f by enough and flattens its slope."""

from dataclasses import dataclass
from math import inf, isfinite, sqrt
from typing import NamedTuple

from nablabook.arrays import Array

from .extremes import peak
from .objective import Objective, Point

SUFFICIENT = 1e-4
FLATNESS = 0.9
TRUSTED_GROWTH, MAX_GROWTH = 30, 1e4
MAX_MAGNITUDE = 1e100
NARROWEST = 1e-6
PARABOLIC = 1e-4
PLUNGE = 1e-3  # of the squared gradient, in one search
ONLY_ROUNDING = 1e-24  # the same, when nothing else is left
MAX_TRIALS = 60
MAX_TRIALS_IN_NOISE = 4


class Found(NamedTuple):
    """The step that a search chose, where it leads, and the slope that is left there.

    `squared` is the squared length of the gradient there, if the search has computed it.
    """

    step: float
    point: Point
    slope: float
    squared: float | None = None


@dataclass(slots=True)
class _Trial:
    step: float
    change: float
    slope: float


def line_search(
    objective: Objective,
    start: Point,
    direction: Array,
    step: float = 1.0,
    flatness: float = FLATNESS,
    infer: bool = False,
    slope: float | None = None,
    squared: float | None = None,
) -> Found | None:
    """Find a step along `direction` that meets the strong Wolfe conditions.

    The step grows until it brackets a minimum, and cubic interpolation then shrinks the bracket.
    A trial where f is not finite counts as too long. Where rounding hides the change in f, the
    slopes at the two ends estimate it, so a constant added to f does not stop the search.

    Parameters
    ----------
    objective : Objective
        The function.
    start : Point
        Where to search from.
    direction : ndarray
        A direction along which f falls.
    step : float
        The first step to try.
    flatness : float
        The largest share of the starting slope that may remain.
    infer : bool
        If the first trial shows f to be a parabola along the line, go to its lowest point and
        infer the value and gradient there, which saves an evaluation.
    slope, squared : float, optional
        The slope of f along `direction` and the squared length of the gradient, both at the start,
        if they are already known.

    Returns
    -------
    Found or None
        If no step meets both conditions, as at a kink, the lowest one that lowers f by enough.
        None if there is no such step.

    Examples
    --------
    >>> import numpy as np
    >>> objective = Objective(lambda x: (x[0] - 3) ** 2, lambda x: 2 * (x - 3))
    >>> found = line_search(objective, objective.at(np.zeros(1)), np.ones(1), flatness=0.1)
    >>> round(found.step, 9)
    3.0
    """
    slope = float(start.gradient.dot(direction) if slope is None else slope)
    if not -inf < slope < 0:
        return None
    noise = objective.noise(start.value)
    short = shorter = _Trial(0.0, 0.0, slope)
    long = fallback = None
    lowest, in_noise = -noise, 0
    for attempt in range(MAX_TRIALS):
        point = objective.at(_along(start.x, direction, step))
        new_slope = float(point.gradient.dot(direction))
        change = change_in_f(point.value - start.value, step * (slope + new_slope) / 2, noise)
        found = Found(step, point, new_slope)
        if infer and not attempt and _is_parabola(slope, change / step, new_slope):
            least = PLUNGE * (squared or start.gradient.dot(start.gradient))
            return _lowest_on_parabola(objective, start, direction, slope, found, least)
        enough = change <= SUFFICIENT * step * slope and isfinite(new_slope)
        if (enough and abs(new_slope) <= -flatness * slope) or change == -inf:
            return found
        if enough and change < lowest:
            lowest, fallback = change, found
        if enough and new_slope < 0 and change <= short.change:
            shorter, short = short, _Trial(step, change, new_slope)
        else:
            long = _Trial(step, change, new_slope)
        if long is None:
            if attempt and step * peak(direction) > MAX_MAGNITUDE:
                return found
            step = _extrapolate(shorter, short, attempt, direction)
            continue
        in_noise += (long.step - short.step) * -slope <= noise
        step = _interpolate(short, long)
        if in_noise > MAX_TRIALS_IN_NOISE or short.step >= (1 - NARROWEST) * long.step:
            break
    return fallback


def change_in_f(measured: float, from_slopes: float, noise: float) -> float:
    """Return the measured change in f, or what the slopes predict if both are lost in rounding."""
    return from_slopes if abs(measured) <= noise and abs(from_slopes) <= 2 * noise else measured


def first_step(point: Point, direction: Array) -> float:
    """Return a step to try when nothing is known of the curvature: one that suits the size of x."""
    length = peak(direction)
    return (0.5 * peak(point.x) or 0.5) / length if length else 1.0


def _along(x: Array, direction: Array, step: float) -> Array:
    if step == 1:
        return x + direction
    moved = step * direction
    moved += x
    return moved


def _is_parabola(slope: float, mean_slope: float, end_slope: float) -> bool:
    """Say whether a trial fits a parabola well enough to be followed to its lowest point."""
    misfit = abs(mean_slope - (slope + end_slope) / 2)
    covered = 1 - end_slope / slope  # the trial, as a share of the way there
    return 0.01 < covered < 100 and misfit <= PARABOLIC * min(covered, 1) ** 2 * -slope


def _lowest_on_parabola(
    objective: Objective, start: Point, direction: Array, slope: float, end: Found, least: float
) -> Found:
    share = slope / (slope - end.slope)
    step, gradient = share * end.step, end.point.gradient - start.gradient
    gradient *= share
    gradient += start.gradient
    x = _along(start.x, direction, step)
    if (squared := float(gradient.dot(gradient))) < least:
        point = objective.at(x)  # so small a gradient may be mostly the error of inferring it
        return Found(step, point, float(point.gradient.dot(direction)))
    objective.assume(point := Point(x, start.value + step * slope / 2, gradient))
    return Found(step, point, 0.0, squared)


def _extrapolate(a: _Trial, b: _Trial, attempt: int, direction: Array) -> float:
    """Step to where the slope would vanish; if it is not flattening, just go further."""
    if b.slope > a.slope:
        root = b.step - b.slope * (b.step - a.step) / (b.slope - a.slope)
        # A long straight stretch, as in a logistic loss, puts the root far beyond the minimum.
        furthest = TRUSTED_GROWTH * b.step
        if root > MAX_GROWTH * b.step:  # the step was far too short, as from a tiny start
            furthest = max(furthest, 1 / peak(direction))
        return max(min(root, furthest), 1.1 * b.step)
    return b.step * (MAX_GROWTH if abs(b.slope / a.slope - 1) < 1e-4 else 4.0 * (attempt + 1))


def _interpolate(a: _Trial, b: _Trial) -> float:
    """Step to the minimum of the cubic through two trials, keeping clear of both."""
    width = b.step - a.step
    # In units of the width and of the slope at a, the cubic is -u + square u² + cube u³.
    rise, end_slope = (b.change - a.change) / width / -a.slope, b.slope / -a.slope
    square, cube = 3 * rise + 2 - end_slope, end_slope - 1 - 2 * rise
    discriminant = square * square + 3 * cube
    if not 0 <= discriminant < inf or (denominator := square + sqrt(discriminant)) <= 0:
        return a.step + 0.2 * width
    share = 1 / denominator
    if rise > 0:
        # Against a steep wall the cubic retreats too slowly and the parabola too fast.
        share = min(share, (share + 0.5 / (rise + 1)) / 2)
    return a.step + min(max(share, 1e-3), 0.9) * width

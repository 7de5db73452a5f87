"""Check a claimed optimum or ray without trusting the solver that found it.

Each equation's error is divided by the sum of the absolute values of its own terms. An error
of t then means that the claim is exact for a programme whose entries each differ from the given
ones by a fraction t at most (Oettli and Prager). Rescaling a row, a variable or the cost changes
nothing, and a large row cannot hide the error of a small one.

That is too much to ask of an equation whose terms all vanish, as where a trajectory decays to
1e-100. So once the units are balanced, and only then, no unknown of an optimum counts as smaller
than a thousandth of an ordinary one (after Arioli, Demmel and Duff). Rays get no such allowance,
nor does a programme with entries so small that the errors it excuses could be theirs.
"""

import math
from typing import NamedTuple

import numpy as np

from nablabook.arrays import Array
from nablabook.duality.form import Form, Pair

TOLERANCE = 1e-12
ROUNDING = 1e-14
_GAP_TOLERANCE = 1e-6
_SHARP_GAP = 1e-10
_RAY_MARGIN = 1e-11
_NOISE = 1e-6
_FLOOR = 1e-3
_EPSILON = np.finfo(float).eps
_TINY = np.finfo(float).tiny


class Audit(NamedTuple):
    """How far a pair is from the KKT conditions, row by row and variable by variable.

    Far from the origin an equation's terms can be so large that an error the size of its
    constant term looks small. One with no constant can lose a term like 1e-17·x in the same way.
    The pair is then `drowned`, and proves less than it seems to.
    """

    pair: Pair
    slack: Array
    slope: Array
    relative_slack: Array
    row_errors: Array
    slope_errors: Array
    residual: float
    gap: float
    relative_gap: float
    drowned: bool
    feasible: bool

    def within(self, tolerance: float) -> bool:
        return self.residual <= tolerance and self.relative_gap <= _GAP_TOLERANCE

    @property
    def sharp(self) -> bool:
        """Whether the errors are no more than the rounding of a programme of this size."""
        rounding = min(ROUNDING * max(1, len(self.slope) / 50), TOLERANCE)
        return self.residual <= rounding and self.relative_gap <= _SHARP_GAP


def audit(form: Form, pair: Pair) -> Audit:
    """Measure a pair, after raising any negative multiplier of an inequality to zero."""
    x, y, split = pair.x, pair.y.copy(), form.split
    np.maximum(y[:split], 0, out=y[:split])
    pair, sizes, magnitudes = Pair(x, y), Pair(abs(x), abs(y)), form.magnitudes

    slack, row_sizes = _slack(form, x)
    relative_slack = slack / row_sizes
    row_errors = abs(relative_slack)
    row_errors[:split][(y[:split] == 0) & (slack[:split] > 0)] = 0
    slope, slope_sizes = form.slope(pair), magnitudes.slope(sizes) + _TINY
    if form.balanced:
        slope_sizes += (
            magnitudes.slope(Pair(_floor(x, magnitudes.c), _floor(y, magnitudes.c))) - magnitudes.c
        )
    slope_errors = abs(slope) / slope_sizes
    residual = float(np.concatenate([row_errors, slope_errors]).max())

    # Among many costs one is small by chance, so their allowance grows with their number.
    tight = relative_slack < _NOISE
    drowned = _drowned(row_errors, row_sizes * tight, magnitudes.rhs, 1e-4) or (
        not form.definite
        and _drowned(slope_errors, slope_sizes, magnitudes.c, 1e-10 * max(1, len(x) / 100))
    )
    gap, relative_gap = _gap(form, pair, slack, drowned)
    if form.dusty and not drowned:
        drowned = _loses_a_term(form, sizes, row_sizes * tight, slope_sizes)
    if not math.isfinite(residual + gap):
        residual = np.inf
    feasible = residual <= TOLERANCE or _violation(form, relative_slack) <= TOLERANCE
    errors = (slack, slope, relative_slack, row_errors, slope_errors)
    return Audit(pair, *errors, residual, gap, relative_gap, drowned, feasible)


def audit_without_noise(form: Form, pair: Pair) -> tuple[Audit, Audit]:
    """Audit a pair as it is, and again with its rounding noise set to zero if that is better.

    An entry of 1e-17 that should be 0 breaks x ≤ 0 by all of its size. Such entries show up as
    the only terms of an equation that fails badly.
    """
    raw = best = latest = audit(form, pair)
    magnitudes = form.magnitudes
    for _ in range(8):
        if latest.residual <= _NOISE:
            break
        rows, slopes = latest.row_errors > _NOISE, latest.slope_errors > _NOISE
        if form.rhs[rows].any() or form.c[slopes].any():
            break
        noisy = (magnitudes.columns @ rows > 0) | (
            False if magnitudes.Q is None else magnitudes.Q @ slopes > 0
        )
        x, y = latest.pair
        latest = audit(form, Pair(np.where(noisy, 0, x), np.where(magnitudes.rows @ slopes, 0, y)))
        if latest.residual < best.residual:
            best = latest
    return raw, best


def descends(cone: Form, direction: Array, units: Array) -> bool:
    """Whether the cost falls along `direction` by far more than rounding could explain.

    The fall must not rest on an entry so small that a constraint loses it among its other terms.
    `units` are the balanced sizes of the variables.
    """
    slack, sizes = _slack(cone, direction)
    i, j, entries = cone.magnitudes.entries
    unnoticed = np.zeros_like(direction)
    np.maximum.at(unnoticed, j, (sizes * (slack < _NOISE * sizes))[i] / entries)
    whole = np.maximum(abs(direction).max(), units * abs(direction / units).max())
    doubt = 10 * ROUNDING * np.minimum(unnoticed, whole) * (direction != 0)
    return bool(cone.c @ direction < -abs(cone.c) @ (_RAY_MARGIN * abs(direction) + doubt))


def stays_inside(cone: Form, direction: Array) -> bool:
    """Whether `direction` meets every constraint of the cone, up to rounding."""
    slack, sizes = _slack(cone, direction)
    return _violation(cone, slack / sizes) <= ROUNDING


def _gap(form: Form, pair: Pair, slack: Array, drowned: bool) -> tuple[float, float]:
    """The primal objective less the dual one, and that as a share of the objective."""
    x, y = pair
    linear, curved = float(form.c @ x), 0.0 if form.Q is None else float(x @ (form.Q @ x))
    gap = linear + curved + float(form.rhs @ y)
    value, sizes, magnitudes = abs(linear + curved / 2), abs(x), form.magnitudes
    # Broken rows with large multipliers move the optimum, even if their shares of the gap cancel.
    doubt = max(abs(gap), float(abs(y) @ abs(slack)))
    if drowned and magnitudes.Q is not None:
        doubt += _EPSILON * float(sizes @ (magnitudes.Q @ sizes))
    share = doubt / (value + _TINY)
    if share <= _SHARP_GAP:
        return gap, share
    # The optimum may be zero, and then only the terms that cancel in it give a scale.
    terms = float(magnitudes.c @ sizes) or magnitudes.objective(sizes) * _discount(form, x)
    zero = max(doubt, value) <= TOLERANCE * terms and not drowned
    if zero or not magnitudes.objective(sizes):
        return gap, 0.0
    # Any wider gap must be one that rounding explains, not one that the floor let through.
    everything = magnitudes.objective(sizes) + abs(y) @ (magnitudes.rows @ sizes + magnitudes.rhs)
    return gap, share if abs(gap) <= _SHARP_GAP * everything else np.inf


def _discount(form: Form, x: Array) -> float:
    """How much of a quadratic's terms may set the scale of zero: all, unless x is needlessly far.

    A drift along a flat direction inflates them by its square, and dwarfs the constant of a row.
    """
    slack, sizes = _slack(form, x)
    tight = (slack < _NOISE * sizes) & (form.rhs != 0)
    share = (form.magnitudes.rhs / sizes)[tight].min(initial=1)
    return float(min(1, share**2 * _GAP_TOLERANCE / TOLERANCE))


def _violation(form: Form, slack: Array) -> float:
    return float(np.maximum(-slack.min(), slack[form.split :].max(initial=0)))


def _slack(form: Form, x: Array) -> tuple[Array, Array]:
    """Each row's slack, and the size of the terms that it was computed from."""
    sizes = abs(x) + _floor(x, form.magnitudes.rhs) if form.balanced else abs(x)
    return form.rhs - form.rows @ x, form.magnitudes.rows @ sizes + form.magnitudes.rhs + _TINY


def _floor(unknowns: Array, constants: Array) -> Array:
    """What counts as tiny. The error that it excuses stays far below the least given constant."""
    least = constants[constants > 0].min(initial=1)
    return np.full_like(unknowns, min(_FLOOR * min(abs(unknowns).max(), 1), least / _FLOOR))


def _loses_a_term(form: Form, sizes: Pair, row_sizes: Array, slope_sizes: Array) -> bool:
    """Whether an equation with no constant has a term that is within its tolerance."""
    i, j, entries = form.magnitudes.entries

    def lost(terms: Array, sums: Array) -> bool:
        return bool(((terms > 0) & (terms < TOLERANCE * sums)).any())

    return lost(entries * sizes.x[j], (row_sizes * (form.rhs == 0))[i]) or (
        not form.definite and lost(entries * sizes.y[i], (slope_sizes * (form.c == 0))[j])
    )


def _drowned(errors: Array, sizes: Array, constants: Array, allowance: float) -> bool:
    given = constants.nonzero()
    doubts, constants = (errors + _EPSILON) * sizes, constants[given]
    worst, least = doubts.max(), constants.min(initial=np.inf)
    if worst <= allowance * least:
        return False
    return bool(worst > 1e-3 * least or (doubts[given] > allowance * constants).any())

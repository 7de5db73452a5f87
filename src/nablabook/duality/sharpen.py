"""Turn a solver's answer, good to its own tolerance, into one that is good to rounding."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse

from nablabook.arrays import Array
from nablabook.duality.backends import Backend, backends_for
from nablabook.duality.certificates import ROUNDING, Audit
from nablabook.duality.form import Form, Mask, Matrix, Pair, assemble, nonzero_entries, selector

_SHIFTS = (1e-10, 1e-24)  # for dependent rows, then for nearly parallel ones
_GUESSES = 8
_MAGNIFIED_ERROR = 1e-2
_MAGNIFIED_LIMIT = 1e6


def polished(form: Form, start: Audit) -> Iterator[Pair]:
    """Solve the KKT equations of the rows that look active, mending that guess as it fails."""
    pair, shifts = start.pair, list(_SHIFTS)
    equality = np.arange(len(form.rhs)) >= form.split
    active = equality | (pair.y > np.maximum(start.slack, 0)) | (start.relative_slack < -ROUNDING)
    for _ in range(_GUESSES):
        pair = _solve_active(form, pair, active, shifts[0])
        yield pair
        size = form.magnitudes.rows @ abs(pair.x) + form.magnitudes.rhs
        broken = form.rows @ pair.x - form.rhs > ROUNDING * size
        guess = equality | np.where(active, pair.y >= 0, broken)
        if np.array_equal(guess, active):
            del shifts[0]
            if not shifts:
                return
        active = guess


def magnified(form: Form, start: Audit, backend: Backend) -> Pair | None:
    """Solve for the correction to a pair, in units so small that the solver sees its errors.

    This is iterative refinement for programmes (Gleixner, Steffy and Wolter). Slack variables
    carry the present multipliers as costs, so that the new multipliers are corrections too.
    """
    (x, y), k, n = start.pair, form.split, len(form.c)
    slack = np.where(abs(start.relative_slack) > ROUNDING / 10, start.slack, 0)
    slope = np.where(start.slope_errors > ROUNDING / 10, start.slope, 0)
    spare = np.maximum(slack[:k], 0)
    slack[:k] -= spare
    unpaired = np.minimum(spare, y[:k])
    primal_error = max(abs(slack).max(), spare[spare == unpaired].max(initial=0))
    dual_error = max(abs(slope).max(), unpaired[spare > unpaired].max(initial=0))
    if form.Q is not None:
        primal_error = dual_error = max(primal_error, dual_error)
    zoom, dual_zoom = (
        _MAGNIFIED_ERROR / e if e > 1e-200 else 1 for e in (primal_error, dual_error)
    )

    slacks = selector(k, len(y)).T
    correction = assemble(
        None if form.Q is None else sparse.block_diag([sparse.csr_array((k, k)), form.Q], "csr"),
        np.concatenate([np.minimum(dual_zoom * y[:k], _MAGNIFIED_LIMIT), dual_zoom * slope]),
        [(-selector(k, k + n), np.minimum(zoom * spare, _MAGNIFIED_LIMIT))],
        [(sparse.hstack([sparse.csr_array(slacks), sparse.csr_array(form.rows)]), zoom * slack)],
    )
    suitable = backends_for(correction)
    step = (backend if backend in suitable else suitable[0])(correction)
    if step is None:
        return None
    # The multipliers of the slacks' bounds are the new ones, with their zeros exact.
    held_back = np.maximum(y[:k] - _MAGNIFIED_LIMIT / dual_zoom, 0)
    multipliers = np.concatenate([held_back, y[k:]])
    multipliers += np.concatenate([step.y[:k], step.y[2 * k :]]) / dual_zoom
    return Pair(x + step.x[k:] / zoom, multipliers)


def _solve_active(form: Form, pair: Pair, active: Mask, shift: float) -> Pair:
    n, rows, rhs = len(form.c), form.rows[active], form.rhs[active]
    magnitudes = abs(rows)
    # Dependent rows that disagree by rounding share out the error in proportion to their shifts.
    terms = magnitudes @ abs(pair.x) + abs(rhs)
    shares = np.maximum(terms / (terms.max(initial=0) or 1), 1e-3)
    solve = _factorise(form.Q, rows, shift * np.concatenate([np.ones(n), -shares]))
    x, y = pair.x, np.where(active, pair.y, 0)
    previous = np.inf
    for _ in range(12):
        errors = np.concatenate([form.slope(Pair(x, y)), rows @ x - rhs])
        sizes = np.concatenate(
            [form.magnitudes.slope(Pair(abs(x), abs(y))), magnitudes @ abs(x) + abs(rhs)]
        )
        if (abs(errors) <= ROUNDING / 20 * sizes).all():
            break
        step = solve(errors)
        x = x - step[:n]
        y[active] -= step[n:]
        if not abs(step).max() < 0.9 * previous:
            break
        previous = abs(step).max()
    return Pair(x, y)


def _factorise(Q: Matrix | None, rows: Matrix, shift: Array) -> Callable[[Array], Array]:
    """A solver for the KKT matrix, shifted so that dependent rows and flat directions are safe."""
    from scipy.linalg import lapack, lu_solve
    from scipy.sparse.linalg import splu

    m, n = rows.shape
    solve: Callable[[Array], Array]
    if isinstance(rows, np.ndarray) and m <= 2 * n + 100:
        corner = np.zeros((n, n)) if Q is None else Q
        factors, pivots, _ = lapack.dgetrf(
            np.block([[corner, rows.T], [rows, np.zeros((m, m))]]) + np.diag(shift)
        )
        solve = partial(lu_solve, (factors, pivots), check_finite=False)
    else:
        try:
            solve = splu(_sparse_kkt(Q, rows, shift)).solve
        except RuntimeError:
            solve = np.zeros_like
    return solve


def _sparse_kkt(Q: Matrix | None, rows: Matrix, shift: Array) -> sparse.csc_array:
    """[[Q, rowsᵀ], [rows, 0]] + diag(shift); `block_array` would take longer than its LU."""
    n, (i, j, entries), diagonal = rows.shape[1], nonzero_entries(rows), np.arange(len(shift))
    parts = [(n + i, j, entries), (j, n + i, entries), (diagonal, diagonal, shift)]
    if Q is not None:
        parts.append(nonzero_entries(Q))
    i, j, entries = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csc_array((entries, (i, j)))

"""Change the units of rows, variables and cost, so that a solver's tolerances make sense."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from nablabook.arrays import Array
from nablabook.duality.form import Form, Indices, Mask, Pair, rescaled

_FULL_SAY = 0.3
LITTLE_SAY = 0.01
_MODEST_SPAN = 1e6
_FAR = 1e6


@dataclass(frozen=True, eq=False)
class Units:
    """Factors for each row, each variable and the cost. Powers of two add no rounding."""

    rows: Array
    variables: Array
    cost: float

    def apply(self, form: Form) -> Form:
        weights = self.cost * self.variables
        Q = None if form.Q is None else rescaled(form.Q, weights, self.variables)
        rows = rescaled(form.rows, self.rows, self.variables)
        scaled = Form(Q, weights * form.c, rows, self.rows * form.rhs, form.split, form.definite)
        return scaled if scaled.dusty else replace(scaled, balanced=True)

    def restore(self, pair: Pair) -> Pair:
        return Pair(self.variables * pair.x, self.rows * pair.y / self.cost)


def unit_systems(form: Form) -> Iterator[Units]:
    """Changes of units that may let a solver succeed, the likeliest first."""
    for side_weight in (_FULL_SAY, LITTLE_SAY):
        yield balanced_units(form, side_weight)
    yield peak_units(form)


def fair_units(form: Form, side_weight: float = _FULL_SAY) -> Units:
    """Units in which sizes can be compared, without a fit if the entries are much alike."""
    return peak_units(form) if form.span < _MODEST_SPAN else balanced_units(form, side_weight)


def balanced_units(form: Form, side_weight: float) -> Units:
    """Bring the entries as near to 1 as they can come, by a robust fit to their logarithms.

    `side_weight` is the say that c and the right-hand side have, beside the matrices.
    """
    from scipy.sparse.linalg import lsqr

    m, n = form.rows.shape
    design, logs, trust = _log_equations(form, side_weight)
    exponents, weights = np.zeros(m + n + 1), trust
    for _ in range(3):
        norms = np.sqrt(design.power(2).T @ weights**2)
        scale = 1 / np.where(norms > 0, norms, 1)
        fit = lsqr(rescaled(design, weights, scale), -weights * logs, atol=1e-4, iter_lim=100)
        exponents = scale * fit[0]
        # A bound of 1e20 or an entry of 1e-17 should not drag the rest along.
        weights = trust / np.hypot(1, (design @ exponents + logs) / 4)
    factors = np.exp2(np.rint(exponents))
    return Units(factors[:m], factors[m:-1], factors[-1])


def peak_units(form: Form) -> Units:
    """Bring the largest entry of each row, then of each column, then of the cost, near to 1.

    Entries like 1e-17 have no say here, unless a row or a column holds nothing else.
    """
    (m, n), (i, j, entries) = form.rows.shape, form.magnitudes.entries
    rows = _reciprocal_peaks(i, entries, m)
    variables = _reciprocal_peaks(j, rows[i] * entries, n)
    costs = variables * (abs(form.c) + (0 if form.Q is None else variables * form.Q.diagonal()))
    (cost,) = _reciprocal_peaks(np.zeros(n, int), costs, 1)
    return Units(rows, variables, cost)


def far_rows(form: Form) -> Mask | None:
    """Mark bounds like x ≤ 1e15, which lure a solver to corners where no digit is left."""
    if form.rhs.max() < _FAR:
        return None
    distances = form.rhs / form.magnitudes.rows.sum(axis=1)
    ladder = np.sort(abs(distances[np.isfinite(distances) & (distances != 0)]))
    (jumps,) = np.nonzero(ladder[1:] > _FAR * ladder[:-1])
    if not jumps.size:
        return None
    far: Mask = distances > ladder[jumps[-1]]
    far[form.split :] = False
    return far if far.any() else None


def _reciprocal_peaks(groups: Indices, sizes: Array, count: int) -> Array:
    peaks = np.zeros(count)
    np.maximum.at(peaks, groups, sizes)
    factors: Array = np.ldexp(1.0, -np.frexp(peaks)[1])
    return factors


def _log_equations(form: Form, side_weight: float) -> tuple[sparse.csr_array, Array, Array]:
    """One equation for each nonzero entry: the exponents that scale it, and its logarithm."""
    m, n = form.rows.shape
    i, j, entries = form.entries
    curvature = np.zeros(n) if form.Q is None else form.Q.diagonal()
    sides, costs, curved = (np.flatnonzero(v) for v in (form.rhs, form.c, curvature))
    cost = m + n

    def with_cost(*variables: Indices) -> Indices:
        return np.column_stack([*variables, np.full_like(variables[0], cost)])

    groups = [
        (np.column_stack([i, m + j]), entries, 1.0),
        (sides[:, None], form.rhs[sides], side_weight),
        (with_cost(m + costs), form.c[costs], side_weight),
        (with_cost(m + curved, m + curved), curvature[curved], 0.5),
    ]
    unknowns, values, trust = zip(*groups, strict=True)
    counts, widths = zip(*(block.shape for block in unknowns), strict=True)
    starts = np.append(0, np.repeat(widths, counts).cumsum())
    columns = np.concatenate(unknowns, axis=None)
    design = sparse.csr_array((np.ones(len(columns)), columns, starts), (sum(counts), cost + 1))
    design.sum_duplicates()
    return design, np.log2(abs(np.concatenate(values))), np.repeat(trust, counts)

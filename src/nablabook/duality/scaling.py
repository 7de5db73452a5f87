"""Change the units of rows, variables and cost, so that a solver's tolerances make sense."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nablabook.arrays import Array
from nablabook.duality.form import Form, Mask, Pair, rescaled

SIDE_WEIGHTS = (0.3, 0.01)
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
        return Form(
            Q, weights * form.c, rows, self.rows * form.rhs, form.split, form.definite, True
        )

    def restore(self, pair: Pair) -> Pair:
        return Pair(self.variables * pair.x, self.rows * pair.y / self.cost)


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


def _log_equations(form: Form, side_weight: float) -> tuple[sparse.csr_array, Array, Array]:
    """One equation for each nonzero entry: the exponents that scale it, and its logarithm."""
    m, n = form.rows.shape
    unknowns = sparse.eye_array(m + n + 1, format="csr")
    i, j, entries = form.entries
    curvature = np.zeros(n) if form.Q is None else form.Q.diagonal()
    sides, costs, curved = (np.flatnonzero(v) for v in (form.rhs, form.c, curvature))
    groups = [
        (unknowns[i] + unknowns[m + j], entries, 1.0),
        (unknowns[sides], form.rhs[sides], side_weight),
        (unknowns[m + costs] + unknowns[np.full_like(costs, -1)], form.c[costs], side_weight),
        (2 * unknowns[m + curved] + unknowns[np.full_like(curved, -1)], curvature[curved], 0.5),
    ]
    return (
        sparse.vstack([block for block, _, _ in groups], format="csr"),
        np.log2(abs(np.concatenate([values for _, values, _ in groups]))),
        np.concatenate([np.full(len(values), weight) for _, values, weight in groups]),
    )

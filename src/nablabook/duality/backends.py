"""Call the solvers, and translate their multipliers to the signs of f + λᵀg + νᵀh.

Each returns None when it believes that there is no optimum. Nothing they say is trusted.
"""

from collections.abc import Callable
from typing import Any

import daqp
import numpy as np
from scipy import sparse

from nablabook.duality.form import Form, Pair
from nablabook.duality.highs import solve_with_highs

type Backend = Callable[[Form], Pair | None]

_DAQP_EQUALITY = 5
_DAQP_NO_OPTIMUM = (-1, -3)
_DAQP_MOST_VARIABLES = 400
_NO_BOUND = 1e30


def backends_for(form: Form) -> list[Backend]:
    """The solvers worth trying on a programme, the likeliest first."""
    if form.Q is None:
        return [solve_with_highs, _highs_strict]
    if form.dense and len(form.c) <= _DAQP_MOST_VARIABLES:
        return [_daqp, _piqp]
    return [_piqp]


def _highs_strict(form: Form) -> Pair | None:
    """A second opinion, by another route: presolved, and to tighter tolerances."""
    tight = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
    return solve_with_highs(form, presolve="on", **tight)


def _daqp(form: Form) -> Pair | None:
    lower, sense = form.rhs.copy(), np.zeros(len(form.rhs), np.intc)
    lower[: form.split] = -_NO_BOUND
    sense[form.split :] = _DAQP_EQUALITY
    # daqp wants writable arrays in C order.
    Q, c, rows, upper = (np.array(a, order="C") for a in (form.Q, form.c, form.rows, form.rhs))
    x, _, flag, info = daqp.solve(Q, c, rows, upper, lower, sense, primal_tol=1e-10)
    if flag in _DAQP_NO_OPTIMUM:
        return None
    return Pair(x, info["lam"]) if flag > 0 else _piqp(form)


def _piqp(form: Form) -> Pair | None:
    import piqp

    solver = piqp.DenseSolver() if form.dense else piqp.SparseSolver()
    store: Any = np.asfortranarray if form.dense else sparse.csc_matrix
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = 1e-10
    solver.settings.eps_rel = solver.settings.eps_duality_gap_rel = 1e-11
    k = form.split
    solver.setup(
        store(form.Q),
        form.c,
        store(form.rows[k:]),
        form.rhs[k:],
        store(form.rows[:k]),
        np.full(k, -np.inf),
        np.minimum(form.rhs[:k], _NO_BOUND / 10),  # piqp prints a warning for a row with no bound
    )
    if solver.solve() in (piqp.PIQP_PRIMAL_INFEASIBLE, piqp.PIQP_DUAL_INFEASIBLE):
        return None
    result = solver.result
    return Pair(np.array(result.x), np.concatenate([result.z_u, result.y]))

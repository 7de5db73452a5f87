"""Hand a linear programme to HiGHS, with its one-entry rows as bounds on the variables."""

from typing import Any

import numpy as np

from nablabook.duality.form import Form, Pair

_PRESOLVE_FROM_ROWS = 10_000  # on fewer, it takes longer than the pivots that it saves


def solve_with_highs(form: Form, **options: Any) -> Pair | None:
    """An optimal vertex and its multipliers, or None."""
    import highspy

    (m, n), (i, j, entries) = form.rows.shape, form.entries
    lengths = np.bincount(i, minlength=m)
    general = lengths != 1
    general[form.split :] = True
    kept = general[i]

    rows, variables, factors = i[~kept], j[~kept], entries[~kept]
    limits, above = form.rhs[rows] / factors, factors > 0
    lower, upper = np.full(n, -np.inf), np.full(n, np.inf)
    np.maximum.at(lower, variables[~above], limits[~above])
    np.minimum.at(upper, variables[above], limits[above])

    sides, lengths = form.rhs[general], lengths[general]
    floors = np.where(np.flatnonzero(general) < form.split, -np.inf, sides)
    solver = highspy.Highs()
    settings = {
        "output_flag": False,
        "presolve": "on" if len(sides) >= _PRESOLVE_FROM_ROWS else "off",
        # Left to tell "infeasible" from "unbounded", HiGHS runs a second solver, which may print.
        "allow_unbounded_or_infeasible": True,
        # Take the vertex from a fresh factorisation, free of the rounding of the pivots.
        "no_unnecessary_rebuild_refactor": False,
    }
    for name, value in (settings | options).items():
        solver.setOptionValue(name, value)
    starts, columns, values = np.cumsum(lengths) - lengths, j[kept], entries[kept]
    shape = (n, len(sides), int(lengths.sum()))
    layout = (int(highspy.MatrixFormat.kRowwise), int(highspy.ObjSense.kMinimize))
    vectors, continuous = (form.c, lower, upper, floors, sides), np.zeros(n, np.int32)
    passed = solver.passModel(*shape, *layout, 0, *vectors, starts, columns, values, continuous)
    if passed == highspy.HighsStatus.kError:
        return None
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None

    found, y = solver.getSolution(), np.zeros(m)
    y[general] = np.negative(found.row_dual)
    # A variable's reduced cost is the price of one row: the tightest on the side that it presses.
    prices = np.negative(found.col_dual)[variables] / factors
    binding = (prices > 0) & (limits == np.where(above, upper[variables], lower[variables]))
    _, first = np.unique(variables[binding], return_index=True)
    y[rows[binding][first]] = prices[binding][first]
    return Pair(np.array(found.col_value), y)

"""Check the evidence in a solution, apart from the code that certified it."""

import numpy as np

from tests.duality.exact import as_fractions


def assert_zero(matrix, vector, *, at_most=False):
    product = matrix @ vector
    assert ((product if at_most else abs(product)) <= 1e-13 * (abs(matrix) @ abs(vector))).all()


def assert_ray_proves(found, data):
    rows, sides = np.vstack([data["A"], data["A_eq"]]), np.r_[data["b"], data["b_eq"]]
    if found.status == "infeasible":
        assert found.ray[: len(data["b"])].min(initial=0) >= 0
        assert_zero(rows.T, found.ray)
        assert sides @ found.ray < 0
    else:
        assert_zero(data["A"], found.ray, at_most=True)
        assert_zero(np.vstack([data["A_eq"], *data.get("Q", [])]), found.ray)
        assert data["c"] @ found.ray < 0


def assert_optimal_for_nearby_data(found, data):
    """In exact arithmetic, each KKT condition holds to 1e-12 of its own terms."""
    k, n = np.shape(data["A"])
    rows = np.column_stack([np.vstack([data["A"], data["A_eq"]]), np.r_[data["b"], data["b_eq"]]])
    slopes = np.column_stack([data.get("Q", np.zeros((n, n))), rows[:, :n].T, data["c"]])
    y = np.r_[found.multipliers, found.eq_multipliers]
    excess = as_fractions(rows) * as_fractions(np.r_[found.x, -1])
    idle = (np.arange(len(y)) < k) & (y == 0) & (excess.sum(axis=1) <= 0)
    assert found.multipliers.min() >= 0
    for terms in (excess[~idle], as_fractions(slopes) * as_fractions(np.r_[found.x, y, 1])):
        assert (abs(terms.sum(axis=1)) <= 1e-12 * abs(terms).sum(axis=1)).all()

"""Strong duality, multipliers as prices, and the table of other tools' signs."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, linprog, minimize, nnls

from nablabook import QuadraticProgram
from tests.duality import planted

seeds = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.mark.parametrize("kind", [planted.optimal, planted.unbounded])
@given(seeds, st.integers(1, 8), st.booleans())
def test_the_dual_optimum_is_minus_the_primal_one(kind, rng, n, quadratic):
    data, optimum = kind(rng, n, quadratic)
    dual = planted.build(data).dual()
    assert dual.solve().fun == pytest.approx(-optimum, rel=1e-8, abs=1e-7)


@settings(max_examples=15)
@given(seeds, st.sampled_from([1e9, 1e15, 1e20]))
def test_huge_costs_in_a_dual_never_give_a_false_answer(rng, far):
    data, optimum = planted.optimal(rng, 5, quadratic=True)
    data["A"] = np.vstack([data["A"], np.eye(5), -np.eye(5)])
    data["b"] = np.r_[data["b"], np.full(10, far)]
    found = planted.build(data).dual().solve()
    assert found.status == "inaccurate" or found.fun == pytest.approx(-optimum, 1e-5, 1e-7)


@pytest.mark.parametrize("seed", [2, 34, 97, 194])
def test_a_drift_along_twin_columns_does_not_pass_for_an_optimum_of_zero(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((30, 12)) * 10 ** rng.uniform(-4, 4, 12)
    X[:, 3], y = X[:, 2], rng.normal(size=30) + 1
    fit = QuadraticProgram(2 * X.T @ X, -2 * X.T @ y, -np.eye(12), np.zeros(12), constant=y @ y)
    assert fit.dual().solve().fun == pytest.approx(-(nnls(X, y)[1] ** 2))


@pytest.mark.parametrize("seed", [9, 12, 17, 31, 51])
def test_nor_does_a_drift_out_to_far_bounds(seed):
    rng = np.random.default_rng(seed)
    groups = np.eye(4)[rng.integers(0, 4, 60)]
    X = np.c_[np.ones(60), groups, rng.normal(size=(60, 2)) * [1e4, 1e-3]]
    y, box = rng.normal(size=60) + 5, (np.r_[np.eye(7), -np.eye(7)], np.full(14, 1e12))
    found = QuadraticProgram(2 * X.T @ X, -2 * X.T @ y, *box, constant=y @ y).dual().solve()
    (squares,) = np.linalg.lstsq(X[:, 1:], y)[1]
    assert found.status == "inaccurate" or found.fun == pytest.approx(-squares)


@pytest.mark.parametrize("seed", range(3))
def test_a_riskless_portfolio_and_its_dual_have_an_optimum_of_zero(seed):
    returns = np.random.default_rng(seed).normal(size=(4, 12))
    returns -= returns.mean(axis=1, keepdims=True)
    zeros = np.zeros(12)
    program = QuadraticProgram(returns.T @ returns, zeros, -np.eye(12), zeros, np.ones(12), 1)
    for found in (program.solve(), program.dual().solve()):
        assert (found.status, found.fun) == ("optimal", pytest.approx(0, abs=1e-12))


@given(seeds, st.integers(1, 8))
@example(np.random.default_rng(300), 7)
@example(np.random.default_rng(375), 3)
def test_the_dual_of_an_infeasible_strictly_convex_programme_is_unbounded(rng, n):
    data, _ = planted.infeasible(rng, n, quadratic=True)
    data["Q"] += np.eye(n)
    assert planted.build(data).dual().solve().status == "unbounded"


@given(seeds, st.booleans())
def test_multipliers_are_the_measured_prices_and_solve_the_dual(rng, quadratic):
    A, A_eq, root = rng.normal(size=(6, 3)), rng.normal(size=(1, 3)), rng.normal(size=(5, 3))
    data = {"c": -rng.random(6) @ A, "A": A, "b": rng.random(6), "A_eq": A_eq, "b_eq": [0]}
    if quadratic:
        data["Q"] = root.T @ root
    found = planted.build(data).solve()
    assume((found.multipliers + data["b"] - A @ found.x).min() > 1e-2)

    def optimum(shift):
        return planted.build(data | {"b": data["b"] + shift[:6], "b_eq": shift[6:]}).solve().fun

    prices = [(optimum(-shift) - optimum(shift)) / 2e-6 for shift in 1e-6 * np.eye(7)]
    assert_allclose(np.r_[found.multipliers, found.eq_multipliers], prices, atol=1e-6)
    assert_allclose(planted.build(data).dual().solve().x, prices, atol=1e-6)


# Minimising 3x₁ + 5x₂ with −x ≤ 0 and x₁ + x₂ − 2 = 0 has, by hand, these multipliers.
COST, LAMBDA, NU = np.array([3, 5]), np.array([0, 2]), -3


def test_the_signs_of_linprog():
    result = linprog(COST, -np.eye(2), [0, 0], [[1, 1]], [2], bounds=(None, None))
    assert_allclose(result.ineqlin.marginals, -LAMBDA)
    assert_allclose(result.eqlin.marginals, -NU)
    assert_allclose(linprog(COST, A_eq=[[1, 1]], b_eq=[2]).lower.marginals, LAMBDA)
    mirrored = linprog(-COST, A_eq=[[-1, -1]], b_eq=[2], bounds=(None, 0))
    assert_allclose(mirrored.upper.marginals, -LAMBDA)


def test_the_signs_of_slsqp():
    constraints = [{"type": "eq", "fun": lambda x: x.sum() - 2}, {"type": "ineq", "fun": np.copy}]
    result = minimize(COST.dot, [1, 1], method="SLSQP", constraints=constraints)
    assert_allclose(result.multipliers, [-NU, *LAMBDA], atol=1e-5)


def test_the_signs_of_trust_constr():
    constraints = [LinearConstraint(-np.eye(2), ub=0), LinearConstraint([[1, 1]], 2, 2)]
    flat = np.zeros((2, 2))
    result = minimize(
        COST.dot, [1, 1], method="trust-constr", hess=lambda _: flat, constraints=constraints
    )
    assert_allclose(np.concatenate(result.v), [*LAMBDA, NU], atol=1e-2)


@pytest.mark.filterwarnings("ignore")
def test_the_signs_of_cvxpy():
    cp = pytest.importorskip("cvxpy")
    x = cp.Variable(2)
    for sign, bound in ((1, -x <= 0), (-1, x >= 0)):
        total = sign * (x[0] + x[1] - 2) == 0
        cp.Problem(cp.Minimize(COST @ x), [bound, total]).solve()
        assert_allclose([*bound.dual_value, total.dual_value], [*LAMBDA, sign * NU], atol=1e-5)

from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der, rosen_hess

from nablabook.descent import Objective
from nablabook.descent.conjugate_gradients import conjugate_gradients, linear_cg
from nablabook.descent.lbfgs import Pairs, lbfgs
from nablabook.descent.line_search import line_search
from nablabook.descent.newton import downhill_newton_step, gauss_newton, newton
from nablabook.descent.rules import adaptive, gradient_descent, momentum, nesterov, schedule
from tests.descent.problems import symmetric

seeds = st.integers(0, 10_000)


def test_an_empty_schedule_is_refused():
    with pytest.raises(ValueError, match="step is empty"):
        schedule([])


def test_no_momentum_is_plain_descent():
    plain = list(islice(gradient_descent(np.sin, 1.0, 0.3), 9))
    assert list(islice(momentum(np.sin, 1.0, 0.3, 0), 9)) == pytest.approx(plain)
    assert list(islice(nesterov(np.sin, 1.0, 0.3, 0), 9)) == pytest.approx(plain)


def test_the_adaptive_step_lowers_f_and_ends_when_it_cannot():
    values = [
        np.cosh(x - 2) for x in adaptive(lambda x: np.cosh(x - 2), lambda x: np.sinh(x - 2), 0.0, 9)
    ]
    assert all(b < a for a, b in pairwise(values))
    assert values[-1] == pytest.approx(1, abs=1e-14)


@given(seeds)
def test_nesterov_keeps_under_its_bound(seed):
    rng = np.random.default_rng(seed)
    Q, x0 = symmetric(rng.uniform(0, 1, 6) ** 4, rng), rng.normal(size=6)
    for k, x in enumerate(islice(nesterov(Q.dot, x0, step=1.0), 80)):
        assert x @ Q @ x / 2 <= 2 * (x0 @ x0) / (k + 1) ** 2


@given(seeds)
def test_linear_cg_needs_one_step_for_each_distinct_eigenvalue(seed):
    rng = np.random.default_rng(seed)
    Q, b = symmetric(np.repeat([1.0, 4, 20], 5), rng), rng.normal(size=15)
    *_, last = islice(linear_cg(Q.dot, b), 4)
    assert last.x == pytest.approx(np.linalg.solve(Q, b), abs=1e-9)


def test_linear_cg_ends_on_a_direction_of_negative_curvature():
    Q = np.diag([3.0, 1, -1])
    *_, last = linear_cg(Q.dot, np.ones(3))
    assert last.direction @ Q @ last.direction < 0


@given(seeds, st.integers(1, 9))
def test_the_pairs_give_the_bfgs_update_of_the_last_few_moves(seed, count):
    rng = np.random.default_rng(seed)
    diagonal, g, pairs, seen = rng.uniform(1, 2, 5), rng.normal(size=5), Pairs(3, 5), []
    for s in rng.normal(size=(count, 5)):
        y = symmetric(rng.uniform(1, 9, 5), rng) @ s
        pairs.add(s, y, s @ y)
        seen.append((s, y))
    H = np.diag(diagonal)
    for s, y in seen[-3:]:
        V = np.eye(5) - np.outer(y, s) / (s @ y)
        H = V.T @ H @ V + np.outer(s, s) / (s @ y)
    assert pairs.direction(g, diagonal) == pytest.approx(-H @ g)


@given(seeds, st.floats(-12, 12), st.sampled_from([0.1, 0.9]))
def test_the_line_search_meets_the_strong_wolfe_conditions(seed, exponent, flatness):
    objective = Objective(rosen, rosen_der)
    x, value, g = start = objective.at(np.random.default_rng(seed).normal(size=3))
    step = line_search(objective, start, -g, 10**exponent, flatness).step
    assert rosen(x - step * g) <= value - 1e-4 * step * (g @ g)
    assert abs(rosen_der(x - step * g) @ g) <= flatness * (g @ g) * (1 + 1e-12)


def test_the_line_search_refuses_an_uphill_direction():
    objective = Objective(rosen, rosen_der)
    start = objective.at(np.zeros(2))
    assert line_search(objective, start, start.gradient) is None


def test_on_a_parabola_the_lowest_point_is_inferred_from_one_trial():
    objective = Objective(
        lambda x: (x[0] - 3) ** 2 + x[0] * x[1], lambda x: [2 * x[0] - 6 + x[1], x[0]]
    )
    point = line_search(objective, objective.at(np.zeros(2)), np.eye(2)[0], 5.0, infer=True).point
    assert np.r_[point] == pytest.approx([3, 0, 0, 0, 3])
    assert objective.nfev == 2


def test_the_error_of_an_inferred_point_does_not_stall_the_next_search():
    for x0 in np.random.default_rng(0).uniform(-2, 2, (40, 2)):
        objective, counts = Objective(rosen, rosen_der), []
        for x in islice(conjugate_gradients(objective, x0), 200):
            counts.append(objective.nfev)
            if abs(x - 1).max() < 1e-11:
                break
        assert x == pytest.approx([1, 1])
        assert np.diff(counts).max() < 15, x0


@given(seeds)
def test_the_safeguarded_newton_step_leads_downhill(seed):
    rng = np.random.default_rng(seed)
    H, g = rng.normal(size=(4, 4)) * rng.integers(0, 2, (4, 4)), rng.normal(size=4)
    H[0, 0] = 1
    assert g @ downhill_newton_step(H + H.T, g) < 0


@pytest.mark.parametrize(
    "rule", [lbfgs, conjugate_gradients, lambda f, x: newton(f, rosen_hess, x)]
)
def test_a_searching_rule_descends_and_leaves_its_iterates_alone(rule):
    path, copies = [], []
    for x in islice(rule(Objective(rosen, rosen_der), np.array([-1.2, 1.0])), 200):
        path.append(x)
        copies.append(x.copy())
    assert np.array_equal(path, copies)
    assert all(rosen(b) <= rosen(a) + 1e-15 for a, b in pairwise(path))
    assert path[-1] == pytest.approx([1, 1])


def test_gauss_newton_solves_a_linear_fit_in_one_step():
    A, y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([0.0, 1, 3])
    _, x = islice(gauss_newton(lambda x: A @ x - y, lambda x: A, [5, 5]), 2)
    assert x == pytest.approx([-1 / 6, 3 / 2])


def test_gauss_newton_shortens_a_step_that_goes_uphill():
    path = list(islice(gauss_newton(np.arctan, lambda x: np.diag(1 / (1 + x**2)), [2]), 9))
    assert abs(path[1]) < 2
    assert abs(path[-1]) < 1e-12

"""A small quadratic ends early, and nothing that only looks like one does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nablabook import minimize
from tests.descent.problems import quadratic

both_methods = pytest.mark.parametrize("method", ["lbfgs", "cg"])


@both_methods
@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_a_quadratic_takes_a_few_more_evaluations_than_variables(size, method):
    rng = np.random.default_rng(size)
    best = rng.normal(size=size)
    f = quadratic(np.geomspace(1, 10, size), best, rng)
    result = minimize(f, np.zeros(size), jac=True, method=method)
    assert result.success
    assert result.x == pytest.approx(best, rel=1e-9)
    assert result.nfev <= size + 5


@both_methods
@given(st.integers(0, 10_000), st.integers(1, 10), st.integers(0, 8))
def test_every_variable_is_accurate_in_its_own_units(method, seed, size, decades):
    rng = np.random.default_rng(seed)
    best, units = rng.uniform(1, 2, size), 10 ** rng.uniform(-decades / 2, decades / 2, size)
    bowl = quadratic(np.geomspace(1, 100, size), best, rng)

    def f(x):
        value, gradient = bowl(x / units)
        return value, gradient / units

    start = rng.choice([0, 1, 1e6]) * units * rng.normal(size=size)
    result = minimize(f, start, jac=True, method=method)
    assert result.success
    assert result.x / units == pytest.approx(best, rel=1e-6)


@both_methods
@given(st.integers(0, 10_000), st.integers(2, 6))
def test_a_saddle_is_no_success(method, seed, size):
    rng = np.random.default_rng(seed)
    curvatures = np.r_[-(10 ** rng.uniform(-6, 0)), np.geomspace(1, 10, size - 1)]
    f = quadratic(curvatures, np.ones(size), rng)
    assert not minimize(f, np.zeros(size), jac=True, method=method, maxiter=200).success


@both_methods
@pytest.mark.parametrize("side", [1, -1])
def test_half_a_bowl_is_no_success(side, method):
    def f(x):
        u, v = side * (x[0] - 1), x[1] - 2
        return u * abs(u) + 3 * v**2, np.array([2 * side * abs(u), 6 * v])

    assert not minimize(f, [1 + 2 * side, 0], jac=True, method=method, maxiter=200).success


@both_methods
def test_a_narrow_hump_at_the_bottom_is_left(method):
    def f(x):
        u, v = x[0] - 1, x[1] - 2
        dent = 2 * np.exp(-(w := (u / 1e-3) ** 2))
        return u**2 * (1 - dent) + 3 * v**2, np.array([2 * u * (1 - dent + dent * w), 6 * v])

    result = minimize(f, [-2, -1], jac=True, method=method)
    assert result.success
    assert result.fun < -1e-7


@both_methods
@pytest.mark.parametrize("wrong", [[[2, 1], [-1, 6]], [[2, 0], [0, -6]]])
def test_a_linear_gradient_of_another_function_gives_no_wrong_success(wrong, method):
    result = minimize(
        lambda x: (x[0] - 1) ** 2 + 3 * (x[1] - 2) ** 2,
        [-2, -1],
        lambda x: np.dot(wrong, x - [1.5, 2.5]),
        method=method,
        maxiter=200,
    )
    assert not result.success


def test_lbfgs_searches_exactly_on_a_quadratic():
    """Exact searches end in as many steps as variables; rough ones take over a thousand here."""
    rng = np.random.default_rng(0)
    best = rng.normal(size=30)
    result = minimize(quadratic(np.geomspace(1, 1e6, 30), best, rng), np.zeros(30), jac=True)
    assert result.x == pytest.approx(best, abs=1e-7)
    assert result.nfev < 4 * 30


@both_methods
@pytest.mark.parametrize(("last", "status"), [(1, "converged"), (-1, "diverged")])
def test_a_direction_that_the_run_never_took_is_measured(method, last, status):
    curvatures, best = np.array([1, 1, 1, 2, 2, last]), np.array([1, 2, 3, 4, 5, 0.5])

    def both(x):
        return curvatures @ (x - best) ** 2 / 2, curvatures * (x - best)

    assert minimize(both, [0, 0, 0, 0, 0, 0.5], jac=True, method=method).status == status

"""The status tells the truth: successes are minimisers, and failures name their cause."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen

from nablabook import minimize
from tests.descent.problems import METHODS, exact, quadratic, rosenbrock, rosenbrock_pairs

ROOT_HALF = 0.5**0.5
TIMES = 1.7e9 + np.linspace(-50, 50, 60)
STIFFNESS = np.linspace(1, 100, 300)


def saddle(x):
    return x[0] ** 2 + x[1] ** 4 - x[1] ** 2


def pulse(x):
    return x[0] * np.exp(-((TIMES - x[1]) ** 2) / 200)


SOLVABLE = {
    "tiny f": (lambda x: 1e-9 * (x[0] - 4) ** 2, [0], [4]),
    "start on a maximum": (lambda x: x[0] ** 4 - 3 * x[0] ** 2, [0], [1.5**0.5]),
    "a narrow maximum": (lambda x: (1e9 * x[0]) ** 4 - 2 * (1e9 * x[0]) ** 2, [0], [1e-9]),
    "path to a saddle": (saddle, [1, 0], [0, ROOT_HALF]),
    "ignored variable": (lambda x: (x[0] - 1) ** 2, [3, 5], [1, 5]),
    "start at the minimiser": (lambda x: (x - 1) @ (x - 1), [1, 1], [1, 1]),
    "start at a minimiser at zero": (lambda x: x @ x, [0, 0], [0, 0]),
    "minimiser at zero": (lambda x: np.sum(np.cosh(x)), [3, -2], [0, 0]),
    "terms that cancel": (lambda x: np.sum(np.exp(x) - 1 - x), [1, -2], [0, 0]),
    "far start": (lambda x: (x[0] - 1) ** 4 + (x[0] - 1) ** 2, [1e12], [1]),
}


@pytest.mark.parametrize("given_gradient", [True, False])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", SOLVABLE)
def test_awkward_problems_are_solved(name, method, given_gradient):
    f, x0, best = SOLVABLE[name]
    result = minimize(exact(f) if given_gradient else f, x0, given_gradient, method=method)
    assert result.success
    assert abs(result.x) == pytest.approx(best, abs=1e-6 * (max(best) or 1))


@pytest.mark.parametrize("outside", [np.inf, np.nan])
@pytest.mark.parametrize("method", METHODS)
def test_a_barrier(method, outside):
    def f(x):
        return 10 * x - np.log(x) if x > 0 else outside

    for jac in (None, lambda x: 10 - 1 / x):
        result = minimize(f, 0.9, jac, method=method)
        assert (result.success, result.x) == (True, pytest.approx(0.1))


@pytest.mark.parametrize(
    ("f", "x0", "best"),
    [
        (lambda x: np.sum((x - 1) ** 4), [3, -2, 0], [1, 1, 1]),
        (lambda x: np.sum((pulse(x) - pulse([3, 1.7e9 + 7])) ** 2), [1, 1.7e9], [3, 1.7e9 + 7]),
        (lambda x: (x[0] - 1e9) ** 2 + rosen(x[1:]), [0, -1.2, 1], [1e9, 1, 1]),
        (lambda x: (x[0] - 1) ** 2 + 1e-20 * (x[1] - 2) ** 2, [0, 0], [1, 2]),
    ],
    ids=["no curvature", "a date", "one huge variable", "one weak variable"],
)
def test_awkward_scales(f, x0, best):
    result = minimize(exact(f), x0, jac=True)
    assert result.success
    assert result.x == pytest.approx(best, rel=0, abs=1e-4)


def test_a_valley_of_minimisers_is_a_success():
    A, b = np.random.default_rng(0).normal(size=(3, 6)), np.ones(3)
    result = minimize(exact(lambda x: np.sum((A @ x - b) ** 2)), np.zeros(6), jac=True)
    assert result.success
    assert A @ result.x == pytest.approx(b)


NO_MINIMUM = {
    "slope": (lambda x: x[1] ** 2 - x[0], [0, 1]),
    "inflection from above": (lambda x: (x[0] - 1) ** 3 + x[1] ** 2, [2, 1]),
    "start on an inflection": (lambda x: x[0] ** 3, [0]),
    "flat-topped ridge": (lambda x: x[1] ** 2 - x[0] ** 4, [0, 1]),
    "falls along no axis": (np.prod, [0, 0, 0]),
    "asymptote": (lambda x: 1 + np.exp(-x[0]) + x[1] ** 2, [0, 1]),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", NO_MINIMUM)
def test_no_success_without_a_minimum(name, method):
    f, x0 = NO_MINIMUM[name]
    assert not minimize(exact(f), x0, jac=True, method=method, maxiter=600).success


@pytest.mark.parametrize("method", METHODS)
def test_nan_is_named(method):
    result = minimize(lambda x: np.nan, [1, 2], lambda x: 0 * x, method=method)
    assert (result.status, result.x.tolist()) == ("non-finite", [1, 2])
    assert "NaN" in result.message
    assert "gradient is NaN" in minimize(np.sum, [1], lambda x: x * np.nan, method=method).message


def test_an_adaptive_step_that_overflows_ends_the_run():
    def f(x):
        assert np.isfinite(x).all()
        return np.exp(-x[0]) + x[1] ** 2, np.array([-np.exp(-x[0]), 2 * x[1]])

    assert minimize(f, [0, 0], jac=True, method="adaptive").status == "flat"


def square(x):
    return x @ x


@pytest.mark.parametrize(
    ("status", "f", "x0", "options"),
    [
        ("diverged", np.sum, [0], {}),
        ("diverged", square, [1], {"jac": lambda x: 2 * x, "step": 1.5}),
        ("diverged", square, [1], {"jac": lambda x: 2 * x, "step": 1.0001, "maxiter": 200}),
        ("diverged", lambda x: np.cosh(x[0]), [3], {"jac": np.sinh, "step": 1}),
        ("non-finite", lambda x: x[0] - np.log(x[0]), [3], {"jac": lambda x: 1 - 1 / x, "step": 9}),
        ("non-finite", lambda x: np.sqrt(x[0]) ** 2, [1], {"jac": np.ones_like}),
        ("line-search", square, [1, 2], {"jac": lambda x: -2 * x}),
        ("line-search", square, [5], {"jac": lambda x: 2 * (x - 1)}),
        ("line-search", square, [1, 2], {"jac": np.zeros_like}),
        ("budget", rosen, [-1.2, 1], {"jac": lambda x: rosenbrock(x)[1], "maxiter": 5}),
        ("budget", square, [1], {"jac": lambda x: 2 * x, "step": 1e-12, "maxiter": 50}),
        ("budget", square, [1], {"jac": lambda x: 2 * x, "maxiter": 0}),
        ("saddle", saddle, [1, 0], {"jac": lambda x: exact(saddle)(x)[1], "step": 0.1}),
        ("flat", lambda x: np.exp(-x[0]), [0], {"jac": lambda x: -np.exp(-x)}),
        ("flat", lambda x: -np.exp(-square(x - 1e3)), [1], {"jac": np.zeros_like}),
    ],
)
def test_a_failure_is_named_and_returns_the_best_point(status, f, x0, options):
    seen = []
    result = minimize(lambda x: seen.append(f(x)) or seen[-1], x0, **options)
    assert (result.status, result.success) == (status, False)
    assert result.fun == f(result.x)
    if "jac" in options:
        assert result.fun == min(value for value in seen if np.isfinite(value))


@pytest.mark.parametrize("method", ["lbfgs", "cg", "momentum"])
@pytest.mark.parametrize(("f_factor", "x_factor"), [(2.0**-90, 1), (2.0**90, 1), (1, 2.0**40)])
def test_a_factor_on_f_or_x_changes_nothing(method, f_factor, x_factor):
    def scaled(x):
        value, gradient = rosenbrock(x / x_factor)
        return f_factor * value, f_factor * gradient / x_factor

    x0 = np.array([-1.2, 1])
    plain = minimize(rosenbrock, x0, jac=True, method=method)
    result = minimize(scaled, x0 * x_factor, jac=True, method=method)
    assert (result.status, result.nit) == ("converged", plain.nit)
    assert result.x / x_factor == pytest.approx(plain.x, abs=1e-13)


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 5, 30]), st.sampled_from(METHODS[:3]))
def test_any_units_and_any_constant(seed, size, method):
    rng = np.random.default_rng(seed)
    A = np.linalg.qr(rng.normal(size=(size, size)))[0] * np.geomspace(1, 10, size)[:, None]
    best, (factor, unit) = rng.normal(size=size), 10 ** rng.uniform(-9, 9, 2)
    constant = rng.choice([-1, 1]) * 10 ** rng.uniform(0, 12)

    def f(x):
        r = A @ (x / unit - best)
        return factor * (np.logaddexp(r, -r).sum() + constant), factor / unit * A.T @ np.tanh(r)

    result = minimize(f, rng.choice([0, 1e-8, 1]) * unit * np.ones(size), jac=True, method=method)
    assert result.success
    assert result.x / unit == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("method", ["lbfgs", "cg"])
@pytest.mark.parametrize(("size", "seed"), [(2, 0), (3, 1), (6, 2), (40, 3), (600, 4)])
def test_kinks_are_no_false_success(method, size, seed):
    rng = np.random.default_rng(seed)
    A, best = rng.normal(size=(size, size)), rng.normal(size=size)

    def f(x):
        r = A @ (x - best)
        return abs(r).sum(), A.T @ np.sign(r)

    result = minimize(f, 100 * rng.normal(size=size), jac=True, method=method, maxiter=250)
    assert not result.success or result.x == pytest.approx(best, abs=1e-3)


def beside_many(small):
    """Add three hundred well-behaved variables to a function of two."""

    def f(x):
        value, gradient = exact(small)(x[:2])
        pull = STIFFNESS * (x[2:] - 1)
        return value + pull @ (x[2:] - 1), np.r_[gradient, 2 * pull]

    return f


@pytest.mark.parametrize("method", ["lbfgs", "cg"])
@pytest.mark.parametrize(
    "small",
    [saddle, lambda x: saddle([x[0] + x[1] - 1, x[0] - x[1]])],
    ids=["an unmoved variable", "twin variables"],
)
def test_a_saddle_among_many_variables_is_left(small, method):
    result = minimize(beside_many(small), np.zeros(302), jac=True, method=method)
    assert (result.success, result.fun) == (True, pytest.approx(-0.25))


def test_a_weak_variable_among_many_is_not_overlooked():
    f = beside_many(lambda x: 1e-14 * (x[0] - 5) ** 2 + (x[1] - 1) ** 2)
    result = minimize(f, np.zeros(302), jac=True)
    assert (result.success, result.x[0]) == (True, pytest.approx(5, rel=1e-5))


@pytest.mark.parametrize("method", ["lbfgs", "cg"])
def test_a_large_problem(method):
    result = minimize(rosenbrock_pairs, np.resize([-1.2, 1], 20_000), jac=True, method=method)
    assert result.success
    assert abs(result.x - 1).max() < 1e-6
    assert result.nfev < 120


def test_a_success_on_the_last_allowed_iteration_is_as_accurate_as_any():
    whole = minimize(rosenbrock, [-1.2, 1], jac=True)
    for maxiter in range(whole.nit - 3, whole.nit + 1):
        result = minimize(rosenbrock, [-1.2, 1], jac=True, maxiter=maxiter)
        assert result.success == (maxiter == whole.nit)


def test_a_valley_that_runs_to_infinity_is_no_success():
    """An exponential fits a straight line only in the limit of a huge size and no rate."""
    t = np.linspace(0, 1, 9)
    f = exact(lambda x: np.sum((x[0] + x[1] * np.exp(x[2] * t) - t) ** 2) + 1)
    result = minimize(f, [-1, 1, 1], jac=True, maxiter=1500)
    assert not result.success


@pytest.mark.parametrize("method", METHODS[:4])
@pytest.mark.parametrize(
    "name", [name for name in SOLVABLE if name.startswith(("start", "path", "ignored"))]
)
def test_a_constant_does_not_fail_a_run_without_jac(name, method):
    f, x0, best = SOLVABLE[name]
    result = minimize(lambda x: f(x) + 1e7, x0, method=method)
    assert result.success
    assert abs(result.x) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("x0", [[3e-9, -1e-9], [1e-14, 0]])
def test_a_restart_beside_a_minimiser_at_zero_is_a_success(x0):
    assert minimize(lambda x: 1 + x @ x, x0).success
    assert minimize(lambda x: np.sum(np.exp(x) - x), x0, lambda x: np.exp(x) - 1).success


@pytest.mark.parametrize("seed", range(4))
def test_a_kink_is_no_false_success_without_jac(seed):
    A = np.random.default_rng(seed).normal(size=(2, 2)) * [[1], [20]]
    result = minimize(lambda x: abs(A @ (x - 1)).sum(), [-3, 2], maxiter=100)
    assert not result.success or result.x == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize("ridge", [0, 1e-4, 0.1, 30])
def test_a_ridge_among_many_variables_is_left_without_a_gradient(ridge):
    weights, best = np.linspace(1, 6, 19), np.cos(np.arange(19))

    def f(x):
        return weights @ (x[1:] - best) ** 2 + 1e-3 * ((x[0] - ridge) ** 2 - 1) ** 2

    result = minimize(f, np.r_[ridge, np.zeros(19)])
    assert result.success
    assert abs(result.x[0] - ridge) == pytest.approx(1, abs=1e-3)


def test_a_smaller_tol_finds_a_direction_of_tiny_curvature():
    rng = np.random.default_rng(0)
    best = rng.normal(size=80)
    both = quadratic(np.r_[1e-8, rng.uniform(1, 10, 79)], best, rng)
    assert abs(minimize(both, np.zeros(80), jac=True, tol=1e-12).x - best).max() < 1e-3


@pytest.mark.parametrize("method", ["lbfgs", "cg"])
@pytest.mark.parametrize("ridge", [1e-6, 1e-4, 0.01, 0.1])
def test_a_small_variable_that_starts_on_a_ridge_is_moved_off_it(method, ridge):
    def both(x):
        a, b, c = x - [1, -2, ridge]
        value = a * a + 3 * b * b + 1e-4 * (c * c - 1) ** 2 - 1e-4
        return value, np.array([2 * a, 6 * b, 4e-4 * c * (c * c - 1)])

    result = minimize(both, [0, 0, ridge], jac=True, method=method)
    assert result.success
    assert abs(result.x[2] - ridge) == pytest.approx(1, abs=1e-5)

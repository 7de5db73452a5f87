"""Where f is level, a success still means a minimiser, and a true minimiser is still a success."""

import numpy as np
import pytest
from scipy.optimize import rosen
from scipy.special import expit

from nablabook import minimize
from tests.descent.problems import exact

TIMES = np.linspace(0, 1, 9)
MARGINS = np.array([[1, 1], [2, 2], [1, -1], [-1, 1], [2, -2]])
S = np.array([[3, 1, 0], [1, 2, 1], [0, 1, 5]])

every_search = pytest.mark.parametrize("method", ["lbfgs", "cg", "newton", "gd"])
with_and_without_jac = pytest.mark.parametrize("jac", [True, False])


def half_separated(x):
    """A logistic loss whose first two samples are fitted only as x₁ + x₂ goes to infinity."""
    return np.sum(np.log(1 + np.exp(-MARGINS @ x)))


def beale(x):
    return np.sum(([1.5, 2.25, 2.625] - x[0] * (1 - x[1] ** np.arange(1, 4))) ** 2)


OPEN_VALLEYS = {
    "exponential floor": (lambda x: (x[0] - x[1]) ** 2 + np.exp(-x[0] - x[1]), [0, 1]),
    "rational floor": (lambda x: (x[0] - 2 * x[1]) ** 2 + 1 / (1 + x[0] ** 2), [1, 1]),
    "half-separated classes": (half_separated, [0, 0]),
    "Beale's curved valley": (beale, [-2, 2]),
    "no saturation": (lambda x: np.sum((x[0] * TIMES / (x[1] + TIMES) - TIMES**1.1) ** 2), [1, 1]),
}
TRUE_MINIMA = {
    "line": (lambda x: (x[0] + 2 * x[1] - 3) ** 2 + 1, [9, 1], 1),
    "hyperbola": (lambda x: (x[0] * x[1] - 5) ** 2 + 1, [0.1, 2], 1),
    "circle": (lambda x: (x @ x - 4) ** 2, [0.1, 0.3], 0),
    "ray": (lambda x: x @ S @ x / (x @ x), [1, 0.5, 2], np.linalg.eigvalsh(S)[0]),
    "ray behind the start": (lambda x: -x @ [1, 2, 2] / np.sqrt(x @ x), [-2, -1, 0.5], -3),
    "softmax": (lambda x: np.log(np.sum(np.exp(x))) - np.mean(x), [3, 0, -2], np.log(3)),
}


def run(f, x0, jac, method):
    return minimize(exact(f) if jac else f, x0, jac, method=method, maxiter=300)


@every_search
@with_and_without_jac
@pytest.mark.parametrize("name", OPEN_VALLEYS)
def test_a_valley_with_no_end_is_no_success(name, jac, method):
    assert not run(*OPEN_VALLEYS[name], jac, method).success


@every_search
@with_and_without_jac
@pytest.mark.parametrize("name", TRUE_MINIMA)
def test_a_curve_of_minimisers_is_a_success(name, jac, method):
    f, x0, least = TRUE_MINIMA[name]
    result = run(f, x0, jac, method)
    assert (result.success, result.fun) == (True, pytest.approx(least, abs=1e-10))


@every_search
@with_and_without_jac
@pytest.mark.parametrize("name", ["exponential floor", "half-separated classes"])
def test_a_leap_to_where_the_floor_underflows_is_no_success(name, jac, method):
    f, x0 = OPEN_VALLEYS[name]
    for shift in np.random.default_rng(2).uniform(-0.5, 0.5, (12, 2)):
        assert not run(lambda x: f(x) + 100, x0 + shift, jac, method).success


@every_search
@with_and_without_jac
def test_a_faint_penalty_closes_a_valley(jac, method):
    assert run(lambda x: half_separated(x) + 1e-8 * x @ x, [0, 0], jac, method).success


@pytest.mark.parametrize("method", ["lbfgs", "cg"])
@pytest.mark.parametrize("ridge", [0, 1e-4])
@pytest.mark.parametrize("turned", [False, True])
def test_a_category_with_one_outcome_has_no_fit_without_a_penalty(turned, ridge, method):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 20)), rng.choice([-1, 1], 200)
    X[:, :2], X[:6, 1], y[:6] = 1, 0, 1
    Z = X * y[:, None] @ (np.linalg.qr(rng.normal(size=(20, 20)))[0] if turned else np.eye(20))

    def f(w):
        return np.logaddexp(0, -Z @ w).sum() + ridge * w @ w, 2 * ridge * w - expit(-Z @ w) @ Z

    assert minimize(f, np.zeros(20), jac=True, method=method).success == bool(ridge)


@every_search
@pytest.mark.parametrize("power", range(6, 15))
def test_a_constant_that_blurs_the_answer_is_no_success(power, method):
    result = minimize(lambda x: rosen(x) + 10.0**power, [-1.2, 1], method=method)
    assert result.success or power > 8
    assert not result.success or result.x == pytest.approx([1, 1], abs=2e-3)


def test_single_precision_without_jac_is_sharp_enough():
    rng = np.random.default_rng(0)
    A, b = rng.normal(size=(40, 8)).astype(np.float32), rng.normal(size=40).astype(np.float32)
    result = minimize(lambda x: np.sum((A @ x.astype(np.float32) - b) ** 2), np.zeros(8))
    assert result.success
    assert result.x == pytest.approx(np.linalg.lstsq(A, b)[0], abs=1e-4)


@every_search
@with_and_without_jac
@pytest.mark.parametrize("small", [1e-7, 1e-9])
def test_a_tiny_optimum_is_not_taken_for_zero(small, jac, method):
    def f(x):
        return x[0] - small * np.log(x[0]) + (x[1] - 1) ** 2 if x[0].real > 0 else x[0] + np.inf

    result = run(f, [1, 3], jac, method)
    assert (result.success, result.x) == (True, pytest.approx([small, 1], rel=1e-5, abs=0))

"""Right claims that miss the measurement, through cancellation, a ripple or nearby kinks."""

import numpy as np
import pytest
from scipy.special import erf, erfc, expit

from nablabook import check_gradient, check_hessian
from tests.derivatives.networks import network
from tests.derivatives.suite import assert_unsure

# A function, a derivative that is right on paper, and the powers of ten of x where that cancels.
CANCELLING = {
    "sinc": (lambda t: np.sin(t) / t, lambda t: (t * np.cos(t) - np.sin(t)) / t**2, -9, -4),
    "exprel": (lambda t: np.expm1(t) / t, lambda t: (np.exp(t) * (t - 1) + 1) / t**2, -9, -4),
    "logistic": (lambda t: 0.37 * np.logaddexp(0, -t), lambda t: 0.37 * (expit(t) - 1), 1.3, 1.6),
    "sum of many": (lambda t: 1e4 * np.logaddexp(0, -t), lambda t: 1e4 * (expit(t) - 1), 1.4, 1.5),
    "reciprocals": (lambda t: np.log1p(1 / t), lambda t: 1 / (t + 1) - 1 / t, 8, 14),
    "Langevin": (lambda t: t**2 / 6 - t**4 / 180, lambda t: 1 / np.tanh(t) - 1 / t, -7, -4),
    "cosine": (lambda t: t**3 / 6 - t**5 / 120, lambda t: 1 - np.cos(t), -9, -4),
    "erf": (lambda t: np.exp(-t * t) / np.pi**0.5 - t * erfc(t), lambda t: erf(t) - 1, 0.6, 0.8),
}


@pytest.mark.parametrize("name", CANCELLING)
def test_the_values_of_a_formula_that_cancels_are_not_called_wrong(name):
    f, formula, low, high = CANCELLING[name]
    for x in 10 ** np.random.default_rng(0).uniform(low, high, 20):
        assert check_gradient(f, formula(x), x).verdict != "wrong"


@pytest.mark.parametrize(
    ("f", "true", "x"),
    [
        (lambda t: np.logaddexp(0, -t), -expit(-25), 25),
        (np.exp, np.exp(-300), -300),
        (np.exp, 1, 1e-17),
        (lambda t: 1e18 * np.exp(-t / 200), -5e15 * np.exp(-35), 7000),
    ],
)
@pytest.mark.parametrize("factor", [-1, 1.01])
def test_a_point_where_formulas_cancel_does_not_excuse_a_mistake(f, true, x, factor):
    assert check_gradient(f, factor * true, x).verdict == "wrong"


@pytest.mark.parametrize(
    ("f", "formula", "x"),
    [
        (lambda t: np.sin(t) / t, lambda t: np.cos(t) / t - np.sin(t) / t**2, 1e-6),
        (lambda t: np.expm1(t) / t, lambda t: (np.exp(t) * (t - 1) + 1) / t**2, 1e-7),
        (lambda t: np.logaddexp(0, -t), lambda t: 1 / (1 + np.exp(-t)) - 1, 25),
        (lambda t: np.logaddexp(0, -t), lambda t: 1 / (1 + np.exp(-t)) - 1, 35),
        (lambda t: t + 1e-15 * np.sin(1e14 * t), lambda t: 1 + 0.1 * np.cos(1e14 * t), 0.7),
    ],
)
def test_a_right_formula_that_wavers_is_not_called_wrong(f, formula, x):
    assert_unsure(check_gradient(f, formula, x), "its own formula")
    assert check_gradient(f, lambda t: formula(t) + 100, x).verdict == "wrong"


def test_a_right_hessian_that_cancels_is_not_called_wrong():
    def formula(p):
        return {"t": {"t": 1 - np.tanh(p["t"]) ** 2}}

    check = check_hessian(lambda p: np.log1p(np.exp(-2 * p["t"])), formula, {"t": 17})
    assert_unsure(check, "its own formula")


def test_jumps_randomness_and_memory_in_a_formula_are_no_excuse():
    rng, total = np.random.default_rng(0), np.zeros(1)
    data = rng.standard_normal(200)

    def accumulating(t):
        total[:] += t
        return total[0]

    def off_by_one(t):
        return np.sign(t - data).sum() + 1

    assert check_gradient(lambda t: abs(t - data).sum(), off_by_one, 0.5).verdict == "wrong"
    assert check_gradient(np.square, lambda t: 2 * t + rng.normal(), 1).verdict == "wrong"
    assert check_gradient(np.square, accumulating, 1).verdict == "wrong"


@pytest.mark.parametrize("n", [1, 3])
@pytest.mark.parametrize("rate", [1e9, 1e10, 1e11, 1e12, 1e13])
def test_the_slope_of_a_very_fine_ripple_is_not_called_wrong(rate, n):
    def f(x):
        return np.sum(x**2 + np.sin(rate * x) / rate)

    for x in np.random.default_rng(0).standard_normal((8, n)):
        true = 2 * x + np.cos(rate * x)
        assert check_gradient(f, true, x).verdict != "wrong"
        assert check_gradient(f, true + 10, x).verdict == "wrong"


@pytest.mark.parametrize(
    ("seed", "sizes", "batch"),
    [
        (400, (5, 8, 8, 3), 256),
        (5078, (5, 8, 8, 3), 256),
        (317, (40, 64, 64, 5), 128),
        (440, (40, 64, 64, 5), 32),
    ],
)
def test_kinks_on_both_sides_do_not_refute_a_float32_network(seed, sizes, batch):
    loss, grad, start = network(seed, sizes, batch, np.float32)
    assert check_gradient(loss, grad(start), start).verdict != "wrong"


def test_thousands_of_kinks_do_not_refute_a_float32_slope():
    a, b, c = np.random.default_rng(0).standard_normal((3, 4096), np.float32)

    def f(t):
        return 1 + np.mean(c * np.maximum(a * np.float32(t) + b, 0))

    for x in np.linspace(-1, 1, 300, dtype=np.float32):
        assert check_gradient(f, np.mean(c * a * (a * x + b > 0)), x).verdict != "wrong"

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der, rosen_hess

from nablabook import gradient, hessian, jacobian


def assert_covers(found, exact, digits):
    assert np.shape(found.value) == np.shape(found.error) == np.shape(exact)
    assert np.all(abs(found.value - exact) <= found.error)
    assert np.max(found.error) <= 10.0**-digits * np.max(np.abs(exact))


@pytest.mark.parametrize(
    ("f", "x", "exact"),
    [
        (lambda x: x @ x, np.array([1, 2]), [2, 4]),
        (lambda x: np.log(x).sum(), [1e-6, 1], [1e6, 1]),
        (lambda x: abs(x).sum(), [-2, 3], [-1, 1]),
        (lambda x: x @ x, np.float32([1, 2]), [2, 4]),
        (lambda x: x @ x, (True, False), [2, 0]),
        (lambda x: x.T @ x, [[1], [2]], [[2], [4]]),
        (math.log, 1e-200, 1e200),
        (math.log, 1e200, 1e-200),
        (math.sin, 1e-200, 1),
        (lambda t: t / 4, 1.7e308, 0.25),
        (lambda t: float(t) ** 0.5, 1e-10, 5e4),
        (lambda t: math.acos(t), 1 - 2**-20, -((2**-19 - 2**-40) ** -0.5)),
    ],
)
def test_gradient_of_inputs_that_trip_fixed_steps(f, x, exact):
    assert_covers(gradient(f, x), exact, 7)


@given(st.integers(-30, 30), st.integers(-30, 30), st.floats(0.2, 1.2))
def test_units_of_x_and_f_do_not_matter(x_power, f_power, t):
    unit, height = 10.0**x_power, 10.0**f_power

    def f(x):
        return height * math.sin(x / unit)

    assert_covers(gradient(f, t * unit), height / unit * math.cos(t), 8)
    assert_covers(hessian(f, t * unit), -height / unit**2 * math.sin(t), 6)


@pytest.mark.parametrize(("unit", "x"), [(1e-9, [0, 0]), (1e-9, [2, 0]), (1e9, [2, 0])])
def test_a_zero_does_not_hide_the_scale(unit, x):
    point = unit * np.array(x)
    assert_covers(gradient(lambda v: rosen(v / unit), point), rosen_der(x) / unit, 4)
    assert_covers(hessian(lambda v: rosen(v / unit), point), rosen_hess(x) / unit**2, 4)


def test_a_jacobian_is_outputs_by_inputs():
    A = np.arange(6.0).reshape(2, 3)
    found = jacobian(lambda X: A @ X, np.ones((3, 4)))
    assert_covers(found, np.einsum("ik,jl->ijkl", A, np.eye(4)), 9)
    assert_covers(jacobian(lambda x: x @ x, [1, 2]), [2, 4], 10)
    assert jacobian(lambda x: [[x @ x]], [1, 2]).value.shape == (1, 1, 2)


def test_each_output_gets_its_own_step():
    found = jacobian(lambda t: [1e10 + np.sin(t), np.sin(1e6 * t), 0], 1)
    assert_allclose(found.value, [np.cos(1), 1e6 * np.cos(1e6), 0], rtol=1e-4)


def test_the_hessian_of_a_matrix_function_has_four_axes():
    X = np.array([[2.0, 0.5], [-1, 3]])
    K = np.linalg.inv(X)
    found = hessian(lambda X: np.log(np.linalg.det(X)), X)
    assert_covers(found, -np.einsum("jk,li->ijkl", K, K), 7)


def test_dicts_keep_their_keys():
    def f(p):
        return p["scale"] * p["layer"]["w"] @ p["layer"]["w"]

    x = {"scale": 3, "layer": {"w": [1, 2]}}
    first, second = gradient(f, x).value, hessian(f, x).value
    assert first["scale"] == pytest.approx(5)
    assert_allclose(first["layer"]["w"], [6, 12])
    assert_allclose(second["scale"]["layer"]["w"], [2, 4])
    assert_allclose(second["layer"]["w"]["layer"]["w"], 6 * np.eye(2), atol=1e-7)
    assert_allclose(jacobian(lambda p: p["a"] * np.arange(3), {"a": 2}).value["a"], [0, 1, 2])


@pytest.mark.parametrize("differentiate", [gradient, jacobian, hessian])
def test_f_may_overwrite_its_argument_and_reuse_its_result(differentiate):
    x, result, calls = np.array([1.0, 2.0, 3.0]), np.zeros(()), []

    def f(v):
        calls.append(1)
        v **= 3
        result[...] = v.sum()
        return result

    found = differentiate(f, x)
    assert_allclose(
        found.value, np.diag(6 * x) if differentiate is hessian else 3 * x**2, atol=1e-6
    )
    assert x.tolist() == [1, 2, 3]
    assert found.nfev == len(calls)


def test_a_smooth_function_takes_few_calls():
    x = np.linspace(0.5, 1.5, 5)
    assert gradient(lambda v: np.sin(v).prod(), x).nfev <= 60
    assert hessian(lambda v: np.sin(v).prod(), x).nfev <= 160
    assert jacobian(lambda t: np.sin(x + t), 0.0).nfev <= 20


@pytest.mark.parametrize(
    ("spoil", "digits", "calls"),
    [(np.float32, 4, 70), (lambda y: y + 1e8, 5, 70), (lambda y: round(y, 8), 5, 85)],
)
def test_noise_does_not_cost_a_search_for_every_entry(spoil, digits, calls):
    x = np.linspace(0.5, 1.5, 5)
    found = gradient(lambda v: spoil(np.sin(v).sum()), x)
    assert_covers(found, np.cos(x), digits)
    assert found.nfev <= calls


@pytest.mark.parametrize("rate", [1e3, 1e4, 1e5])
def test_the_search_starts_near_the_scale_of_a_sharp_function(rate):
    x = 2 + np.array([0.3, -0.8, 1.1]) / rate
    found = gradient(lambda v: np.arctan(rate * (v - 2)).sum(), x)
    assert_covers(found, rate / (1 + (rate * (x - 2)) ** 2), 7)
    assert found.nfev <= 60


def test_a_noisy_polynomial_gets_the_wide_steps_that_it_allows():
    x = np.array([0.2, 0.3])
    assert_covers(gradient(lambda v: 1e9 + np.sum(v**5 - v**3), x), 5 * x**4 - 3 * x**2, 4)


def test_the_edge_of_the_domain_gives_one_sided_derivatives():
    def f(x):
        if x[0] < 0 or x[1] > 1:
            raise ValueError("outside")
        return np.exp(x[0]) * x[1] ** 3

    assert_covers(gradient(f, [0, 1]), [1, 3], 7)
    assert_covers(hessian(f, [0, 1]), [[1, 3], [3, 6]], 4)


def test_an_isolated_point_has_no_derivative():
    found = gradient(lambda t: 1.0 if t == 2 else math.nan, 2)
    assert math.isnan(found.value)
    assert found.error == math.inf


def test_the_error_at_a_kink_spans_both_slopes():
    found = gradient(lambda t: 5 + max(t, 3 * t), 0)
    assert 0.5 < found.value - found.error <= 1
    assert 3 <= found.value + found.error < 3.5


def test_the_error_covers_random_noise():
    rng = np.random.default_rng(0)
    assert_covers(gradient(lambda t: np.sin(t) + 1e-8 * rng.normal(), 1), np.cos(1), 4)


@pytest.mark.parametrize("x", [[1.0], np.float32([1])])
def test_an_error_at_x_reaches_the_caller(x):
    failure = KeyError("mine")

    def f(_):
        raise failure

    with pytest.raises(KeyError) as caught:
        gradient(f, x)
    assert caught.value is failure


@pytest.mark.parametrize(
    ("f", "x", "error", "message"),
    [
        (np.sum, [1j], TypeError, "x must be real"),
        (np.sum, {"w": [1j]}, TypeError, r"x\['w'\] must be real"),
        (np.sum, [1, np.nan], ValueError, r"x\[1\] is nan"),
        (np.sum, [], ValueError, "x must have at least one entry"),
        (np.sum, [[1], [2, 3]], ValueError, "x is ragged"),
        ("x**2", [1], TypeError, "f must be a function"),
        (np.sin, [1, 2], ValueError, "has a Jacobian"),
        (lambda x: None, [1], TypeError, r"f\(x\) must hold real numbers"),
        (lambda x: 1j, [1], TypeError, r"f\(x\) must be real"),
        (lambda x: np.inf, [1], ValueError, r"f\(x\) must be finite"),
    ],
)
def test_bad_input_is_named(f, x, error, message):
    with pytest.raises(error, match=message):
        gradient(f, x)


def test_a_result_that_cannot_fit_is_refused_at_once():
    with pytest.raises(ValueError, match=r"dense Hessian.*limit is 25,000,000"):
        hessian(lambda x: pytest.fail("f was called"), np.zeros(10**6))
    with pytest.raises(ValueError, match=r"dense Jacobian.*limit is 25,000,000"):
        jacobian(np.sin, np.zeros(10**6))


@pytest.mark.parametrize("outputs", [2, 700, 3000])
def test_one_awkward_column_among_easy_ones_gets_its_own_step(outputs):
    A, x = np.random.default_rng(0).standard_normal((outputs, 12)), np.linspace(1, 2, 12)
    rates = np.where(np.arange(12) == 7, 1e4, 1)
    assert_covers(jacobian(lambda v: A @ np.sin(rates * v), x), A * rates * np.cos(rates * x), 7)


def test_a_hessian_with_more_pairs_than_one_batch_and_an_awkward_one():
    x = np.linspace(0.5, 1.5, 14)
    exact = rosen_hess(x)
    exact[2, 13] = exact[13, 2] = 300.0**2 / 7
    found = hessian(lambda v: rosen(v) + np.sin(300 * (v[2] - x[2]) * 300 * (v[13] - x[13])) / 7, x)
    assert_covers(found, exact, 6)

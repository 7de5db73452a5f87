"""Right claims that are easy to reject, and points where no verdict is the only true one."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der

from nablabook import check_gradient, check_hessian
from tests.derivatives.networks import network
from tests.derivatives.suite import assert_unsure


def relu(t):
    return np.maximum(t, 0)


@pytest.mark.parametrize("n", [2, 50])
def test_an_exact_minimiser_is_checked(n):
    assert check_gradient(rosen, rosen_der, np.ones(n))
    assert check_gradient(rosen, np.full(n, 1e-6), np.ones(n)).verdict == "wrong"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("misfit", [0, 1, 1e6])
def test_a_computed_minimiser_is_checked(dtype, misfit):
    rng = np.random.default_rng(0)
    A = rng.standard_normal((30, 4)).astype(dtype)
    b = (A.sum(axis=1) + misfit * rng.standard_normal(30)).astype(dtype)
    assert check_gradient(
        lambda x: np.sum((A @ x.astype(dtype) - b) ** 2),
        lambda x: 2 * A.T @ (A @ x.astype(dtype) - b),
        np.linalg.lstsq(A, b)[0],
    )


@pytest.mark.parametrize("power", [2, 3, 4, 9, 10])
@pytest.mark.parametrize("at", [0, 1])
def test_a_flat_stationary_point_is_checked(power, at):
    assert check_gradient(lambda x: at + np.sum((x - at) ** power), [0, 0], [at, at])


@pytest.mark.parametrize(
    ("f", "claimed", "x"),
    [
        (lambda x: 3, [0, 0], [1, 2]),
        (lambda x: np.sum(np.exp(x) / np.exp(x).sum()) - 1, [1e-17, 0], [1, 2]),
        (lambda t: relu(t) ** 2, 0, 0),
        (lambda t: 1 + t + relu(t) ** 2, 1, 0),
        (lambda t: 1 + abs(t), 1, 1e-8),
        (lambda t: 1 + relu(t), 0, -1e-3),
        (np.floor, 0, 0.3),
        (lambda t: t % 1, 1, 1000.3),
    ],
)
def test_flat_and_nearly_kinked_functions_are_checked(f, claimed, x):
    assert check_gradient(f, claimed, x)
    assert check_gradient(f, np.add(claimed, 0.01), x).verdict != "right"


def test_a_dead_relu_does_not_excuse_a_mistake():
    assert check_gradient(relu, 1, -0.05).verdict == "wrong"


def test_a_function_that_ignores_its_argument_gets_a_hint():
    assert "does f use its argument" in check_gradient(lambda x: 5.0, [2, 4], [1, 2]).message


def test_leaving_out_a_fine_ripple_is_a_mistake():
    def f(t):
        return t**2 + 1e-7 * np.sin(1e7 * t)

    assert check_gradient(f, 2 + np.cos(1e7), 1)
    assert check_gradient(f, 2, 1).verdict == "wrong"


@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_a_kink_is_named(slope):
    check = check_gradient(lambda x: relu(x[0]) + x[1] ** 2, [slope, 2], [0, 1])
    assert_unsure(check, "kink or a jump along x[0]")
    assert check.index == (0,)


def test_a_kink_in_one_entry_does_not_excuse_another():
    check = check_gradient(lambda x: relu(x[0]) + x[1] ** 2, [0, 3], [0, 1])
    assert (check.verdict, check.index) == ("wrong", (1,))


@pytest.mark.parametrize(
    "f",
    [
        abs,
        np.sign,
        np.cbrt,
        np.floor,
        lambda t: abs(t) ** 0.5,
        lambda t: np.sign(t) * abs(t) ** 1.1,
        lambda t: 1e6 + abs(t),
        lambda t: 1e-6 * abs(t) + np.cos(t),
        lambda t: 1 + abs(np.float32(t)),
    ],
)
@pytest.mark.parametrize("at", [0, 3])
def test_kinks_cusps_and_jumps_get_no_verdict(f, at):
    for claimed in (0, 1):
        assert check_gradient(lambda t: f(t - at), claimed, at).verdict == "unsure"


@pytest.mark.parametrize("n", [3, 41])
@pytest.mark.parametrize("f", [np.max, np.median])
def test_a_tie_is_a_kink(f, n):
    assert_unsure(check_gradient(f, np.full(n, 1 / n), np.ones(n)), "kink")


def test_a_jump_in_curvature_leaves_the_hessian_unsure():
    assert_unsure(check_hessian(lambda t: relu(t) ** 2, 2, 0), "kink")


@pytest.mark.parametrize(
    ("f", "x"),
    [(math.sqrt, 0), (np.arcsin, 1), (lambda t: float(t) ** 1.5, 0), (lambda t: -math.inf, 0)],
)
def test_the_edge_of_the_domain_is_named(f, x):
    assert_unsure(check_gradient(f, 0, x), "edge")


def test_a_random_function_is_named():
    rng = np.random.default_rng(0)
    for f in (lambda x: x @ x + 1e-9 * rng.random(), lambda x: x @ (x * (rng.random(2) < 0.5))):
        assert_unsure(check_gradient(f, [2, 4], [1, 2]), "random")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda y: 1e15 + y,
        lambda y: 1e20 + y,
        lambda y: 1e15 + y - 1e15,
        lambda y: round(y, 1),
        lambda y: round(y, 3),
        np.float16,
    ],
)
@pytest.mark.parametrize("factor", [1, 1.001])
def test_coarse_rounding_gets_no_verdict(spoil, factor):
    x = np.array([1.1, 2.3])
    check = check_gradient(lambda x: spoil(np.sin(x).sum()), factor * np.cos(x), x)
    assert check.verdict == "unsure"


@pytest.mark.parametrize(
    ("f", "claimed", "x"),
    [
        (np.floor, 0, 1000.3),
        (lambda t: t % 1, 1, 1e6 + 0.3),
        (lambda t: t / t, 1e-14, 0.01),
        (lambda t: np.sin(s := np.float32(t)) - s + s**3, np.cos(0.003) - 1 + 2.7e-5, 0.003),
    ],
)
def test_a_right_claim_is_not_refuted_by_a_staircase_or_by_its_own_rounding(f, claimed, x):
    assert check_gradient(f, claimed, x).verdict != "wrong"


def test_float32_relu_networks_raise_no_false_alarm():
    checks = []
    for seed in range(20):
        loss, grad, start = network(seed, (4, 8, 3), 16, np.float32)
        true = grad(start)
        checks.append(check_gradient(loss, true, start).verdict)
        assert check_gradient(loss, true | {"b0": 1.1 * true["b0"]}, start).verdict == "wrong"
    assert "wrong" not in checks
    assert checks.count("right") >= 19


def test_a_float32_network_too_large_to_confirm_still_shows_its_bug():
    loss, grad, start = network(0, (100, 100, 10), 64, np.float32)
    true = grad(start)
    assert_unsure(check_gradient(loss, true, start), "float64")
    check = check_gradient(loss, true | {"b0": 64 * true["b0"]}, start)
    assert check.factor == pytest.approx(64, rel=0.01)


@given(st.integers(0, 10**6), st.integers(0, 15))
def test_no_amount_of_rounding_gives_a_false_verdict(seed, power):
    rng = np.random.default_rng(seed)
    A, x = rng.standard_normal((3, 3)), rng.standard_normal(3)

    def f(v):
        return (10.0**power + np.sin(A @ v).sum() - 10.0**power) / 3

    true = A.T @ np.cos(A @ x) / 3
    assert check_gradient(f, true, x).verdict != "wrong"
    assert check_gradient(f, 1.001 * true, x).verdict != "right"


@pytest.mark.parametrize("seed", range(3))
def test_a_slight_mistake_shows_in_a_small_array_of_a_large_float32_network(seed):
    loss, grad, start = network(seed, (100, 100, 10), 32, np.float32)
    true = grad(start)
    check = check_gradient(loss, true | {"b0": 1.1 * true["b0"]}, start)
    assert (check.verdict, check.index[0]) == ("wrong", "b0")


def test_randomness_that_shows_in_few_calls_is_named():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        check = check_gradient(lambda t, rng=rng: t**2 * (rng.random() > 0.3), 2, 1)
        assert_unsure(check, "random")


@pytest.mark.parametrize(("i", "j"), [(0, 1), (0, 2), (3, 7)])
def test_a_kink_that_shows_only_when_two_entries_move_apart(i, j):
    one_sided = 2 * np.eye(8)
    one_sided[i, j] = one_sided[j, i] = 1
    check = check_hessian(lambda x: x @ x + abs(x[i] * x[j]), one_sided, np.zeros(8))
    assert_unsure(check, "kink")

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der, rosen_hess

from nablabook.derivatives import RunningGradient, gradient_change, hessian_from_gradient

START = np.array([-1.2, 1, 0.5, 0, 2, 1e-12])


@pytest.mark.parametrize(
    ("unit", "offset", "tolerance"), [(1, 1, 1e-6), (1e-9, 1, 1e-6), (1e9, 1, 1e-5), (1, 1e9, 1e-2)]
)
def test_a_running_gradient_is_accurate_and_cheap_along_a_path(unit, offset, tolerance):
    calls = []

    def f(x):
        calls.append(1)
        return offset + rosen(x / unit)

    grad, steps = RunningGradient(f), 40
    for k in range(steps):
        x = 1 + (START - 1) * 0.7**k
        found = grad(unit * x, offset + rosen(x))
        assert_allclose(unit * found, rosen_der(x), rtol=tolerance, atol=tolerance)
    assert len(calls) <= 2.5 * START.size * steps
    assert np.all(abs(unit * found - rosen_der(x)) <= unit * grad.error)


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 1), (1e-9, 1), (1e9, 1), (1, 1e9)])
def test_a_hurried_gradient_saves_calls_and_keeps_three_digits(unit, offset):
    calls = []

    def f(x):
        calls.append(1)
        return offset + rosen(x / unit)

    grad, steps, forward = RunningGradient(f), 120, []
    grad.hurried = True
    for k in range(steps):
        x = 1 + (START - 1) * 0.85**k
        before = len(calls)
        miss = abs(unit * grad(unit * x, offset + rosen(x)) - rosen_der(x))
        if grad.was_forward:
            forward.append(len(calls) - before)
            assert miss.max() <= 1e-3 * abs(rosen_der(x)).max()
    if offset < 1e9:
        assert forward.count(START.size) > steps / 4
    assert not (offset and grad.was_forward)


def test_a_running_gradient_follows_x_to_the_edge_of_the_domain():
    grad = RunningGradient(lambda x: np.log(x).sum())
    for power in range(0, 30, 3):
        x = np.array([10.0**-power, 1])
        assert_allclose(grad(x), 1 / x, rtol=1e-5)
    assert_allclose(RunningGradient(lambda x: x[0] if x[0] >= 0 else np.nan)(np.zeros(1)), [1])
    assert_allclose(RunningGradient(np.sum)(np.array([1e200])), [1])
    assert np.isnan(RunningGradient(lambda x: np.inf)(np.ones(2))).all()


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_hessian_from_the_gradient_at_any_scale(unit):
    found = hessian_from_gradient(lambda x: rosen_der(x / unit) / unit, unit * START)
    assert_allclose(unit**2 * found, rosen_hess(START), atol=0.1)


def test_differences_of_a_gradient_stay_inside_the_domain():
    def grad(x):
        return np.where(x > 0, -1 / x, np.nan)

    x = np.array([1e-9, 1e-5, 1])
    assert_allclose(hessian_from_gradient(grad, x), np.diag(x**-2), rtol=1e-4)
    assert_allclose(gradient_change(grad, x, -2 * x, grad(x)), -2 / (3 * x))


def test_a_hessian_that_no_gradient_shows_is_not_called_zero():
    x = np.array([1.0, 2.0])
    only_at_x = hessian_from_gradient(lambda y: np.where((y == x).all(), y, np.nan), x)
    assert np.isnan(only_at_x).all()
    assert_allclose(hessian_from_gradient(lambda y: np.array([3.0, 0]), x), np.zeros((2, 2)))

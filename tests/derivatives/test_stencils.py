import numpy as np
import pytest
from numpy.testing import assert_allclose

from nablabook.derivatives import stencils

C, X = np.array([1.0, -2.0]), np.array([0.3, 0.1])


@pytest.mark.parametrize(
    ("stencil", "exact", "order"),
    [
        (stencils.forward_difference, C, 1),
        (stencils.central_difference, C, 2),
        (stencils.forward_hessian, np.outer(C, C), 1),
        (stencils.central_hessian, np.outer(C, C), 2),
    ],
)
def test_the_error_falls_at_the_stated_order(stencil, exact, order):
    errors = [
        abs(stencil(lambda x: np.exp(C @ x), X, h) - exact * np.exp(C @ X)).max()
        for h in (1e-2, 1e-3)
    ]
    assert errors[0] / errors[1] == pytest.approx(10**order, rel=0.03)


def test_integers_are_stepped_as_floats():
    assert_allclose(stencils.central_difference(lambda x: x @ x, [1, 2, 3], 1e-5), [2, 4, 6])


def test_several_outputs_give_a_jacobian():
    A = np.arange(6).reshape(3, 2)
    assert_allclose(stencils.forward_difference(lambda x: A @ x, [1, 2], 0.5), A)


def test_the_step_must_be_positive():
    with pytest.raises(ValueError, match="h must be positive"):
        stencils.forward_difference(np.sum, [1], 0)


def test_an_empty_point_is_refused():
    with pytest.raises(ValueError, match="x must have at least one entry"):
        stencils.central_difference(np.sum, [], 0.1)


@pytest.mark.parametrize("stencil", [stencils.forward_hessian, stencils.central_hessian])
def test_second_differences_of_an_array_have_its_axes_first(stencil):
    found = stencil(lambda X: [X[0, 0] * X[1, 2], X[0, 1] ** 2], np.ones((2, 3)), 0.5)
    expected = np.zeros((2, 2, 3, 2, 3))
    expected[0, 0, 0, 1, 2] = expected[0, 1, 2, 0, 0] = 1
    expected[1, 0, 1, 0, 1] = 2
    assert_allclose(found, expected, strict=True)

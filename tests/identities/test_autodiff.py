"""Agreement with autograd, an independent implementation of reverse mode."""

import autograd
import autograd.numpy
import numpy as np
import pytest

from nablabook import catalogue
from nablabook.identities.matrices import Symmetric
from tests.identities.autodiff_models import MODELS
from tests.identities.entries import copied_function


@pytest.mark.parametrize("name", MODELS)
def test_value_and_derivative_agree_with_autograd(name):
    entry = catalogue[name]
    inputs = entry.sample(4)
    others = {key: value for key, value in inputs.items() if key != "d" + entry.wrt}
    point = inputs[entry.wrt]

    def model(x):
        symmetric = isinstance(entry.given[entry.wrt], Symmetric)
        return MODELS[name](**others | {entry.wrt: (x + x.T) / 2 if symmetric else x})

    expected = (autograd.hessian if entry.kind == "hessian" else autograd.jacobian)(model)(point)
    if entry.kind == "differential":
        expected = np.tensordot(expected, inputs["d" + entry.wrt], point.ndim)
    np.testing.assert_allclose(entry.function(**inputs), model(point), rtol=1e-8, atol=1e-9)
    np.testing.assert_allclose(entry.derivative(**inputs), expected, rtol=1e-8, atol=1e-9)


def test_a_tie_in_max_pooling_is_shared_as_autograd_shares_it():
    entry, X, G = catalogue["max-pooling"], np.zeros((1, 1, 2, 2)), np.ones((1, 1, 1, 1))
    expected = autograd.grad(MODELS[entry.id])(X, 2, G)
    np.testing.assert_array_equal(copied_function(entry)(X, 2, G), expected)


def test_a_residual_connection_agrees_with_autograd():
    W, x, g = np.arange(9.0).reshape(3, 3) / 9, np.array([1.0, -2, 0.5]), np.array([2.0, 1, -1])

    def block(x):
        return autograd.numpy.tanh(W @ x)

    expected = autograd.grad(lambda x: g @ (x + block(x)))(x)
    found = catalogue["residual-connection"].derivative(x=x, g=g, J_f=autograd.jacobian(block))
    np.testing.assert_allclose(found, expected)

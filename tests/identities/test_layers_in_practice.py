"""Leading axes, masks, strides and padding, against autograd."""

import autograd
import numpy as np
import pytest

from nablabook import catalogue
from tests.identities.autodiff_models import MODELS
from tests.identities.entries import copied_function

STACKED = [name for name, entry in catalogue.items() if entry._parsed.inputs.stacks]
MASKED = [name for name in catalogue if name.startswith("masked-attention")]


def assert_agrees(name, inputs):
    entry = catalogue[name]
    model = autograd.value_and_grad(lambda x: MODELS[name](**inputs | {entry.wrt: x}))
    value, gradient = model(inputs[entry.wrt])
    assert entry.function(**inputs) == pytest.approx(value)
    for compute in (entry.derivative, copied_function(entry)):
        np.testing.assert_allclose(compute(**inputs), gradient, atol=1e-10, strict=True)


def attention_inputs(**others):
    rng = np.random.default_rng(0)
    shapes = {"Q": (4, 6), "K": (5, 6), "V": (5, 7), "G": (4, 7)}
    return {name: rng.normal(size=(2, 3, *shape)) for name, shape in shapes.items()} | others


@pytest.mark.parametrize("leading", [(1,), (4,), (2, 3), (2, 1, 2)], ids=str)
@pytest.mark.parametrize("name", STACKED)
def test_leading_axes(name, leading):
    entry = catalogue[name]
    values = entry._parsed.draw(np.random.default_rng(5), leading)
    assert_agrees(name, {key: values[key] for key in entry.parameters})


@pytest.mark.parametrize("name", MASKED)
def test_causal_and_padding_masks_broadcast(name):
    assert_agrees(name, attention_inputs(M=np.tri(4, 5, dtype=bool)))
    lengths = np.reshape([2, 5], (2, 1, 1, 1))
    assert_agrees(name, attention_inputs(M=np.arange(5) < lengths))


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ({"M": np.tri(4, 5, -1)}, "every row of M keeps a key"),
        ({"M": -1e9 * (1 - np.tri(4, 5))}, "M has entries 0 or 1"),
        ({"M": np.ones((3, 4, 5))}, r"M must have shape \(..., m, k\) = \(2, 3, 4, 5\), or"),
        ({"M": np.ones((5, 4))}, "M must have shape"),
        ({"M": [[1]], "K": np.ones((2, 1, 5, 6))}, r"K must have shape .* = \(2, 3, 5, 6\)"),
    ],
)
def test_attention_names_what_does_not_fit(others, message):
    with pytest.raises(ValueError, match=message):
        catalogue["masked-attention-keys"].derivative(**attention_inputs(**others))


@pytest.mark.parametrize(("t", "z"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 2), (5, 0), (9, 4)])
@pytest.mark.parametrize("name", ["strided-convolution-input", "strided-convolution-kernel"])
def test_stride_and_padding(name, t, z):
    rng = np.random.default_rng(1)
    rows, columns = len(range(0, 8 + 2 * z - 2, t)), len(range(0, 7 + 2 * z - 1, t))
    shapes = {"X": (2, 3, 8, 7), "K": (4, 3, 3, 2), "b": (4,), "G": (2, 4, rows, columns)}
    inputs = {key: rng.normal(size=shape) for key, shape in shapes.items()}
    assert_agrees(name, inputs | {"t": t, "z": z})


def test_the_gates_of_a_gru_give_its_weight_gradients_as_the_entries_say():
    inputs = catalogue["gru-state"].sample(0)
    D_r, D_u, D_n = (
        catalogue[f"gru-{part}"].derivative(**inputs)
        for part in ("reset-gate", "update-gate", "candidate")
    )
    H = inputs["H"]
    in_P = D_n / (1 + np.exp(-inputs["Z_r"] - H @ inputs["U_r"].T))
    claims = {"U_r": D_r.T @ H, "U_u": D_u.T @ H, "U_n": in_P.T @ H, "b": in_P.sum(axis=0)}
    for name, claim in claims.items():
        slope = autograd.grad(lambda x, name=name: MODELS["gru-state"](**inputs | {name: x}))
        np.testing.assert_allclose(claim, slope(inputs[name]), atol=1e-10)

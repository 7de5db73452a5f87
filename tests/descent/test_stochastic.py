from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nablabook.descent.runs import trace
from nablabook.descent.stochastic import minibatch_gradient, minibatch_noise, stochastic_descent
from nablabook.examples import minibatch


@given(st.integers(0, 2**32), st.integers(1, 5), st.booleans())
def test_the_noise_law_matches_a_list_of_every_batch(seed, terms, replace):
    rng = np.random.default_rng(seed)
    rows, size = rng.normal(size=(terms, 2, 3)), int(rng.integers(1, terms + 1))
    batches = product(range(terms), repeat=size) if replace else combinations(range(terms), size)
    errors = [terms / size * rows[list(batch)].sum(0) - rows.sum(0) for batch in batches]
    expected = np.sqrt(np.sum(np.square(errors)) / len(errors))
    assert minibatch_noise(rows, size, replace) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shift", [0, 5, 50, 1e5, 1e12])
def test_the_noise_ignores_what_the_terms_have_in_common(shift):
    rows = np.random.default_rng(0).integers(-4, 5, (1024, 3))
    expected = len(rows) * np.sqrt(rows.var(axis=0).sum())
    assert minibatch_noise(rows + shift, 1, replace=True) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("size", "replace"), [(1, False), (16, False), (1500, False), (2000, True)]
)
def test_measured_noise_follows_the_law_and_has_no_bias(size, replace):
    measured, of_mean = minibatch.measure(size, draws=1500, rng=1, replace=replace)
    assert measured == pytest.approx(minibatch.spread(size, replace), rel=0.08)
    assert of_mean < 3 * measured / np.sqrt(1500)


def test_a_constant_step_leaves_a_third_of_the_noise():
    signs = np.array([-1.0, 1.0])
    run = stochastic_descent(lambda x, batch: (x + signs[batch[0]]) / 2, 0, 0.5, 2, 1, rng=0)
    assert np.mean(trace(run, 10_000) ** 2) == pytest.approx(1 / 3, rel=0.05)


def test_a_seed_repeats_a_run():
    def run(seed):
        rule = stochastic_descent(minibatch.batch_gradient, [0] * 5, 1e-5, 2000, 4, seed)
        return trace(rule, 5).tolist()

    assert run(3) == run(np.random.default_rng(3)) != run(4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((4, 5, 0), "batch_size must be at most the 4 terms"),
        ((4, 0, 0), "batch_size must be a whole number"),
        ((2.5, 1, 0), "terms must be a whole number"),
        ((4, 1, -1), "rng must be a seed"),
    ],
)
def test_bad_sizes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        minibatch_gradient(lambda x, batch: x, *arguments)


def test_gradients_that_were_not_summed_are_refused():
    estimate = minibatch_gradient(lambda x, batch: np.ones((len(batch), 2)), 9, 3, rng=0)
    with pytest.raises(ValueError, match=r"batch_grad\(x\) must have shape \(2,\)"):
        estimate([0, 0])

"""Adam, mirror, natural, subgradient and proximal descent, against peers and their own theorems."""

import numpy as np
import pytest
from autograd.misc import optimizers
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import nnls

from nablabook.descent.adam import adam, adamw
from nablabook.descent.mirror import mirror_descent
from nablabook.descent.natural import natural_gradient
from nablabook.descent.proximal import (
    accelerated_proximal_gradient,
    project_simplex,
    projected_gradient,
    proximal_gradient,
    soft_threshold,
)
from nablabook.descent.runs import trace
from nablabook.descent.subgradient import subgradient_method
from nablabook.examples.nonsmooth import lasso, simplex_fit

seeds = st.integers(0, 2**32)
vectors = arrays(float, st.integers(1, 8), elements=st.floats(-5, 5))


@given(seeds, st.floats(0, 0.95), st.floats(0.9, 0.9999))
def test_adam_matches_autograds(seed, beta1, beta2):
    rng = np.random.default_rng(seed)
    x0, noise = rng.normal(size=4), rng.normal(size=(30, 4))
    expected = optimizers.adam(
        lambda x, k: x + noise[k], x0, num_iters=30, step_size=0.05, b1=beta1, b2=beta2
    )
    rows = iter(noise)
    path = trace(adam(lambda x: x + next(rows), x0, 0.05, beta1, beta2), 30)
    assert path[-1] == pytest.approx(expected, abs=1e-10)


@given(seeds, st.floats(0, 0.9), st.floats(0.85, 0.999))
def test_no_move_of_adam_passes_its_bound(seed, beta1, beta2):
    rng = np.random.default_rng(seed)
    path = trace(adam(lambda x: rng.standard_cauchy(5), np.zeros(5), 1, beta1, beta2), 60)
    bound = (1 - beta1) / np.sqrt((1 - beta2) * (1 - beta1**2 / beta2))
    assert np.abs(np.diff(path, axis=0)).max() <= bound * (1 + 1e-12)


def test_adam_without_memory_forgets_a_huge_gradient():
    gradients = iter([1e9, 1.0, -1.0])
    path = trace(adam(lambda x: next(gradients), 0, 1, beta1=0, beta2=0), 3)
    assert path == pytest.approx([0, -1, -2, -1])


def test_adamw_decays_before_it_steps_and_apart_from_the_gradient():
    assert trace(adamw(lambda x: 0 * x, 8, 0.5, weight_decay=1), 2).tolist() == [8, 4, 2]
    assert trace(adamw(lambda x: 0 * x + 100, 8, 0.5, 1), 2) == pytest.approx([8, 3.5, 1.25])


@given(st.integers(3, 40), st.integers(1, 60))
def test_mirror_descent_meets_its_bound(weights, steps):
    f, step = simplex_fit(weights, rows=7), np.sqrt(2 * np.log(weights) / steps)
    path = trace(mirror_descent(f.subgradient, np.full(weights, 1 / weights), step), steps - 1)
    assert path.sum(axis=1) == pytest.approx(1)
    assert min(map(f, path)) <= step


def test_a_weight_that_underflowed_can_recover():
    gradients = iter([[5000, 0], [-5000, 0]])
    path = trace(mirror_descent(lambda x: next(gradients), [0.5, 0.5], 1), 2)
    assert path[1:].tolist() == [[0, 1], pytest.approx([0.5, 0.5])]


def test_mirror_descent_takes_float32_weights():
    start = np.full(1000, 1e-3, np.float32)
    assert next(mirror_descent(lambda x: x, start, 1)).sum() == pytest.approx(1, abs=1e-14)


@given(seeds)
def test_natural_gradient_ignores_a_linear_change_of_parameters(seed):
    rng = np.random.default_rng(seed)
    T, x0 = rng.normal(size=(3, 3)) / 4 + 2 * np.eye(3), rng.normal(size=3)

    def fisher(x):
        return np.eye(3) + np.outer(x, x)

    direct = natural_gradient(np.sin, fisher, x0, 0.5)
    changed = natural_gradient(
        lambda z: T.T @ np.sin(T @ z),
        lambda z: T.T @ fisher(T @ z) @ T,
        np.linalg.solve(T, x0),
        0.5,
    )
    assert trace(changed, 6) @ T.T == pytest.approx(trace(direct, 6), abs=1e-9)


@given(arrays(float, 3, elements=st.floats(-2, 2)))
def test_the_redundant_parameters_of_a_softmax_are_refused(logits):
    p = np.exp(logits) / np.exp(logits).sum()
    run = natural_gradient(
        lambda x: p - [1, 0, 0], lambda x: np.diag(p) - np.outer(p, p), logits, 1
    )
    with pytest.raises(ValueError, match=r"fisher\(x\) must be positive definite"):
        trace(run, 1)


def test_parameters_of_very_different_scales_are_not_refused():
    scales = np.array([1e-30, 1e30])
    run = natural_gradient(lambda x: scales * x, lambda x: np.diag(scales), [1, 1], 0.5)
    assert trace(run, 1)[1] == pytest.approx([0.5, 0.5])


@given(vectors, st.floats(0.01, 3))
def test_the_subgradient_method_meets_its_bound(x0, first):
    slopes, steps = np.arange(1, len(x0) + 1), first / np.sqrt(np.arange(1, 101))
    path = trace(subgradient_method(lambda x: slopes * np.sign(x), x0, steps), 99)
    bound = np.linalg.norm(slopes) * (x0 @ x0 + steps @ steps) / (2 * steps.sum())
    assert (np.abs(path) @ slopes).min() <= bound


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_the_subgradient_method_ignores_a_factor_on_f(scale):
    path = trace(subgradient_method(lambda x: [3 * scale, 4 * scale], [0, 0], 5), 1)
    assert path[1] == pytest.approx([-3, -4])


@given(vectors)
def test_the_projection_passes_the_test_of_every_corner(v):
    x = project_simplex(v)
    assert x.min() >= 0
    assert x.sum() == pytest.approx(1)
    assert ((np.eye(len(v)) - x) @ (v - x)).max() <= 1e-12


def test_the_projection_survives_a_large_offset():
    assert project_simplex([1e20, 1e20, 0]).tolist() == [0.5, 0.5, 0]


@given(st.floats(-3, 3), st.floats(0, 2))
def test_soft_thresholding_minimises_its_definition(v, amount):
    grid = np.linspace(-3, 3, 6001)
    best = grid[np.argmin(amount * np.abs(grid) + (grid - v) ** 2 / 2)]
    assert soft_threshold(v, amount) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(
    ("rule", "bound"),
    [
        (proximal_gradient, lambda k: 1 / (2 * k)),
        (accelerated_proximal_gradient, lambda k: 2 / (k + 1) ** 2),
    ],
)
def test_proximal_rules_meet_their_bounds_and_find_exact_zeros(rule, bound):
    f = lasso(variables=60, rows=30, active=3)

    def prox(v, step):
        return soft_threshold(v, step * f.penalty)

    path = trace(rule(f.smooth_gradient, prox, np.zeros(60), 1 / f.L), 800)
    gaps = np.array([f(x) - f(f.minimiser) for x in path[1:]])
    assert np.all(gaps <= f.L * 3 * bound(np.arange(1, 801)))
    assert path[-1] == pytest.approx(f.minimiser, abs=1e-9)
    assert np.count_nonzero(path[-1]) == 3


def test_projected_gradient_matches_nnls():
    rng = np.random.default_rng(5)
    A, y = rng.normal(size=(30, 6)), rng.normal(size=30)
    step = 1 / np.linalg.norm(A, 2) ** 2
    run = projected_gradient(lambda x: (A @ x - y) @ A, lambda x: x.clip(0), -np.ones(6), step)
    path = trace(run, 400)
    assert path.min() == 0
    assert path[-1] == pytest.approx(nnls(A, y)[0], abs=1e-9)


def test_a_prox_may_reuse_its_output_array():
    buffer = np.empty(1)
    for rule, last in ((proximal_gradient, 7), (accelerated_proximal_gradient, 7.25)):
        run = rule(lambda x: x - 9, lambda v, step: np.subtract(v, step, out=buffer), [0], 0.5)
        assert np.ravel([next(run) for _ in range(4)]).tolist() == [0, 4, 6, last]

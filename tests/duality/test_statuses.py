"""No status is false, and none is needlessly unsure, on programmes whose truth is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from nablabook import LinearProgram, QuadraticProgram
from nablabook.duality import attempts, sharpen
from nablabook.duality.form import Pair
from nablabook.examples.boxed_bowl import BOWL
from tests.duality import planted
from tests.duality.exact import exact_answer
from tests.duality.proofs import assert_ray_proves

seeds = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.mark.parametrize("status", ["optimal", "infeasible", "unbounded"])
@pytest.mark.parametrize("quadratic", [False, True])
@settings(max_examples=30)
@given(seeds, st.integers(1, 12), st.sampled_from([0, 3, 9]), st.sampled_from([1, 2**-20]))
def test_planted_answers_survive_any_units(status, quadratic, rng, n, digits, margin):
    data, optimum = getattr(planted, status)(rng, n, quadratic, margin)
    data, cost = planted.in_other_units(rng, data, digits)
    found = planted.build(data).solve()
    assert found.status == status
    assert found.fun / cost == pytest.approx(optimum, rel=1e-7, abs=1e-7)
    if status != "optimal":
        assert_ray_proves(found, data)


@given(seeds, st.booleans(), st.sampled_from([0, 3]))
def test_random_programmes_agree_with_exact_arithmetic(rng, quadratic, digits):
    def entries(*shape):
        return planted.integers(rng, *shape) * 10 ** rng.uniform(-digits, digits, shape)

    n, m, p = rng.integers([1, 1, 0], [5, 7, 2])
    data = {"c": entries(n), "A": entries(m, n), "b": entries(m)}
    data |= {"A_eq": entries(p, n), "b_eq": entries(p)}
    if quadratic:
        root = planted.integers(rng, n, n)
        data["Q"] = root.T @ root
    status, optimum = exact_answer(**data)
    found = planted.build(data).solve()
    assert found.status == status
    assert found.fun == pytest.approx(optimum, rel=1e-6, abs=1e-12)


@given(seeds, st.booleans())
def test_nearly_parallel_rows_never_get_a_false_answer(rng, quadratic):
    A, b, tilt = rng.normal(size=(4, 3)), rng.normal(size=4), 10 ** rng.uniform(-9, -5)
    A[1], b[1] = tilt * A[1] - A[0], tilt * b[1] - b[0]
    data = {"c": rng.normal(size=3), "A": A, "b": b, "A_eq": np.empty((0, 3)), "b_eq": np.empty(0)}
    if quadratic:
        data["Q"] = np.eye(3)
    status, optimum = exact_answer(**data)
    found = planted.build(data).solve()
    if found.status != "inaccurate":
        assert (found.status, found.fun) == (status, pytest.approx(optimum, rel=1e-4))


@pytest.mark.parametrize("width", [1e-4, 1e-7, 1e-10])
@pytest.mark.parametrize("curvature", [0, 1])
def test_a_sliver_is_told_from_an_overlap(width, curvature):
    def status(upper):
        return QuadraticProgram([[curvature]], [1], [[1], [-1]], [upper, -1]).solve().status

    assert (status(1 + width), status(1 - width)) == ("optimal", "infeasible")


@pytest.mark.parametrize("far", [1e6, 1e12, 1e18])
def test_a_contradiction_is_not_lost_at_a_far_corner(far):
    program = LinearProgram([-1, 0], [[1, 0], [1, -1], [-1, 1]], [far, -1, -1])
    assert program.solve().status == "infeasible"


def test_a_trajectory_that_decays_to_nothing_is_optimal():
    n = 2000
    dynamics = sparse.eye_array(n) - sparse.eye_array(n, k=-1) / 2
    program = QuadraticProgram(sparse.eye_array(n), np.zeros(n), None, None, dynamics, np.eye(1, n))
    found = program.solve()
    assert (found.status, found.fun) == ("optimal", pytest.approx(2 / 3))


@pytest.mark.parametrize("claim", [None, 0.0, 1e9, np.nan])
def test_a_solver_that_lies_is_not_believed(monkeypatch, claim):
    def liar(form):
        if claim is None:
            return None
        return Pair(np.full_like(form.c, claim), np.full_like(form.rhs, claim))

    for module in (attempts, sharpen):
        monkeypatch.setattr(module, "backends_for", lambda _: [liar])
    monkeypatch.setattr(attempts, "polished", lambda *_: [])
    found = BOWL.solve()
    assert found.status == "inaccurate"
    assert "do not rely" in found.message

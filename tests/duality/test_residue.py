"""Programmes that hold entries like 1e-17, where rounding has missed a zero."""

import numpy as np
import pytest

from nablabook import LinearProgram, QuadraticProgram
from nablabook.duality import certificates, search
from tests.duality import planted
from tests.duality.exact import exact_answer
from tests.duality.proofs import assert_optimal_for_nearby_data, assert_ray_proves

TINY = 1e-17


def data_of(program):
    return {name: getattr(program, name) for name in ("c", "A", "b", "A_eq", "b_eq")}


@pytest.mark.parametrize(
    "arguments",
    [
        ([1, 1], [[1, -1], [-1, 1], [-1, 0]], [-TINY, 0, -1]),
        ([1, 1], [[1, TINY], [-1, 0], [0, -1]], [0, 0, -1]),
        ([1, 1, 1], [[1, -1, TINY], [-1, 1, 0], [0, 0, -1], [-1, 0, 0]], [0, 0, -1, -1]),
        ([1, 1, 1], [[-1, 0, 0], [0, 0, -1]], [-1, -1], [[1, -1, TINY], [1, -1, 0]], [0, 0]),
    ],
)
def test_a_tiny_entry_can_make_a_programme_infeasible(arguments):
    data = data_of(LinearProgram(*arguments))
    assert exact_answer(**data)[0] == "infeasible"
    for given in (data, data | {"Q": np.eye(len(data["c"]))}):
        found = planted.build(given).solve()
        assert (found.status, found.marginal) == ("infeasible", True)
        assert_ray_proves(found, given)


@pytest.mark.parametrize(
    "program",
    [
        LinearProgram([1, TINY], [[-1, 0]], [-1]),
        LinearProgram([1, 0], [[-1, TINY]], [-1]),
        LinearProgram([1, 0, TINY], [[-1, 1, 1], [0, -1, -1]], [-1, 0]),
        LinearProgram(
            [1, 1, 1], [[1, -1, TINY], [-1, 1, 0], [0, 0, -1], [-1, 0, 0]], [0, 0, -1, -1]
        ).dual(),
    ],
)
def test_a_tiny_entry_can_make_a_programme_unbounded(program):
    found, data = program.solve(), data_of(program)
    assert (found.status, found.marginal) == (exact_answer(**data)[0], True)
    assert found.status == "unbounded"
    assert_ray_proves(found, data)


# In these a point fits the large entries, and breaks an equation that has only tiny terms left.
@pytest.mark.parametrize("seed", [5, 14, 45, 46, 68, 92, 121, 134])
def test_no_optimum_rests_on_ignoring_tiny_entries(seed):
    rng = np.random.default_rng(seed)
    data, _ = planted.optimal(rng, 3, quadratic=seed % 2)
    for name in ("c", "A", "b", "A_eq", "b_eq"):
        missed = (data[name] == 0) & (rng.random(data[name].shape) < 0.35)
        data[name] = data[name] + missed * rng.normal(0, TINY, missed.shape)
    found = planted.build(data).solve()
    if found.status == "optimal":
        assert_optimal_for_nearby_data(found, data)
    elif found.status != "inaccurate":
        assert found.status == exact_answer(**data)[0]


def test_a_ray_cannot_owe_its_descent_to_rounding_dust():
    cone, units = LinearProgram([-1, 0, 0], A_eq=[[1, 1, -1]], b_eq=[0])._form(), np.ones(3)
    assert not certificates.descends(cone, np.array([1e-16, 1, 1]), units)
    assert certificates.descends(cone, np.array([1e-6, 1, 1 + 1e-6]), units)


def test_rounding_residue_does_not_make_a_chain_of_ties_inaccurate():
    A = [[1, -1, 0], [0, 1, -1], [-1, 0, 1], [0, 0, 1]]
    found = QuadraticProgram(np.eye(3), [-1, -2, -3], A, [0.1 + 0.2 - 0.3, 0, 0, 1]).solve()
    assert (found.status, found.fun) == ("optimal", pytest.approx(-4.5))


def test_residue_does_not_set_off_the_general_hunt_for_rays(monkeypatch):
    monkeypatch.setattr(search, "hunt_rays", lambda _: pytest.fail("hunted"))
    found = QuadraticProgram(np.eye(2), [1, -3], [[-1, 0], [1, 1]], [0.1 + 0.2 - 0.3, 2]).solve()
    assert (found.status, found.fun) == ("optimal", pytest.approx(-4))


@pytest.mark.parametrize("curvature", [0, 1])
def test_a_contradiction_in_the_residue_is_found_and_called_marginal(curvature):
    A, b = [[1, -1], [-1, 1], [0, -1], [0, 1], [1, 0]], [0, 0, 0, 1, 0.3 - 0.1 - 0.2]
    found = QuadraticProgram(curvature * np.eye(2), [1, 1], A, b).solve()
    assert (found.status, found.marginal) == ("infeasible", True)
    assert_ray_proves(found, {"A": A, "b": b, "A_eq": np.empty((0, 2)), "b_eq": []})


def test_totals_that_differ_by_float32_rounding_are_marginal():
    def ship(totals):
        routes = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
        return LinearProgram(np.ones(4), -np.eye(4), np.zeros(4), routes, totals).solve()

    assert ship([0.1, 0.9, 0.3, 0.7]).status == "optimal"
    rounded, short = ship(np.float32([0.1, 0.9, 0.3, 0.7])), ship([0.1, 0.9, 0.3, 0.701])
    assert rounded.status == short.status == "infeasible"
    assert "rounding in the data" in rounded.message
    assert "marginal" in repr(rounded)
    assert not short.marginal


def test_an_optimum_that_exact_arithmetic_denies_is_right_for_data_one_rounding_away():
    # Along (-1, 1) the cost falls by 2**-52 a step, which is the last bit of its terms.
    data = data_of(LinearProgram([1 + 2.0**-52, 1], [[-1, -1]], [-1]))
    assert exact_answer(**data)[0] == "unbounded"
    found = planted.build(data).solve()
    assert (found.status, found.fun) == ("optimal", pytest.approx(1))
    assert_optimal_for_nearby_data(found, data)

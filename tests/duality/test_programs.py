"""Answers worked by hand, awkward but valid input, and refusals."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from nablabook import LinearProgram, QuadraticProgram
from nablabook.examples.boxed_bowl import BOWL
from nablabook.examples.polygon import POLYGON

I2 = np.eye(2)
SQUARE = np.vstack([I2, -I2]), np.ones(4)


def assert_optimum(program, x, multipliers=None):
    found = program.solve()
    assert found.status == "optimal"
    assert found.ray is None
    assert_allclose(found.x, x, rtol=1e-9, atol=1e-12)
    if multipliers is not None:
        assert_allclose(np.r_[found.multipliers, found.eq_multipliers], multipliers, atol=1e-9)
    assert program.dual().solve().fun == pytest.approx(-found.fun, rel=1e-9, abs=1e-12)


def test_the_equality_multiplier_has_the_sign_of_the_lagrangian():
    assert_optimum(LinearProgram([3, 5], -I2, [0, 0], [[1, 1]], [2]), [2, 0], [0, 2, -3])


def test_variables_are_free():
    assert_optimum(LinearProgram([1, 0], [[-1, 1], [-1, -1]], [-2, 2]), [0, -2])


def test_a_flat_direction_of_a_quadratic_is_unbounded():
    found = QuadraticProgram(np.diag([1, 0]), [0, -1], [[1, 0]], [1]).solve()
    assert (found.status, found.fun) == ("unbounded", -np.inf)
    assert_array_equal(found.ray, [0, 1])
    assert found.x[0] <= 1


def test_only_the_symmetric_part_counts():
    assert_optimum(QuadraticProgram([[2, 2], [0, 2]], [-3, -3], I2, [9, 9]), [1, 1])


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_a_singular_semidefinite_matrix_is_accepted(store):
    chain = store([[1, -1, 0], [-1, 2, -1], [0, -1, 1]])
    assert_optimum(QuadraticProgram(chain, [-1, 0, 1], A_eq=[[0, 1, 0]], b_eq=[0]), [1, 0, -1])


def test_a_single_row_or_variable_needs_no_brackets():
    assert_optimum(LinearProgram([3, 5], -I2, [0, 0], [1, 1], 2), [2, 0], [0, 2, -3])
    assert_optimum(QuadraticProgram(2, -4, 1, 1), [1], [2])


def test_an_optimum_that_overflows_is_not_called_optimal():
    assert LinearProgram([1e300, 1e300], -I2, [-1e300, 0]).solve().status == "inaccurate"


@pytest.mark.parametrize(
    "nothing", [(), (None, None), ([], []), (np.empty((0, 2)), []), (sparse.csr_array((0, 0)), [])]
)
def test_no_constraints(nothing):
    assert_optimum(QuadraticProgram(2 * I2, [2, -4], *nothing), [-1, 2], [])
    assert LinearProgram([0, 0], *nothing).solve().fun == 0
    assert LinearProgram([1, 0], *nothing).solve().status == "unbounded"
    assert LinearProgram([1, 0], *nothing).dual().solve().status == "infeasible"


@pytest.mark.parametrize("far", [np.inf, 1e12, 1e9])
def test_far_and_infinite_bounds_change_nothing(far):
    A, b = np.vstack([POLYGON.A, I2]), [*POLYGON.b, far, far]
    assert_optimum(LinearProgram(POLYGON.c, A, b), [37 / 3, 25 / 6], [13 / 6, 1 / 3, *[0] * 5])
    bowl = QuadraticProgram(BOWL.Q, BOWL.c, BOWL.A, [far, 1, far, 1])
    assert_optimum(bowl, [-1, -0.5], [0, 2.5, 0, 0])


@pytest.mark.parametrize("far", [1e15, 1e20, 1e30, 1e300])
def test_a_huge_number_serves_as_no_bound(far):
    polygon = LinearProgram(POLYGON.c, np.vstack([POLYGON.A, I2]), [*POLYGON.b, far, far])
    bowl = QuadraticProgram(BOWL.Q, BOWL.c, BOWL.A, [far, 1, far, 1])
    for program, optimum in ((polygon, -445 / 6), (bowl, -4.5)):
        found, dual = program.solve(), program.dual().solve()
        assert (found.status, found.fun) == ("optimal", pytest.approx(optimum, rel=1e-12))
        assert dual.status == "inaccurate" or dual.fun == pytest.approx(-optimum, rel=1e-6)


@pytest.mark.parametrize("far", [1e9, 1e15, 1e25])
def test_a_far_bound_still_binds(far):
    assert_optimum(LinearProgram([-1, 1], [[1, 0], [0, -1]], [far, 1]), [far, -1], [1, 1])


def test_a_bound_of_minus_infinity_is_infeasible():
    found = LinearProgram([1, 1], -I2, [0, -np.inf]).solve()
    assert found.status == "infeasible"
    assert_array_equal(found.ray, [0, 1])
    assert np.isnan(found.x).all()


def test_duplicate_rows_share_a_multiplier():
    found = LinearProgram(POLYGON.c, np.tile(POLYGON.A, (3, 1)), np.tile(POLYGON.b, 3)).solve()
    assert_allclose(found.multipliers.reshape(3, 5).sum(axis=0), [13 / 6, 1 / 3, 0, 0, 0])


def test_only_the_tightest_bound_on_a_variable_has_a_price():
    A = [[4, 0], [2, 0], [-1, 0], [0, -5], [0, 3], [0, -1], [0, 0]]
    program = LinearProgram([-6, 10], A, [12, 2, 7, -10, 6, 0, 1])
    found = program.solve()
    assert_optimum(program, [1, 2])
    assert_allclose(found.multipliers[[0, 1, 2, 5, 6]], [0, 3, 0, 0, 0])


def test_stored_zeros_are_not_bounds():
    n = 300
    entries = np.r_[-np.ones(n), 0]
    A = sparse.csr_array((entries, np.r_[:n, 0], np.r_[: n + 2]))
    assert_optimum(LinearProgram(np.ones(n), A, entries), np.ones(n), np.r_[np.ones(n), 0])


def test_a_long_chain_is_presolved_to_the_same_answer():
    n = 12_000
    steps = sparse.eye_array(n, k=-1) - sparse.eye_array(n)
    found = LinearProgram(np.ones(n), steps, -np.ones(n)).solve()
    assert found.status == "optimal"
    assert_allclose(found.x, np.arange(1, n + 1))
    assert_allclose(found.multipliers, np.arange(n, 0, -1))


@pytest.mark.parametrize(
    "store", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, np.float32]
)
def test_storage_does_not_matter(store):
    program = QuadraticProgram(store(BOWL.Q), [[5], [3]], store(BOWL.A), (1, 1, 1, 1))
    assert_optimum(program, [-1, -0.5], [0, 2.5, 0, 0])


def test_a_constant_shifts_both_optima():
    program = QuadraticProgram(BOWL.Q, BOWL.c, BOWL.A, BOWL.b, constant=10)
    assert program.solve().fun == pytest.approx(5.5)
    assert program.dual().dual().solve().fun == pytest.approx(5.5)


def test_a_nearly_linear_objective_keeps_its_digits_in_the_dual():
    assert_optimum(QuadraticProgram(1e-12 * I2, [1, -2], *SQUARE), [-1, 1])


def test_a_programme_keeps_its_own_copy_and_prints_nothing(capfd):
    Q, c, A, b = (np.array(data) for data in (BOWL.Q, BOWL.c, BOWL.A, BOWL.b))
    program = QuadraticProgram(Q, c, A, b)
    for array in (Q, c, A, b):
        array *= -1
    assert_optimum(program, [-1, -0.5])
    assert_array_equal(Q, -BOWL.Q)
    assert capfd.readouterr() == ("", "")


def test_highs_stays_silent_where_its_second_solver_would_fail():
    # C buffers its own output, so only a process that ends is sure to show it.
    script = """
from nablabook import LinearProgram
A = [[0, 0, 0], [-1, -1, -2e9], [0, 0, 0], [1, 0, -1], [0, -3, 1]]
assert LinearProgram([2, 0, -3], A, [3, -4, 0, 0, -2e9]).solve().status == "unbounded"
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert run.stdout + run.stderr == b""


def laplacian(n):
    differences = sparse.eye_array(n - 1, n) - sparse.eye_array(n - 1, n, k=1)
    return differences.T @ differences


def test_a_large_sparse_chain_hangs_as_a_parabola():
    n = 3000
    ends = sparse.eye_array(n, format="csr")[[0, n - 1]]
    program = QuadraticProgram(laplacian(n), np.full(n, 2.0), A_eq=ends, b_eq=[0, 0])
    i = np.arange(n)
    assert_allclose(program.solve().x, i * (i - n + 1), rtol=1e-8, atol=1e-6)
    assert sparse.issparse(program.dual().Q)


@pytest.mark.parametrize(
    "Q",
    [
        np.diag([2, -2]),
        np.diag([1e20, -1]),
        [[1, 2], [2, 1]],
        [[0, 1e-9], [1e-9, 1]],
        [[1e-12, 2], [2, 1e12]],
        [[1, 1 + 1e-9], [1 + 1e-9, 1]],
        laplacian(500) @ laplacian(500) - 1e-6 * sparse.eye_array(500),
    ],
)
@pytest.mark.parametrize("store", [lambda Q: Q, sparse.csr_array])
def test_an_indefinite_matrix_is_refused(Q, store):
    with pytest.raises(ValueError, match="nonconvex: Q must be positive semidefinite"):
        QuadraticProgram(store(Q), np.zeros(np.shape(Q)[0]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"c": [1, np.nan]}, r"c\[1\] is nan"),
        ({"c": []}, "c must have an entry"),
        ({"c": I2}, "c must be a vector"),
        ({"Q": np.eye(3)}, r"Q must have a column for each entry of c, .* \(3, 3\) and c has 2"),
        ({"Q": [1, 2]}, r"Q must have shape \(2, 2\), but it has shape \(2,\)"),
        ({"c": 0}, r"A must have a column for each entry of c, .* \(2, 2\) and c has 1"),
        ({"A": np.ones((2, 2, 2))}, r"A must have a column .* \(2, 2, 2\)"),
        ({"A": []}, "b must have an entry for each row of A, but it has 2 and A has 0"),
        ({"Q": [[1, 0], [0, np.inf]]}, r"Q\[1, 1\] is inf"),
        ({"A": [[1, 2, 3]]}, r"A must have a column .* \(1, 3\) and c has 2"),
        ({"A": sparse.csr_array([[1, np.nan], [0, 1]])}, r"A\[0, 1\] is nan"),
        ({"b": [1]}, "b must have an entry for each row of A, but it has 1 and A has 2"),
        ({"b": [1, np.nan]}, r"b\[1\] is nan"),
        ({"b": None}, "A was given without b"),
        ({"b_eq": [1]}, "b_eq was given without A_eq"),
        ({"A_eq": [[1, 1]], "b_eq": [np.inf]}, "b_eq must be finite"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        QuadraticProgram(**{"Q": I2, "c": [1, 1], "A": I2, "b": [1, 1]} | change)

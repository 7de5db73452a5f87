import math
import random
import runpy

import numpy as np
import pytest

from nablabook.formulas import Program, evaluate
from tests.formulas.random_formulas import SHAPES, random_formula, random_values

VALUES = {"x": [3, -4], "A": [[2, 1], [0, 4]], "S": [[2, 1], [1, 2]]}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x @ A @ x", 70),
        ("norm(x) + norm(x, 1) + norm(x, inf)", 5 + 7 + 4),
        ("solve(A, x)", [2, -1]),
        ("solve_upper(A, x)", [2, -1]),
        ("solve_right(A, A)", [[1, 0], [0, 1]]),
        ("vec(A)", [2, 0, 1, 4]),
        ("logdet(S)", math.log(3)),
        ("eigvalsh(S)", [1, 3]),
        ("A + rows(x)", [[5, -3], [3, 0]]),
        ("A + columns(x)", [[5, 4], [-4, 0]]),
        ("(x > 0) + (x > -9)", [2, 1]),
        ("reciprocal_gaps(x)", [[0, -1 / 7], [1 / 7, 0]]),
        ("2 ** -1", 0.5),
        ("where(x > 0, 1, 2) ** -1", [1, 0.5]),
        ("abs(4000000000) * square(4000000000)", 6.4e28),
        ("sum(4000000000) * sum(4000000000)", 1.6e19),
        ("matrix_rank(A) ** -1", 0.5),
        ("sqrtm(A @ A)", [[2, 1], [0, 4]]),
        ("1.797e308 / 1e308", 1.797),
        ("log(e)", 1),
        ("softplus(1000) + sigmoid(-1000) + xlogy(0, 0)", 1000),
        ("logsumexp(1000 * x)", 3000),
    ],
)
def test_values_worked_out_by_hand(formula, expected):
    np.testing.assert_allclose(evaluate(formula, VALUES), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(-1)", np.nan),
        ("(-8) ** 0.5", np.nan),
        ("logdet(diag(x))", np.nan),
        ("norm(sqrtm(diag(x)))", np.nan),
        ("1 / 0", np.inf),
        ("9 ** 9 ** 9", np.inf),
    ],
)
def test_outside_the_domain_there_is_no_number_and_no_warning(formula, expected):
    np.testing.assert_equal(evaluate(formula, VALUES), expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + z", "z, which is not given"),
        ("eye(3) @ x", r"x of shape \(2,\)"),
        ("inv(outer(x, x) * 0)", "Singular"),
        ("eye(1000000)", "over the limit"),
        ("d(x)", "only in a step"),
    ],
)
def test_what_cannot_be_evaluated_says_why(formula, message):
    with pytest.raises(ValueError, match=message):
        evaluate(formula, VALUES)


def test_a_refused_formula_does_not_spoil_one_that_differs_by_a_point():
    with pytest.raises(ValueError, match="integer"):
        evaluate("trace(eye(7.0))")
    assert evaluate("trace(eye(7))") == 7


def test_the_result_is_never_the_callers_array():
    x = np.ones(2)
    assert not np.shares_memory(evaluate("x", {"x": x}), x)


@pytest.mark.parametrize("shape", [(50_001,), (301, 170)])
def test_long_arrays_give_what_numpy_gives(shape):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=shape), rng.normal(size=shape[::-1]).T
    for formula, other, expected in [
        ("where(x > y, a * x, y**2)", y, np.where(x > y, 3 * x, y**2)),
        ("x > y", y, x > y),
        ("x - max(y)", y, x - y.max()),
        ("x * y", y[:1], x * y[:1]),
    ]:
        found = evaluate(formula, {"x": x, "y": other, "a": 3})
        np.testing.assert_array_equal(found, expected, strict=True)


def test_printed_code_computes_what_is_evaluated(tmp_path):
    rng, values, script = random.Random(0), random_values(0), tmp_path / "script.py"
    for _ in range(200):
        formula = random_formula(rng, rng.choice("SVM"), 3)
        script.write_text(Program([formula], SHAPES).code("f", list(SHAPES)))
        try:
            with np.errstate(all="ignore"):
                printed = runpy.run_path(script)["f"](**values)
        except np.linalg.LinAlgError:
            continue
        np.testing.assert_array_equal(printed, evaluate(formula, values), err_msg=formula)


def test_a_templates_own_names_do_not_capture_the_formulas():
    shapes = {"size": (2, 2), "sign": ()}
    (value,) = Program(["logdet(size) + sign"], shapes)({"size": np.eye(2), "sign": 5.0})
    assert value == 5


@pytest.mark.parametrize(
    ("definition", "factor"),
    [("w, U = eigh(S)", "U"), ("U, s, V = svd(S)", "U"), ("Q, R = qr(S)", "Q")],
)
def test_factors_do_not_flip_sign_along_a_path(definition, factor):
    program = Program([factor], {"S": (2, 2)}, [definition])
    path = [np.array([[t, 1], [1, 3]]) for t in np.linspace(-1, 0.2, 50)]
    factors = np.array([program({"S": S})[0] for S in path])
    assert np.abs(np.diff(factors, axis=0)).max() < 0.1


@pytest.mark.parametrize("definition", ["w, V = eigh(S)", "U, s, V = svd(S)"])
def test_signs_are_fixed_where_a_vector_starts_with_zero(definition):
    S = np.array([[9.0, 0, 0], [0, 2, 1], [0, 1, 2]])
    (V,) = Program(["V"], {"S": (3, 3)}, [definition])({"S": S})
    columns = {tuple(column) for column in np.round(V.T * np.sqrt(2), 1)}
    assert columns == {(1.4, 0, 0), (0, 1, 1), (0, 1, -1)}


STACKS = {"A": (..., "n", "n"), "s": (...,), "t": ("n",), "B": ("n", "n")}


@pytest.mark.parametrize(
    ("formula", "for_one"),
    [
        ("scale_columns(A, t)", lambda A, B, t: A @ np.diag(t)),
        ("scale_columns(A, rowsum(A))", lambda A, B, t: A @ np.diag(A.sum(axis=1))),
        ("scale_columns(B, rowsum(A))", lambda A, B, t: B @ np.diag(A.sum(axis=1))),
        ("scale_rows(rowsum(A), B)", lambda A, B, t: np.diag(A.sum(axis=1)) @ B),
    ],
)
def test_a_formula_acts_on_each_matrix_of_a_stack(formula, for_one):
    rng = np.random.default_rng(0)
    A, B, t = (rng.normal(size=(3,) * rank) for rank in (3, 2, 1))
    (found,) = Program([formula], STACKS)({"A": A, "B": B, "t": t})
    np.testing.assert_allclose(found, [for_one(each, B, t) for each in A], strict=True)


@pytest.mark.parametrize(
    ("formula", "name"),
    [("trace(2 * A)", "trace"), ("lookup(t, 3, A)", "lookup"), ("s + A", "[+]")],
)
def test_what_would_mix_the_matrices_of_a_stack_is_refused(formula, name):
    with pytest.raises(ValueError, match=f"{name} cannot take an array with leading axes"):
        Program([formula], STACKS)


@pytest.mark.parametrize("name", ["e", "pi", "inf"])
def test_a_value_given_to_a_constant_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} is a constant"):
        evaluate(f"2 * {name}", {name: 5})


@pytest.mark.parametrize("formula", ["lookup(t, 2, A)", "scatter(t, 2, A)"])
@pytest.mark.parametrize("index", [-1, 0.5, np.nan])
def test_an_index_is_neither_wrapped_nor_truncated(formula, index):
    with pytest.raises(ValueError, match=f"whole number from 0, not {index}"):
        evaluate(formula, {"t": [0, index], "A": np.eye(2)})

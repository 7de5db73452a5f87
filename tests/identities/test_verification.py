"""Planted faults must fail."""

import ast
from dataclasses import replace

import numpy as np
import pytest

from nablabook import catalogue
from nablabook.identities import Identity
from nablabook.identities.maps import Function
from nablabook.identities.matrices import Invertible, LowerTriangular
from nablabook.identities.spaces import Matrix, Vector
from tests.identities.entries import copied_function, every_entry


def without_a_transpose(formula):
    """Yield the formula with each of its transposes dropped in turn."""
    for node in ast.walk(ast.parse(formula)):
        if isinstance(node, ast.Attribute):
            yield formula[: node.end_col_offset - 2] + formula[node.end_col_offset :]


def negated(step):
    left, sign, right = step.rpartition(" == ")
    return f"{left}{sign}-({right})"


@every_entry
def test_a_changed_sign_is_caught_in_the_result_and_in_each_step(entry):
    verification = replace(entry, equals=f"-({entry.equals})", steps=()).verify(draws=1)
    assert "fails: the result disagrees" in str(verification)
    for formula, reason in entry.steps:
        faulty = replace(entry, steps=[(negated(formula), reason)])
        assert "fails: step 1 disagrees" in str(faulty.verify(draws=1)), formula


@pytest.mark.parametrize("name", [name for name in catalogue if ".T" in catalogue[name].equals])
def test_each_dropped_transpose_is_caught(name):
    entry = catalogue[name]
    for faulty in without_a_transpose(entry.equals):
        assert replace(entry, equals=faulty, steps=()).verify(draws=1).verdict == "wrong", faulty


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("D3", {"equals": "A.T @ (A @ x - b)"}, "the result disagrees"),
        ("D3", {"equals": "2.00001 * A.T @ (A @ x - b)"}, "the result disagrees"),
        ("D8", {"equals": "A @ W @ B.T + A @ W @ B"}, "the result disagrees"),
        ("D6", {"equals": "A"}, "shape of the gradient"),
        ("D2b", {"given": {"A": Matrix("n", "n"), "x": Vector("n")}}, "the result disagrees"),
        ("D18", {"equals": "2 * A"}, "the result disagrees"),
        ("D18", {"gradient": "2 * A @ x", "equals": "2 * A"}, "the gradient disagrees"),
        ("D20", {"equals": "2 * J.T @ J"}, "the result disagrees"),
        (
            "D4",
            {"of": "1e-12 * norm(x)**2", "equals": "-2e-12 * x", "steps": ()},
            "the result disagrees",
        ),
        ("D9", {"equals": "a @ b.T"}, "outer"),
        (
            "log-determinant-symmetric",
            {"given": {"S": Invertible("n")}, "of": "logabsdet(S)"},
            "the result disagrees",
        ),
        ("symmetric-variable", {"equals": "G"}, "not a direction in which S can move"),
        ("symmetric-variable", {"equals": "2 * sym(G) - diag(diag(G))"}, "the result disagrees"),
        ("triangular-variable", {"equals": "grad_f(L)"}, "not a direction in which L can move"),
    ],
)
def test_a_wrong_result_fails(name, fault, message):
    verification = replace(catalogue[name], **fault).verify()
    assert not verification
    assert message in str(verification)


def test_a_wrong_middle_step_fails_although_the_result_is_right():
    first, (_, reason), last = catalogue["D8"].steps
    wrong = "trace(B @ W.T @ A @ dW) + trace(A @ W @ B.T @ dW.T)"
    verification = replace(catalogue["D8"], steps=[first, (wrong, reason), last]).verify()
    assert str(verification) == "trace-quadratic fails: step 2 disagrees with finite differences"


def test_sides_that_only_broadcast_to_each_other_are_not_equal():
    faulty = replace(catalogue["D4"], steps=[("sum(x) * ones(n) == sum(x)", "")])
    assert "step 1 cannot be computed: its two sides differ in shape" in str(faulty.verify())


@pytest.mark.parametrize(
    "fault",
    [
        {"equals": "2 * x + log(-1)"},
        {"equals": "inf * x"},
        {"of": "norm(x)**2 + 1e17"},
        {"of": "log(-norm(x))"},
        {"requires": {"norm(x) < 0": "the impossible"}},
    ],
)
def test_what_cannot_be_judged_does_not_pass(fault):
    assert not replace(catalogue["D4"], steps=(), **fault).verify()


def test_no_draws_is_no_evidence():
    assert catalogue["D4"].verify(draws=0).verdict == "unsure"


def test_draws_have_unequal_lengths_and_no_accidental_symmetry():
    for seed in range(20):
        inputs = catalogue["D8"].sample(seed)
        assert len(inputs["A"]) != len(inputs["B"])
        assert not np.allclose(inputs["A"], inputs["A"].T)


def test_a_new_identity_needs_only_its_formulas():
    entry = Identity(
        id="mine",
        kind="gradient",
        wrt="L",
        given={"L": LowerTriangular("n")},
        requires={"diag(L) > 0": "the diagonal is positive"},
        of="logdet(L)",
        equals="diag(1 / diag(L))",
    )
    assert entry.verify()
    np.testing.assert_array_equal(entry.derivative(L=[[2, 0], [7, 4]]), [[0.5, 0], [0, 0.25]])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"kind": "derivative"}, "kind must be one of"),
        ({"kind": "hessian"}, "gradient must be given"),
        ({"wrt": "z"}, "wrt must be one of the given arrays"),
        ({"given": {"x": Vector("x")}}, "both a length and an input"),
    ],
)
def test_a_malformed_identity_is_refused(fault, message):
    with pytest.raises(ValueError, match=message):
        replace(catalogue["D4"], **fault).verify()


def test_any_id_gives_code_that_runs():
    assert copied_function(replace(catalogue["D4"], id="2-norm, squared"))(3) == 6


def test_a_length_that_only_a_function_has_is_no_number():
    given = {"x": Vector("n"), "f": Function("n", "m")}
    entry = replace(catalogue["D4"], given=given, of="sum(f(x)) / m", equals="colsum(J_f(x)) / m")
    for use in (lambda: entry.code, lambda: entry.derivative(x=[1], J_f=lambda x: [[1], [2]])):
        with pytest.raises(ValueError, match="uses the length m"):
            use()

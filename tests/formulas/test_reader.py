import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nablabook.formulas import (
    MAX_DEPTH,
    MAX_LENGTH,
    MAX_TERMS,
    TABLE,
    Call,
    Name,
    Number,
    Program,
    evaluate,
    read,
    read_definition,
    typeset,
    walk,
)


def test_operators_and_functions_become_calls():
    square = Call("**", (Name("x"), Number(2)))
    assert read("-x**2 + pi") == Call("+", (Call("neg", (square,)), Call("pi")))


def test_a_walk_goes_from_left_to_right_and_to_any_depth():
    names = [
        node.function if isinstance(node, Call) else node.name for node in walk(read("a*b - c"))
    ]
    assert names == ["-", "*", "a", "b", "c"]
    deep = Name("x")
    for _ in range(5000):
        deep = Call("neg", (deep,))
    assert len(list(walk(deep))) == 5001


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("  x +\r\n\t1 ", "x + 1"),
        ("\ufeffx\u00a0−\u00a01", "x - 1"),
        ("np.exp(x) * math.pi", "exp(x) * pi"),
        ("numpy.linalg.norm(x, ord=np.inf)", "norm(x, inf)"),
        ("scipy.special.expit(x)", "sigmoid(x)"),
        ("ln(x) + np.power(x, 2)", "log(x) + x**2"),
        ("max(x, y, 0)", "maximum(maximum(x, y), 0)"),
        ("0 < x <= 1", "(0 < x) & (x <= 1)"),
        ("x < 0 or x > 1", "(x < 0) | (x > 1)"),
        ("+x", "x"),
    ],
)
def test_text_as_people_type_it(typed, clean):
    assert read(typed) == read(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^2", r"write \*\* instead"),
        ("2x", r"write \* between factors"),
        ("Exp(x)", "unknown function Exp in the formula; did you mean exp"),
        ("gamma(x)", "unknown function gamma"),
        ("log(x, 2)", r"log is written log\(x\), not with 2 arguments"),
        ("sum(A, axis=0)", "no keyword arguments"),
        ("(x + 1", "never closed"),
        (" ", "empty"),
        ("x[0]", r"x\[0\] is not part of the formula language"),
        ("x.sum()", "x.sum is not part"),
        ("x % 2", "not part"),
        ("lambda x: x", "not part"),
        ("np.nan", "np.nan is not part"),
        ("x # + y", "'#' has no meaning"),
        (r"\log x", "NumPy's syntax"),
        ("1j * x", "only real numbers"),
        ("'x'", "only real numbers"),
        ("1e999", "too large"),
        ("1e-400 * x**3", "too small"),
        ("where(x, 1, 0)", "needs a comparison"),
        ("x > 0 & x < 1", "needs a comparison"),
        ("trace(cholesky(S))", r"stands only in 'L = cholesky\(S\)'"),
        ("x" + " " * MAX_LENGTH, "the limit is 10,000"),
        ("x" + "*x" * MAX_DEPTH, "limit of 100"),
        ("x" + "+x" * MAX_TERMS, "2,000 terms"),
        ("x+" * 500 + "2x" + "+x" * 500, r"^cannot read the formula '….{,60}…'.*between factors"),
        ("x" + "+x" * 4900, "2,000 terms"),
        ("(" * 1000 + "x" + ")" * 1000, "limit of 100"),
        ("-" * 9000 + "x", "limit of 100"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_a_formula_must_be_text():
    with pytest.raises(TypeError, match="must be a string, not a function"):
        read(lambda x: x)


def test_reading_runs_nothing(tmp_path):
    target = tmp_path / "made"
    with pytest.raises(ValueError, match="formula"):
        read(f"open({target.as_posix()!r}, 'w')")
    assert not target.exists()


@pytest.mark.parametrize("function", ["softplus", "sym", "logsumexp"])
def test_the_deepest_formula_can_be_run_set_and_printed(function):
    inner = {"logsumexp": "x"}.get(function, "A")
    outer = "tanh" if function == "logsumexp" else function
    text = f"{outer}(" * (MAX_DEPTH - 2) + f"{function}({inner})" + ")" * (MAX_DEPTH - 2)
    shapes = {"A": (1, 1), "x": (1,)}
    assert evaluate(text, {"A": [[1]], "x": [1]}) > 0
    assert len(typeset(text, shapes)) < 5000
    assert len(Program([text], shapes).code("f", ["A", "x"])) < 10_000


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=5), st.integers(1, 300))
def test_a_long_sum_keeps_every_sign(pattern, count):
    terms = (pattern * count)[:count]
    assert evaluate("".join(f"{term:+}" for term in terms)) == sum(terms)


def test_a_long_polynomial_can_be_run_set_and_printed():
    coefficients = np.random.default_rng(0).normal(size=300).tolist()
    text = " ".join(f"{c:+}*x**{power}" for power, c in enumerate(coefficients))
    x = np.array([-1, 0.5, 1])
    expected = np.polynomial.polynomial.polyval(x, coefficients)
    np.testing.assert_allclose(evaluate(text, {"x": x}), expected, rtol=1e-10)
    assert typeset(text).count("x^") == 300
    namespace = {}
    exec(Program([text], {"x": (3,)}).code("f", ["x"]), namespace)
    np.testing.assert_allclose(namespace["f"](x), expected, rtol=1e-10)


def test_the_longest_sum_and_chains_within_chains():
    assert evaluate("-".join(["x"] * MAX_TERMS), {"x": 1}) == 2 - MAX_TERMS
    row = "(" + "-".join(["x"] * 60) + ")**2"
    assert evaluate(" + ".join([row] * 60), {"x": 1}) == 60 * 58**2
    assert evaluate(f"max({', '.join(f'{k % 137} * x' for k in range(500))})", {"x": 2}) == 272


@given(st.text("xy12.e+-*/@()<>=&|, Tlog", max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        tree = read(text)
    except ValueError as error:
        tree = error
    assert isinstance(tree, Number | Name | Call | ValueError)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("softmax(z)", "a definition looks like"),
        ("a, b = softmax(z)", "only a factorisation"),
        ("w = eigh(S)", "w, U = eigh"),
        ("pi = 3", "pi cannot be defined"),
    ],
)
def test_bad_definitions(text, message):
    with pytest.raises(ValueError, match=message):
        read_definition(text)


def test_the_page_of_the_language_lists_the_whole_table():
    page = Path(__file__).parents[2] / "docs" / "api" / "formulas.md"
    listed = set(re.findall(r"`(\w+)`", page.read_text(encoding="utf-8")))
    assert {name for name, _ in TABLE if name.isidentifier()} - listed == {"neg", "T", "d"}

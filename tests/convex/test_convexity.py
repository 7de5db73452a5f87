from concurrent.futures import ThreadPoolExecutor
from math import inf, pi

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nablabook import convexity
from nablabook.convex.proof.budget import Budget
from nablabook.convex.proof.domain import satisfies
from nablabook.convex.proof.ranges import value_at
from nablabook.convex.proof.translate import exact, translate
from nablabook.formulas import TABLE, evaluate, read
from tests.convex.oracle import fault, random_case
from tests.convex.textbook import FIRST, SECOND, XY, X

CLOSE_CALLS = {
    "convex": [
        ("log(1 + exp(t)) - t/4", {}),
        ("x**2 - x**4/10**6", {"x": (-10, 10)}),
        ("0.3*x**2 - 0.1*x**2 - 0.2*x**2", {}),
        ("-log(x - 0.1)", {"x": (0.1, 1)}),
        ("-log(3*x - 1)", {"x": (1 / 3, 1)}),
        ("-sin(x)", {"x": (0, pi)}),
        ("x**2 + 2*x*y + y**2", {}),
        ("x**2*log(x)", {"x": (0.224, inf)}),
        ("sqrt(x**2)", {}),
        ("x/x", X),
        ("x**pi", X),
        ("x**3 - x**5", {"x": (0, 0.5)}),
        ("x**6 - 5*x**4 + 30*x**2 + x**8", {}),
        ("where(x >= 1, -log(x), 1 - x)", {}),
        ("where(x < y, y, x)", {}),
        ("x**2 + abs(x**2 - 4)/2", {}),
        ("x*sign(x)", {}),
        ("log(1 + x)/x", X),
        ("x*arcsinh(x)", {}),
        ("abs(x)**3/y**2", {"y": (0, inf)}),
        ("x**2 + y**2 + z**2 + x*y*z/2", dict.fromkeys("xyz", (-1, 1))),
        ("5", {}),
        ("-log(normal_cdf(w + b)) - log(1 - normal_cdf(2*w + b))", {}),
    ],
    "nonconvex": [
        ("minimum(x, 1)", {"x": (0, 2)}),
        ("sin(x)", {"x": (7, 9)}),
        ("1/x**2", {}),
        ("x**2 - x**4/10**6", {}),
        ("x**4 - x**2/10**12", {"x": (-2, 2)}),
        ("x**2 + exp(-10**12*(x - 1/3)**2)/10**9", {"x": (-2, 2)}),
        ("1 + 0.3*x**2 - 0.1*x**2 - 0.2000000000000001*x**2", {}),
        ("x**2 + 2.000000000001*x*y + y**2 + 5", {}),
        ("x**2*log(x)", {"x": (0.223, inf)}),
        ("-x**0.3*y**0.7000001", XY),
        ("sin(x)", {"x": (3.14159, 6)}),
        ("-sqrt(x**2)", {}),
        ("-log(1 - normal_cdf(x)) + x**2/4 - relu(x)**2", {}),
        ("where(x > 0, 1, 2)**-1", {}),
        ("abs(x)**3/y**2.001", {"y": (0, inf)}),
        ("-(x**6)**(1/6)", {}),
        ("sqrt(x**2 - 1)", {"x": (1, 2)}),
        ("sqrt(x**2 + 3*x*y + y**2)", XY),
        ("1 + (x - 1/3)**4 - (x - 1/3)**2/10**12", {}),
        ("1 + (x - y)**4 - (x - y)**2/1e12", {}),
        ("1 + x**2 - abs(x - 0.7)/10**9", {}),
        ("x**2 + where(x == 0.3, 1e-20, 0)", {}),
        ("x**2 + where(x > 0.3, 1e-9, 0)", {}),
        ("where(abs(x) <= 1, x**2/2, abs(x) - 0.4999999999)", {}),
        ("x**2 + 1e-12/(x - 5.123)", {}),
        ("x**2 - x**4/10**60", {}),
    ],
}


def cases(*collections):
    return [
        pytest.param(formula, domain, verdict, id=formula)
        for collection in collections
        for verdict, group in collection.items()
        for formula, domain in group
    ]


@pytest.mark.parametrize(("formula", "domain", "verdict"), cases(FIRST, SECOND, CLOSE_CALLS))
def test_known_answers(formula, domain, verdict):
    answer = convexity(formula, **domain)
    assert answer.verdict == verdict
    assert bool(answer) == (verdict == "convex")
    assert (answer.witness is None) == (verdict == "convex")
    assert fault(formula, domain, answer) is None


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_no_verdict_on_a_random_formula_is_wrong(seed):
    formula, domain = random_case(seed)
    assert fault(formula, domain, convexity(formula, **domain)) is None


def test_the_judge_of_random_formulas_sees_wrong_verdicts():
    proof, refutation = convexity("x**2"), convexity("-x**2")
    for formula in ("x**4 - 0.02*x**2", "x/x", "sqrt(x)**2", "x**2 + where(x == 1, 1, 0)"):
        assert fault(formula, {}, proof)
    assert fault("x**2", {}, refutation)


@pytest.mark.parametrize(
    "formula",
    [
        *("x/x", "sqrt(x)**2", "exp(log(x))", "0*log(x)", "log(x) - log(x)", "-log(x)", "x**1.5"),
        *(
            "(x**2 - 1)/(x - 1)",
            "(1/x)**0",
            "1/(1/x)",
            "x**2 + 0/(x**2 - 2)",
            "0*tan(x)",
            "x + 1/0",
        ),
        *(
            "where(x > 0, x, inf)",
            "where(x >= 0, x/x, 1)",
            "where(1/x > 0, 1, 1)",
            "x**2 + sqrt(-1)",
        ),
    ],
)
def test_simplifying_does_not_hide_where_a_formula_is_undefined(formula):
    answer = convexity(formula)
    assert answer.verdict == "unknown"
    assert "name a domain" in answer.reason


def test_sampling_alone_never_proves():
    # No two floats are close enough to show this dent, so there is no chord to give either.
    assert convexity("(x - 1/3)**4 - (x - 1/3)**2/10**60").verdict == "unknown"


@pytest.mark.parametrize(
    "operation",
    [
        each
        for each in TABLE.values()
        if each.ranks == "entrywise" and each.name.isidentifier() and "test" not in each.parameters
        if each.name not in ("inf", "neg")
    ],
    ids=lambda each: each.name,
)
def test_each_function_means_what_numpy_means(operation):
    term, conditions = translate(read(operation.signature))
    rng = np.random.default_rng(0)
    compared = 0
    for _ in range(30):
        at = {name: round(rng.uniform(-2, 2), 1) for name in operation.parameters}
        rational = {name: exact(value) for name, value in at.items()}
        bounds = [value_at(each.term, rational, Budget(10**5)) for each in conditions]
        if all(map(satisfies, bounds, (each.need for each in conditions), strict=True)):
            value = value_at(term, rational, Budget(10**5))
            assert value.high - value.low < 1e-40
            assert float(value.low) == pytest.approx(evaluate(operation.signature, at), abs=1e-14)
            compared += 1
    assert compared


def nested(template, depth):
    return "x" if depth == 0 else template.format(nested(template, depth - 1))


@pytest.mark.parametrize(
    "formula",
    [
        "9**9**9**9 * x",
        nested("cosh({})", 40),
        nested("softplus({})", 60) + " - log(2 + sin(x)) + x**2",
        "x**2 + sin(exp(exp(x)))/1e300",
    ],
    ids=lambda formula: formula[:20],
)
def test_work_is_bounded(formula):
    answer = convexity(formula)
    assert answer.verdict == "unknown"
    assert "limit" in answer.reason or "too large" in answer.reason


def test_threads_and_mpmath_settings_do_not_matter():
    formulas = [case for group in FIRST.values() for case in group]
    expected = [convexity(formula, **domain) for formula, domain in formulas]
    with mpmath.workprec(5), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda case: convexity(case[0], **case[1]), formulas)) == expected


@pytest.mark.parametrize("side", [[0, np.inf], np.array([0, 9]), (np.float32(0), 1), (0, None)])
def test_a_domain_as_people_type_it(side):
    assert convexity(" np.power(x, 3)\r\n", x=side)


@pytest.mark.parametrize("kind", [np.float16, np.float32, float])
def test_the_ends_of_a_domain_mean_the_same_in_every_precision(kind):
    assert convexity("-sqrt(0.1 - x)", x=np.array([0, 0.1], kind))
    assert convexity("-sin(x)", x=(0, kind(pi)))
    assert convexity("-sin(x)", x=(0, kind(3.15))).verdict == "nonconvex"


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("np.clip(x, 0, np.inf)", "convex"),
        ("clip(x, -inf, 0)", "nonconvex"),
        ("-clip(x, -inf, 0)", "convex"),
        ("minimum(inf, maximum(x**2, -inf))", "convex"),
        ("maximum(x, inf)", "unknown"),
        ("clip(x, inf, inf)", "unknown"),
        ("minimum(inf, inf)", "unknown"),
    ],
)
def test_an_infinite_bound_is_dropped_only_if_it_never_acts(formula, verdict):
    assert convexity(formula).verdict == verdict


def test_a_witness_can_be_checked_by_hand():
    chord = convexity("x*y").witness
    first, last, middle = (at["x"] * at["y"] for at in (chord.start, chord.end, chord.middle))
    assert middle - (first + last) / 2 == chord.excess > 0


@pytest.mark.parametrize(
    ("formula", "domain", "message"),
    [
        ("x^2", {}, r"write \*\*"),
        ("lgo(x)", {}, "unknown function lgo"),
        ("__import__('os')", {}, "unknown function"),
        ("x+" * 6000 + "x", {}, "the limit is 10,000"),
        ("+".join(f"x{i}" for i in range(31)), {}, "31 variables; the limit is 30"),
        ("norm(x)", {}, "single numbers, which norm is not"),
        ("x @ x", {}, "single numbers"),
        ("x > 0", {}, "is a comparison"),
        ("x**2", {"y": (0, 1)}, "y has a domain but is not a variable"),
        ("x**2", {"x": (1, 1)}, "domain of x is empty"),
        ("x**2", {"x": (2, 1)}, "domain of x is empty"),
        ("a*x**2", {"a": 1}, r"domain of a must be a pair.*write its value in the formula"),
        ("x**2", {"x": (0, np.nan)}, "domain of x must not be NaN"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(formula, domain, message):
    with pytest.raises(ValueError, match=message):
        convexity(formula, **domain)

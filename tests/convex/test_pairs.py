from dataclasses import replace

import numpy as np
import pytest

from nablabook import convexity
from nablabook.convex import Pair, Side, pair_topics, pairs
from nablabook.formulas import evaluate
from nablabook.identities.spaces import Matrix, Vector

each_pair = pytest.mark.parametrize("pair", pairs.values(), ids=list(pairs))


def test_the_table_is_large_and_its_names_are_distinct():
    assert len(pairs) == sum(map(len, pair_topics.values())) >= 25


@each_pair
def test_each_pair_holds_inside_its_domain_and_outside(pair):
    verification = pair.verify(draws=2, size=3)
    assert verification, verification
    assert (", 0 of them" in verification.message) == (not pair.conjugate.domain)


@each_pair
def test_a_slightly_wrong_formula_fails(pair):
    wrong = replace(pair.conjugate, formula=f"{pair.conjugate.formula} + 0.01")
    assert replace(pair, conjugate=wrong).verify().verdict == "wrong"


@pytest.mark.parametrize(
    ("name", "domain"),
    [
        ("absolute value", ""),
        ("absolute value", "abs(s) <= 1.2"),
        ("absolute value", "abs(s) <= 0.8"),
        ("absolute value", "abs(s) < 1"),
        ("square", "s >= 0"),
        ("hinge", "0 <= s <= 1"),
        ("Huber", "abs(s) <= 1"),
        ("Euclidean norm", "norm(s) <= 1.3"),
        ("sum norm", "norm(s) <= 1"),
        ("maximum norm", "norm(s, inf) <= 1"),
        ("p-norm", "norm(s, p) <= 1"),
        ("largest entry", "sum(s) == 1"),
        ("log-sum-exp", "(min(s) >= 0) & (sum(s) <= 1)"),
        ("log det", "trace(S) < 0"),
    ],
)
def test_a_wrong_domain_fails(name, domain):
    pair = pairs[name]
    wrong = replace(pair, conjugate=replace(pair.conjugate, domain=domain))
    assert wrong.verify(draws=6).verdict == "wrong"


@pytest.mark.parametrize(
    "pair",
    [
        Pair("NaN at an end", Side("x * log(x)", "x >= 0"), Side("exp(s - 1)")),
        Pair("NaN outside the domain", Side("-log(x)"), Side("-1 - log(-s)", "s < 0")),
        Pair("far maximiser", Side("x**2 / 1e6"), Side("250000 * s**2")),
        Pair("large values", Side("x @ x - 20000"), Side("s @ s / 4 + 20000"), Vector("n")),
        Pair("free matrix", Side("sum(X**2) / 2"), Side("sum(S**2) / 2"), Matrix("n", "n")),
        Pair(
            "short interval",
            Side("0", "100 <= x <= 101", "clip(x, 100, 101)"),
            Side("maximum(100 * s, 101 * s)"),
        ),
    ],
    ids=lambda pair: pair.name,
)
def test_awkward_pairs_are_told_from_wrong_ones(pair):
    assert pair.verify()
    for change in ("1.01 * ({})", "0.99 * ({})"):
        wrong = replace(pair.conjugate, formula=change.format(pair.conjugate.formula))
        assert replace(pair, conjugate=wrong).verify().verdict == "wrong"


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        (replace(pairs["softplus"], function=Side("log(1 + exp(x))")), "overflows"),
        (replace(pairs["log-sum-exp"], function=Side("log(sum(exp(x)))")), "overflows"),
        (replace(pairs["Euclidean ball"], function=Side("0", "norm(x) <= 1")), "domain ends"),
        (replace(pairs["exponential"], conjugate=Side("s * log(s) - s", "s >= 0")), "NaN"),
        (Pair("point", Side("0", "x == 1"), Side("s")), "no point"),
        (Pair("power", Side("abs(x)**1.05 / 1.05"), Side("abs(s)**21 / 21")), "still climbing"),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_a_right_pair_that_defeats_the_search_is_not_called_wrong(pair, cause):
    verification = pair.verify()
    assert verification.verdict == "unsure"
    assert cause in verification.message


def test_the_quadratic_needs_a_symmetric_matrix():
    class Skewed(Matrix):
        def draw(self, rng, sizes):
            return np.array([[2.0, 2.0], [0.0, 2.0]])

    pair = pairs["quadratic"]
    assert not replace(pair, given={**pair.given, "A": Skewed("n", "n")}).verify()


def test_an_empty_domain_is_not_verified():
    assert not Pair("linear", Side("sum(x)"), Side("0", "norm(s) < 0"), Vector("n")).verify()


@pytest.mark.parametrize("name", ["Euclidean ball", "box"])
def test_the_map_onto_a_domain_fixes_just_that_domain(name):
    side = pairs[name].function
    for x in np.random.default_rng(0).standard_normal((50, 2)):
        assert evaluate(side.domain, {"x": x}) == (evaluate(side.onto, {"x": x}) == x).all()


@pytest.mark.parametrize(
    "pair",
    [pair for pair in pairs.values() if not pair.space.lengths and not pair.given],
    ids=lambda pair: pair.name,
)
def test_scalar_functions_are_convex_so_their_rows_read_both_ways(pair):
    assert convexity(pair.function.formula, x=(0 if pair.function.domain else -np.inf, np.inf))

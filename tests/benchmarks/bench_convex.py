"""Conjugates beside Qhull and brute force; convexity beside CVXPY and SymPy."""

import time
import warnings

import cvxpy
import numpy as np
import sympy
from scipy.spatial import ConvexHull
from sympy.calculus.util import is_convex

from nablabook import conjugate, convexity, envelope
from nablabook.convex import pairs
from nablabook.formulas import read, variables
from tests.benchmarks.harness import Row, duration, peak_memory, race, size, timed
from tests.convex.oracle import fault, random_case
from tests.convex.textbook import FIRST, SECOND

SHAPES = {
    "a convex function": lambda x, rng: np.cosh(x),
    "a double well": lambda x, rng: x * x * (x * x - 3),
    "a noisy parabola": lambda x, rng: x * x + 0.1 * rng.standard_normal(x.size),
}


def sampled(shape, n):
    rng = np.random.default_rng(n)
    x = np.cumsum(rng.uniform(0.5, 1.5, n)) * (4 / n) - 2
    return x, SHAPES[shape](x, rng), np.linspace(-3, 3, n)


def qhull_corners(x, fx):
    ring = ConvexHull(np.column_stack([x, fx])).vertices  # anticlockwise
    ring = np.roll(ring, -ring.argmin())
    return ring[: ring.argmax() + 1]


def qhull_conjugate(x, fx, s):
    corners = qhull_corners(x, fx)
    x, fx = x[corners], fx[corners]
    touching = np.searchsorted(np.diff(fx) / np.diff(x), s)
    return s * x[touching] - fx[touching]


def qhull_envelope(x, fx):
    corners = qhull_corners(x, fx)
    return np.interp(x, x[corners], fx[corners])


def brute_conjugate(x, fx, s):
    return (s[:, None] * x - fx).max(axis=1)


def cvxpy_recognises(formula, domain):
    """Build the formula from CVXPY's atoms as it is written, and ask whether it is convex."""
    names = {name: getattr(cvxpy, name) for name in ("exp", "log", "sqrt", "abs", "maximum")}
    names["log2"] = lambda x: cvxpy.log(x) / np.log(2)
    for name in variables(read(formula)):
        names[name] = cvxpy.Variable(pos=name in domain and domain[name][0] >= 0)
    try:
        with warnings.catch_warnings(action="ignore"):
            return eval(formula, names).is_convex()
    except NameError, TypeError, ValueError, NotImplementedError:
        return False


def sampled_rows():
    for shape, n, target in [*((shape, 100_000, 5) for shape in SHAPES), ("a double well", 100, 2)]:
        x, fx, s = sampled(shape, n)
        assert np.allclose(conjugate(x, fx, s, "infinite"), qhull_conjugate(x, fx, s))
        yield race(
            f"conjugate of {shape}, {n:,} points and slopes",
            lambda x=x, fx=fx, s=s: conjugate(x, fx, s, "infinite"),
            "ConvexHull",
            lambda x=x, fx=fx, s=s: qhull_conjugate(x, fx, s),
            target=target,
        )
        yield race(
            f"conjugate of {shape}, {n:,} points and slopes, without `beyond`",
            lambda x=x, fx=fx, s=s: conjugate(x, fx, s),
            "ConvexHull",
            lambda x=x, fx=fx, s=s: qhull_conjugate(x, fx, s),
            target=target,
        )
        yield race(
            f"envelope of {shape}, {n:,} points",
            lambda x=x, fx=fx: envelope(x, fx),
            "ConvexHull",
            lambda x=x, fx=fx: qhull_envelope(x, fx),
            target=2,
        )
    for n in (100, 2000):
        x, fx, s = sampled("a double well", n)
        yield race(
            f"conjugate of a double well, {n:,} points and slopes",
            lambda x=x, fx=fx, s=s: conjugate(x, fx, s, "infinite"),
            "NumPy on all pairs",
            lambda x=x, fx=fx, s=s: brute_conjugate(x, fx, s),
            target=2,
        )


def growth_rows():
    costs = []
    for n in (10**5, 10**6, 10**7):
        arguments = (*sampled("a double well", n), "infinite")

        def call(arguments=arguments):
            return conjugate(*arguments)

        seconds, memory = min(timed(call) for _ in range(3)), peak_memory(call)
        costs.append(np.array([seconds, memory]) / n)
        yield Row(
            f"conjugate of a double well, {n:,} points: growth",
            f"{duration(seconds)}, {seconds / n * 1e9:.0f} ns a point",
            memory=f"{size(memory)}, {memory / n:.0f} bytes a point",
            target="cost a point within 3× of the first" if n > 10**5 else "",
            met=bool((costs[-1] <= 3 * costs[0]).all()) if n > 10**5 else None,
        )


def convexity_rows():
    for name, collection in (("first", FIRST), ("second", SECOND)):
        cases = [(case, truth) for truth, group in collection.items() for case in group]
        verdicts = [(convexity(text, **domain).verdict, truth) for (text, domain), truth in cases]
        decided = sum(verdict != "unknown" for verdict, _ in verdicts)
        wrong = sum(verdict not in ("unknown", truth) for verdict, truth in verdicts)
        convex = collection["convex"]
        yield Row(
            f"convexity of {len(cases)} textbook functions, {name} set",
            f"{decided} decided, {wrong} wrong",
            f"CVXPY: {sum(cvxpy_recognises(*case) for case in convex)} of the {len(convex)} convex",
            target="≥ 90% decided, none wrong",
            met=decided >= 0.9 * len(cases) and wrong == 0,
        )
    cases = [random_case(seed) for seed in range(10**6, 10**6 + 1000)]
    answers = [convexity(text, **domain) for text, domain in cases]
    wrong = sum(bool(fault(*case, answer)) for case, answer in zip(cases, answers, strict=True))
    yield Row(
        f"convexity of {len(cases):,} random formulas, some undefined on their domain",
        f"{sum(answer.verdict != 'unknown' for answer in answers)} decided, {wrong} wrong",
        target="none wrong",
        met=wrong == 0,
    )
    for job, text in (
        ("1 variable", "exp(x) + abs(2*x - 1)"),
        ("2 variables", "maximum(exp(x), (x - y)**2) + 3*abs(y)"),
        ("30 variables", " + ".join(f"abs(x{k} - {k})**3" for k in range(30))),
    ):
        assert convexity(text)
        assert cvxpy_recognises(text, {})
        yield race(
            f"convexity by rules, {job}",
            lambda text=text: convexity(text),
            "CVXPY",
            lambda text=text: cvxpy_recognises(text, {}),
            target=2,
        )
    for text in ("x**4 - 3*x**2", "x**6 - x**4 + x**2", "x + exp(-x)"):

        def peer(text=text):
            sympy.core.cache.clear_cache()
            return is_convex(sympy.sympify(text), sympy.Symbol("x"))

        yield race(
            f"convexity of {text}", lambda text=text: convexity(text), "SymPy", peer, target=2
        )


def rows():
    yield from sampled_rows()
    yield from growth_rows()
    yield from convexity_rows()
    start = time.perf_counter()
    verified = sum(bool(pair.verify()) for pair in pairs.values())
    yield Row(
        f"verify {len(pairs)} conjugate pairs",
        f"{verified} hold, {duration(time.perf_counter() - start)}",
        target="all hold",
        met=verified == len(pairs),
    )


def tenfold():
    yield "conjugate", lambda n: conjugate(*sampled("a noisy parabola", n), "infinite"), 10**6
    yield "envelope", lambda n: envelope(*sampled("a double well", n)[:2]), 10**6

    def entropy(n):
        domain = {f"x{k}": (0, 1) for k in range(n)}
        assert convexity(" + ".join(f"{x}*log({x})" for x in domain), **domain)

    yield "convexity, by variables", entropy, 3
    yield "Pair.verify, by draws", lambda n: pairs["log-sum-exp"].verify(n), 2

"""minimize beside SciPy, which is told the answer and stopped as soon as it is as accurate."""

from collections import defaultdict, deque
from functools import partial
from itertools import islice

import numpy as np
from scipy import optimize
from scipy.sparse.linalg import LinearOperator, cg

from nablabook import minimize
from nablabook.descent import Objective
from nablabook.descent.conjugate_gradients import linear_cg
from nablabook.descent.line_search import line_search
from nablabook.descent.newton import gauss_newton
from nablabook.examples import smooth
from nablabook.examples.valley import START, VALLEY
from tests.benchmarks.harness import DATA, Row, race
from tests.descent import nist
from tests.descent.problems import everyday, rosenbrock_pairs, scipy_to_reach, springs

PEERS = {"lbfgs": "L-BFGS-B", "cg": "CG"}
# SciPy cannot always reach the last digits, and is not charged for trying.
CLOSE_ENOUGH = 1e-9


def rows():
    yield from _nist()
    yield from _evaluations()
    for method in PEERS:
        yield _race(method, "Example 7.1, a quadratic in 2", _valley, START, VALLEY.minimiser)
        for size in (2, 100, 1000, 10_000, 100_000, 1_000_000):
            start = np.resize([-1.2, 1], size)
            yield _race(method, f"Rosenbrock pairs, {size:,}", rosenbrock_pairs, start, 1)
        for size in (2, 100, 10_000, 200_000):
            f, best = springs(size)
            yield _race(method, f"chain of springs, {size:,}", f, np.zeros(size), best)
    yield from _small_least_squares()
    yield from _second_order()
    yield from _parts()


def tenfold():
    for method in ("lbfgs", "cg", "gd", "nesterov"):
        yield f"minimize, {method}", partial(_solve_springs, method), 20_000
    yield "minimize, newton", partial(_solve_springs, "newton"), 100
    yield "minimize, no jac", lambda n: minimize(lambda x: x @ x + x[0], np.ones(n)), 100


def _valley(x):
    """Without the checks in VALLEY's methods, whose time would hide the solvers' own."""
    gradient = VALLEY.Q @ x - VALLEY.b
    return x @ (gradient - VALLEY.b) / 2, gradient


def _solve_springs(method, size):
    return minimize(springs(size)[0], np.zeros(size), jac=True, method=method)


def _race(method, name, f, x0, best):
    ours = partial(minimize, f, x0, jac=True, method=method)
    error = max(abs(ours().x - best).max(), CLOSE_ENOUGH)
    # The count of iterations is found on a small copy where the copies are independent.
    sample = x0[:10_000] if f is rosenbrock_pairs else x0
    options = {"maxiter": scipy_to_reach(f, sample, best, error, PEERS[method]).nit, "gtol": 0}
    options |= {"ftol": 0} if method == "lbfgs" else {}
    peer = partial(optimize.minimize, f, x0, jac=True, method=PEERS[method], options=options)
    target = 2 if method == "cg" or len(x0) >= 10_000 else 1 / 1.5
    return race(
        f"minimize, {method}: {name} variables",
        ours,
        f"SciPy {PEERS[method]}",
        peer,
        target=target,
        seconds=0.3,
        rounds=3 if len(x0) > 200_000 else 7,
        memory=len(x0) <= 200_000,
    )


def _nist():
    if DATA is None:
        return
    ours = nist.score(DATA, partial(minimize, jac=True))
    with np.errstate(all="ignore"):
        peer = nist.score(DATA, partial(optimize.minimize, jac=True, method="L-BFGS-B"))
    counts = [
        ("right to 6 digits", "≥ 48", len(ours[0]) >= 48),
        ("successes 1% too high", "≤ 4", len(ours[1]) <= 4),
        ("accurate failures", "≤ 2", len(ours[2]) <= 2),
    ]
    for (what, target, met), mine, theirs in zip(counts, ours, peer, strict=True):
        work = f"minimize: 54 NIST runs, {what}"
        yield Row(work, str(len(mine)), f"SciPy L-BFGS-B: {len(theirs)}", target=target, met=met)
    yield _moved_nist()


def _moved_nist(seeds=range(100, 105)):
    def solve(rng, f, x0):
        return minimize(f, x0 * rng.uniform(0.9, 1.1, len(x0)), jac=True)

    scores = [nist.score(DATA, partial(solve, np.random.default_rng(seed))) for seed in seeds]
    right, too_high, failures = (sum(map(len, runs)) for runs in zip(*scores, strict=True))
    return Row(
        f"minimize: {54 * len(seeds)} NIST runs, from starts moved by up to 10%",
        f"{right} right, {too_high} successes 1% too high, {failures} accurate failures",
    )


def _evaluations():
    by_problem = defaultdict(list)
    for seed in range(101, 111):
        for name, f, x0, best in everyday(seed):
            result = minimize(f, x0, jac=True)
            peer = scipy_to_reach(f, x0, best, abs(result.x - best).max())
            by_problem[name].append((result.nfev, peer.nfev))
    runs = np.concatenate([*by_problem.values()])
    ratios = runs[:, 0] / runs[:, 1]
    yield Row(
        f"minimize: everyday runs, of {len(runs)}, with over 1.5× SciPy's evaluations",
        f"{(ratios > 1.5).sum()}; the most is {ratios.max():.2f}×",
        target="0",
        met=bool(ratios.max() <= 1.5),
    )
    counts = [np.mean(pairs, axis=0) for pairs in by_problem.values()]
    counts.sort(key=lambda pair: pair[0] / pair[1])
    for which, (ours, theirs) in (("median", counts[len(counts) // 2]), ("worst", counts[-1])):
        yield Row(
            f"minimize: mean evaluations on the {which} of {len(counts)} everyday problems",
            f"{ours:.0f}",
            f"SciPy L-BFGS-B: {theirs:.0f}",
            f"{theirs / ours:.2f}×",
        )


def _small_least_squares():
    rng = np.random.default_rng(101)
    for size in (2, 5, 10):
        A, b = rng.normal(size=(20, size)), rng.normal(size=20)

        def f(x, A=A, b=b):
            residual = A @ x - b
            return residual @ residual / 2, residual @ A

        for method in PEERS:
            best = np.linalg.lstsq(A, b)[0]
            yield _race(method, f"random least squares, {size}", f, np.zeros(size), best)


def _parts():
    for size in (100, 100_000):
        f, start = springs(size)[0], np.zeros(size)
        b = -f(start)[1]

        def product(v, f=f, b=b):
            return f(v)[1] + b

        operator = LinearOperator((size, size), product, dtype=float)
        yield race(
            f"linear_cg: 30 steps, {size:,} variables",
            lambda product=product, b=b: deque(islice(linear_cg(product, b), 31), maxlen=1),
            "SciPy cg",
            partial(cg, operator, b, rtol=0, maxiter=30),
        )
    for size in (2, 100_000):
        x0 = np.resize([-1.2, 1], size)
        objective = Objective(optimize.rosen, optimize.rosen_der)
        here = objective.at(x0)
        downhill, known = -here.gradient, (here.gradient, here.value)
        yield race(
            f"line_search: Rosenbrock, {size:,} variables",
            partial(line_search, objective, here, downhill),
            "SciPy line_search",
            partial(optimize.line_search, optimize.rosen, optimize.rosen_der, x0, downhill, *known),
        )


def _second_order():
    given = {"jac": optimize.rosen_der, "hess": optimize.rosen_hess}
    for size in (2, 100):
        x0 = np.zeros(size)
        yield race(
            f"minimize, newton: Rosenbrock, {size} variables",
            partial(minimize, optimize.rosen, x0, **given),
            "SciPy trust-exact",
            partial(optimize.minimize, optimize.rosen, x0, method="trust-exact", tol=1e-8, **given),
        )
    yield race(
        "minimize, no jac: Rosenbrock, 10 variables",
        partial(minimize, optimize.rosen, np.zeros(10)),
        "SciPy L-BFGS-B",
        partial(
            optimize.minimize,
            optimize.rosen,
            np.zeros(10),
            method="L-BFGS-B",
            jac="3-point",
            tol=1e-14,
        ),
    )
    fit = smooth.DecayFit()
    yield race(
        "gauss_newton: two exponentials",
        lambda: list(islice(gauss_newton(fit.residual, fit.jacobian, fit.start), 8)),
        "SciPy least_squares",
        partial(optimize.least_squares, fit.residual, fit.start, fit.jacobian, method="lm"),
    )

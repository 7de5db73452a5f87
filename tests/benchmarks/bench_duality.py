"""Programmes beside CVXPY and bare linprog; KKT residuals and dual functions beside their parts."""

import warnings
from collections import Counter
from functools import partial

import cvxpy as cp
import numdifftools as nd
import numpy as np
from scipy import optimize, sparse

from nablabook import LinearProgram, QuadraticProgram
from nablabook.duality import DualFunction, kkt_residuals
from nablabook.examples.duality_gap import well
from tests.benchmarks.harness import DATA, Row, race
from tests.duality import planted, public_problems


def dense_qp(n):
    rng = np.random.default_rng(n)
    root = rng.normal(size=(n, n))
    return {
        "Q": root @ root.T + np.eye(n),
        "c": n * rng.normal(size=n),
        "A": rng.normal(size=(2 * n, n)),
        "b": rng.random(2 * n),
    }


def dense_lp(n):
    data = dense_qp(n)
    return {"c": -data["A"].sum(axis=0), "A": data["A"], "b": data["b"]}


def isotonic_qp(n):
    noisy = np.linspace(0, 5, n) + np.random.default_rng(n).normal(size=n)
    rising = sparse.eye_array(n - 1, n) - sparse.eye_array(n - 1, n, k=1)
    return {"Q": sparse.eye_array(n, format="csr"), "c": -noisy, "A": rising, "b": np.zeros(n - 1)}


def transport_lp(routes):
    side = round(routes**0.5)
    rng, identity, ones = np.random.default_rng(side), sparse.eye_array(side), np.ones((1, side))
    return {
        "c": rng.random(side**2),
        "A": -sparse.eye_array(side**2),
        "b": np.zeros(side**2),
        "A_eq": sparse.vstack([sparse.kron(identity, ones), sparse.kron(ones, identity)]),
        "b_eq": rng.dirichlet(np.ones(side), 2).ravel(),
    }


def ours(data):
    return planted.build(data).solve()


def through_the_dual(data):
    return planted.build(data).dual().solve()


def with_cvxpy(data):
    x = cp.Variable(len(data["c"]))
    objective = data["c"] @ x + data.get("constant", 0)
    if "Q" in data:
        objective += cp.quad_form(x, cp.psd_wrap(data["Q"])) / 2
    constraints = [data["A"] @ x <= data["b"]] if len(data["b"]) else []
    if len(data.get("b_eq", ())):
        constraints.append(data["A_eq"] @ x == data["b_eq"])
    problem = cp.Problem(cp.Minimize(objective), constraints)
    with warnings.catch_warnings(action="ignore"):
        try:
            problem.solve()
        except cp.SolverError:
            return "inaccurate", np.nan
    return problem.status, problem.value


def with_linprog(data, bounds=(None, None)):
    sides = (data.get(name) for name in ("A", "b", "A_eq", "b_eq"))
    return optimize.linprog(data["c"], *sides, bounds=bounds)


def agrees(value, listed, digits):
    return abs(value - listed) <= 10.0**-digits * (abs(listed) if abs(listed) > 1e-9 else 1)


def speed_rows():
    cases = [(f"dense QP, {n} variables", dense_qp(n), 10) for n in (2, 5, 10)]
    cases += [("dense QP, 300 variables", dense_qp(300), 2)]
    cases += [("sparse QP, 20,000 variables", isotonic_qp(20_000), None)]
    for label, data, target in cases:
        peer = partial(with_cvxpy, data)
        yield race(f"Solve a {label}", partial(ours, data), "CVXPY", peer, target=target)
    # Single calls find the caches cold, which costs a short call most. A loop does not.
    batch = [dense_qp(n) for n in range(2, 11)] * 4
    yield race(
        f"Solve {len(batch)} QPs of 2 to 10 variables in a loop",
        lambda: [ours(data) for data in batch],
        "CVXPY",
        lambda: [with_cvxpy(data) for data in batch],
        target=10,
    )
    cases = [("10", dense_lp(10)), ("100", dense_lp(100)), ("10,000", transport_lp(10_000))]
    for label, data in cases:
        work = f"Solve an LP, {label} variables"
        yield race(work, partial(ours, data), "linprog", partial(with_linprog, data))
    yield race(
        "Form and solve the dual of a QP, 10 variables",
        partial(through_the_dual, dense_qp(10)),
        "CVXPY, primal",
        partial(with_cvxpy, dense_qp(10)),
    )


def status_row():
    """Planted degenerate programmes, each row, variable and cost rescaled by up to 10,000."""
    rng, tallies = np.random.default_rng(2718), (Counter(), Counter())
    for _ in range(50):
        for status in ("optimal", "infeasible", "unbounded"):
            for quadratic in (False, True):
                data, _ = getattr(planted, status)(rng, rng.integers(2, 16), quadratic)
                data, _ = planted.in_other_units(rng, data, 4)
                said = (ours(data).status, with_cvxpy(data)[0])
                for tally, answer in zip(tallies, said, strict=True):
                    sure = answer in ("optimal", "infeasible", "unbounded")
                    tally["right" if answer == status else "false" if sure else "unsure"] += 1
    mine, theirs = (
        f"{t['right']} right, {t['false']} false, {t['unsure']} unsure" for t in tallies
    )
    work = "Status of 300 badly scaled programmes"
    return Row(work, mine, f"CVXPY: {theirs}", target="none false", met=not tallies[0]["false"])


def netlib_rows():
    listed = public_problems.optima(DATA, "netlib")
    paths = [DATA / "netlib" / f"{name}.mps" for name in listed]
    problems = [public_problems.netlib(path) for path in paths]
    native = [
        ({"c": c, **public_problems.two_sided(*general)}, bounds.T)
        for c, general, bounds in map(public_problems.read_mps, paths)
    ]
    yield race(
        "Solve the 22 Netlib LPs",
        lambda: [ours(data) for data in problems],
        "linprog",
        lambda: [with_linprog(*problem) for problem in native],
        target=1 / 1.5,
    )
    right = sum(
        found.status == "optimal" and agrees(found.fun, value, 8)
        for found, value in zip(map(ours, problems), listed.values(), strict=True)
    )
    yield Row("Netlib optima to 8 digits", f"{right} of 22", target="22", met=right == 22)
    infeasible = map(public_problems.netlib, (DATA / "netlib" / "infeasible").glob("*.mps"))
    said = Counter(ours(data).status for data in infeasible)
    work, proved = "Infeasible Netlib LPs", f"{said['infeasible']} of 11 proved infeasible"
    yield Row(work, proved, target="none optimal", met=not said["optimal"])


def maros_rows():
    listed = public_problems.optima(DATA, "maros")
    del listed["VALUES"]  # not convex
    problems = [public_problems.maros(DATA / "maros" / f"{name}.mat") for name in listed]
    right = peer = 0
    for data, value in zip(problems, listed.values(), strict=True):
        found = ours(data)
        right += found.status == "optimal" and found.residual < 1e-9 and agrees(found.fun, value, 6)
        peer += agrees(with_cvxpy(data)[1], value, 6)
    work = "Convex Maros–Mészáros optima to 6 digits"
    yield Row(work, f"{right} of 37", f"CVXPY: {peer} of 37", target="37", met=right == 37)
    yield race(
        "Solve the 37 Maros–Mészáros QPs",
        lambda: [ours(data) for data in problems],
        "CVXPY",
        lambda: [with_cvxpy(data) for data in problems],
        rounds=2,
        memory=False,
    )


def entropy(x):
    return x @ np.log(x)


def uniform_residuals(n):
    return kkt_residuals(entropy, np.full(n, 1 / n), h=np.sum, eq_multipliers=np.log(n) - 1)


def dual_curve(count):
    dual = DualFunction(well, np.negative, interval=(-3, 3))
    return [dual(price) for price in np.linspace(0, 4, count)]


def brute_curve(count):
    return [
        optimize.brute(lambda x, price=price: well(x[0]) - price * x[0], [(-3, 3)], Ns=1001)
        for price in np.linspace(0, 4, count)
    ]


def rows():
    yield from speed_rows()
    yield status_row()
    for n in (3, 100):
        slope = nd.Gradient(lambda x, n=n: entropy(x) + (np.log(n) - 1) * x.sum())
        with warnings.catch_warnings(action="ignore"):
            peer = partial(slope, np.full(n, 1 / n))
            work = f"KKT residuals, {n} variables"
            row = race(work, partial(uniform_residuals, n), "numdifftools", peer)
        yield row
    for count in (1, 100):
        work = f"Dual function at {count} multiplier{'s' * (count > 1)}"
        yield race(work, partial(dual_curve, count), "SciPy brute", partial(brute_curve, count))
    if DATA:
        yield from netlib_rows()
        yield from maros_rows()


def tenfold():
    yield "Dense QP", lambda n: ours(dense_qp(n)), 100
    yield "Sparse QP", lambda n: ours(isotonic_qp(n)), 20_000
    yield "Sparse LP", lambda n: ours(transport_lp(n)), 5000
    yield "Dual of a sparse LP", lambda n: LinearProgram(**transport_lp(n)).dual(), 5000
    yield "Dual of a dense QP", lambda n: QuadraticProgram(**dense_qp(n)).dual(), 100
    yield "KKT residuals", uniform_residuals, 100
    yield "Dual function", dual_curve, 100

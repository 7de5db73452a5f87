"""Derivatives beside numdifftools, and the checkers beside SciPy's, PyTorch's and JAX's."""

import warnings
from functools import partial

import numdifftools
import numpy as np
from scipy.optimize import approx_fprime, check_grad, rosen, rosen_der, rosen_hess

from nablabook import check_gradient, check_hessian, check_jacobian, gradient, hessian, jacobian
from nablabook.derivatives import RunningGradient, gradient_change, hessian_from_gradient, stencils
from tests.benchmarks import framework_checkers
from tests.benchmarks.harness import DATA, Row, race
from tests.derivatives import applied, awkward
from tests.derivatives.networks import network_case
from tests.derivatives.suite import MISSING, accuracy, has_three_digits, outside_cases, verdicts

SEEDS = range(1000, 1005)


def point(n):
    return np.random.default_rng(n).standard_normal(n)


def squared_norm(x):
    return x @ x


def logistic_loss(n):
    A = np.random.default_rng(0).standard_normal((200, n)) / n**0.5
    return lambda x: np.logaddexp(0, A @ x).sum()


def speed_rows():
    for name, ours, peer, sizes in [
        ("gradient", gradient, numdifftools.Gradient, (5, 300)),
        ("hessian", hessian, numdifftools.Hessian, (5, 25)),
    ]:
        for n in sizes:
            for label, f in [("x·x", squared_norm), ("a logistic loss", logistic_loss(n))]:
                yield race(
                    f"`{name}` of {label}, n = {n}",
                    partial(ours, f, point(n)),
                    "numdifftools",
                    lambda f=f, x=point(n), peer=peer: peer(f)(x),  # noqa: B008
                    target=2,
                )
    for n in (5, 300):
        x = point(n)
        yield race(
            f"`jacobian` of tanh, n = {n}",
            partial(jacobian, np.tanh, x),
            "numdifftools",
            lambda x=x: numdifftools.Jacobian(np.tanh)(x),
        )


def checker_rows():
    for n in (5, 3000):
        x = point(n)
        ours = partial(check_gradient, rosen, rosen_der, x)
        peer = partial(check_grad, rosen, rosen_der, x)
        yield race(f"`check_gradient`, n = {n:,}", ours, "SciPy check_grad", peer)
    for n in (5, 500):
        x = point(n)
        peer = partial(check_grad, rosen_der, rosen_hess, x)
        ours = partial(check_jacobian, rosen_der, rosen_hess, x)
        yield race(f"`check_jacobian`, n = {n}", ours, "SciPy check_grad", peer)
    for n in (5, 25):
        x = point(n)
        ours = partial(check_hessian, rosen, rosen_hess, x)
        peer = partial(numdifftools.Hessian(rosen), x)
        yield race(f"`check_hessian`, n = {n}", ours, "numdifftools", peer)
    x = point(100)
    ours, peer = partial(RunningGradient(rosen), x), partial(approx_fprime, x, rosen)
    yield race("`RunningGradient`, n = 100", ours, "SciPy forward differences", peer)
    ours, peer = partial(hessian_from_gradient, rosen_der, x), partial(approx_fprime, x, rosen_der)
    yield race("`hessian_from_gradient`, n = 100", ours, "SciPy forward differences", peer)


def stencil_rows():
    """The peer is numdifftools with one fixed step, and so without its extrapolation."""
    h = 1e-4
    for ours, peer, method, sizes in [
        (stencils.forward_difference, numdifftools.Gradient, "forward", (5, 300)),
        (stencils.central_difference, numdifftools.Gradient, "central", (5, 300)),
        (stencils.forward_hessian, numdifftools.Hessian, "forward", (5, 25)),
        (stencils.central_hessian, numdifftools.Hessian, "central", (5, 25)),
    ]:
        order = {"order": 1} if (peer, method) == (numdifftools.Gradient, "forward") else {}
        for n in sizes:
            yield race(
                f"`{ours.__name__}`, n = {n}",
                partial(ours, rosen, point(n), h),
                "numdifftools, one step",
                partial(peer(rosen, step=h, method=method, **order), point(n)),
            )
    for n in (5, 100_000):
        x, move = point(n), np.full(n, h)
        gx = rosen_der(x)
        yield race(
            f"`gradient_change`, n = {n:,}",
            partial(gradient_change, rosen_der, x, move, gx),
            "NumPy",
            lambda x=x, move=move, gx=gx: rosen_der(x + move) - gx,
        )


def peer_accuracy(cases, name, differentiate):
    """Return numdifftools' share under three digits, and its mean number of calls."""
    poor, calls = [], 0
    for case in cases:
        if (exact := getattr(case, name)) is None:
            continue

        def f(v, case=case):
            nonlocal calls
            calls += 1
            return case.f(v.reshape(case.x.shape).astype(case.x.dtype))

        with warnings.catch_warnings(action="ignore"):
            try:
                poor.append(not has_three_digits(differentiate(f)(case.x.ravel()), exact))
            except np.linalg.LinAlgError:
                poor.append(True)
    return np.mean(poor), calls / len(poor)


def share_row(work, share, *, most=None, least=None, peer=""):
    target, met = (f"≤ {most:.0%}", share <= most) if most else (f"≥ {least:.0%}", share >= least)
    return Row(work, f"{share:.1%}", peer, target=target, met=bool(met))


def quality_rows(label, cases):
    scores = accuracy(cases)
    for key, name, peer, most in [
        ("grad", "gradient", numdifftools.Gradient, 0.01),
        ("hess", "Hessian", numdifftools.Hessian, 0.04),
    ]:
        ours, (poor, calls) = scores[key], peer_accuracy(cases, key, peer)
        work = f"{label}: {name}s under 3 digits"
        yield share_row(work, ours["poor"], most=most, peer=f"numdifftools: {poor:.1%}")
        yield share_row(f"{label}: {name}s within `.error`", ours["covered"], least=0.97)
        yield Row(
            f"{label}: mean calls for a {name}",
            f"{ours['calls']:.0f}",
            f"numdifftools: {calls:.0f}",
            f"{calls / ours['calls']:.2f}×",
            target="≥ 2×",
            met=bool(calls >= 2 * ours["calls"]),
        )
    scores = verdicts(cases)
    yield share_row(f"{label}: right gradients not accepted", scores["rejected"], most=0.01)
    yield share_row(f"{label}: right accepted and fault refuted", scores["told apart"], least=0.98)
    count = f"{scores['false']} of {scores['checks']}"
    yield Row(f"{label}: false verdicts", count, target="0", met=not scores["false"])


def one_wrong_entry(n):
    x = point(n)
    claimed = np.cos(x)
    claimed[n // 3] *= 1.1
    return check_gradient(lambda x: np.sin(x).sum(), claimed, x)


def verdict_sets(sets):
    defaults = [{}]
    for label, cases in sets.items():
        yield label, cases, defaults
    for dtype, settings in [
        (np.float64, defaults),
        (np.float32, framework_checkers.FLOAT32_SETTINGS),
    ]:
        cases = [network_case(seed, (4, 8, 3), 16, dtype) for seed in range(1000, 1020)]
        yield f"ReLU networks in {dtype.__name__}", cases, settings


def rows():
    yield from speed_rows()
    yield from checker_rows()
    yield from stencil_rows()
    makers = {
        "Standard suite": outside_cases(DATA),
        "Awkward functions": awkward.make_cases,
        "Applied objectives": applied.make_cases,
    }
    sets = {}
    for label, make_cases in makers.items():
        if make_cases:
            sets[label] = [case for seed in SEEDS for case in make_cases(seed)]
            yield from quality_rows(label, sets[label])
        else:
            yield Row(label, f"skipped: {MISSING}")
    check = one_wrong_entry(100_000)
    met = check.index == (100_000 // 3,) and check.nfev <= 400
    work = "Calls to locate one wrong entry in 100,000"
    yield Row(work, str(check.nfev), "entry by entry: 100,001", target="≤ 400", met=met)
    networks = [network_case(seed, (8, 16, 3), 32, np.float32) for seed in range(20)]
    kinds = [check_gradient(case.f, case.grad, case.x).verdict for case in networks]
    ours = ", ".join(f"{kinds.count(kind)} {kind}" for kind in ("right", "unsure", "wrong"))
    work = "Right gradients of 20 float32 ReLU networks"
    yield Row(work, ours, target="none wrong", met="wrong" not in kinds)
    yield from framework_checkers.rows(verdict_sets(sets))


def tenfold():
    yield "gradient", lambda n: gradient(squared_norm, point(n)), 1000
    yield "jacobian", lambda n: jacobian(np.tanh, point(n)), 200
    yield "hessian", lambda n: hessian(squared_norm, point(n)), 20
    yield "check_gradient", one_wrong_entry, 100_000
    yield "check_jacobian", lambda n: check_jacobian(rosen_der, rosen_hess, point(n)), 300
    for stencil, usual in (
        (stencils.forward_difference, 300),
        (stencils.central_difference, 300),
        (stencils.forward_hessian, 10),
        (stencils.central_hessian, 10),
    ):
        yield stencil.__name__, lambda n, rule=stencil: rule(squared_norm, point(n), 1e-4), usual
    yield "RunningGradient", lambda n: RunningGradient(squared_norm)(point(n)), 1000
    yield "hessian_from_gradient", lambda n: hessian_from_gradient(rosen_der, point(n)), 100
    yield "check_hessian", lambda n: check_hessian(rosen, rosen_hess, point(n)), 300

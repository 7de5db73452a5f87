"""The checkers beside PyTorch's `gradcheck` and JAX's `check_grads`, where those are installed.

Both are imported only on use, since they would not fit under the memory cap of `growth`.
"""

import warnings
from functools import partial
from importlib.util import find_spec
from itertools import product

import numpy as np

from nablabook import check_gradient, check_jacobian
from tests.benchmarks.harness import Row, race
from tests.derivatives.suite import faults

# The peers' defaults are meant for float64, so in float32 each gets the best of these.
FLOAT32_SETTINGS = [
    {"eps": step, "atol": tolerance, "rtol": tolerance}
    for step, tolerance in product((1e-4, 1e-3, 1e-2), (1e-4, 1e-3, 1e-2))
]


def chain(xp, x):
    return xp.sin(x[1:] * x[:-1]) + x[1:] ** 2


def gradcheck(f, x, **options):
    """Run PyTorch's checker, less its test of undefined gradients, which ours does not make."""
    import torch

    return torch.autograd.gradcheck(
        f, x, check_undefined_grad=False, raise_exception=False, **options
    )


def check_grads(f, x, **options):
    """Run JAX's checker on the backward pass alone."""
    from jax import test_util

    try:
        test_util.check_grads(f, (x,), order=1, modes=["rev"], **options)
    except AssertionError:
        return False
    return True


def torch_races(check, total, x):
    import torch

    def f(v):
        return total(chain(torch, torch.as_tensor(v)))

    def ours():
        return check(f, torch.autograd.functional.jacobian(f, leaf, vectorize=vectorize), x)

    leaf, vectorize = torch.tensor(x, requires_grad=True), check is check_jacobian
    yield "PyTorch", ours, "gradcheck", partial(gradcheck, f, leaf)
    yield "PyTorch", ours, "gradcheck, fast mode", partial(gradcheck, f, leaf, fast_mode=True)


def jax_races(check, total, x):
    import jax

    jax.config.update("jax_enable_x64", True)
    f = jax.jit(lambda v: total(chain(jax.numpy, v)))
    derivative = jax.grad(f) if check is check_gradient else jax.jacrev(f)
    yield "JAX", partial(check, f, derivative, x), "check_grads", partial(check_grads, f, x)


def torch_accepts(f, claimed, x, **options):
    import torch

    class Claimed(torch.autograd.Function):
        @staticmethod
        def forward(_, v):
            return torch.tensor(float(f(v.detach().numpy().copy())), dtype=v.dtype)

        @staticmethod
        def backward(_, upstream):
            return upstream * torch.tensor(claimed, dtype=upstream.dtype)

    return gradcheck(Claimed.apply, torch.tensor(x, requires_grad=True), **options)


def jax_accepts(f, claimed, x, **options):
    import jax

    def value(v):
        return np.asarray(f(np.array(v)), x.dtype)

    jax.config.update("jax_enable_x64", True)
    wrapped = jax.custom_vjp(value)
    wrapped.defvjp(lambda v: (value(v), None), lambda _, up: (up * claimed.astype(x.dtype),))
    return check_grads(wrapped, x, **options)


RACES = {"torch": torch_races, "jax": jax_races}
PEERS = {
    "torch": {"gradcheck": torch_accepts, "fast mode": partial(torch_accepts, fast_mode=True)},
    "jax": {"check_grads": jax_accepts},
}


def speed_rows(library):
    """Check one function of the library's own, with the derivative from its autodiff."""
    for check, total, sizes in [
        (check_gradient, lambda terms: terms.sum(), (5, 3000)),
        (check_jacobian, lambda terms: terms, (5, 500)),
    ]:
        for n in sizes:
            x = np.random.default_rng(n).standard_normal(n)
            for label, ours, name, peer in RACES[library](check, total, x):
                assert ours()
                assert peer()
                work = f"`{check.__name__}` of a {label} function, n = {n:,}"
                yield race(work, ours, name, peer, memory=False)


def widest_point(case):
    """Give a peer float64 if f takes it, as our checker does for itself."""
    try:
        case.f(case.x.astype(float))
    except TypeError:
        return case.x
    return case.x.astype(float)


def failures(cases, passes, caught):
    """Return the shares of right gradients refused, and of large and of small faults missed."""
    refused, large, small = [], [], []
    for case in cases:
        refused.append(not passes(case, case.grad))
        for wrong, _ in faults(case):
            share = abs(wrong - case.grad).max() / abs(case.grad).max()
            (large if share > 0.0099 else small).append(not caught(case, wrong))
    return np.mean(refused), np.mean(large), np.mean(small)


def peer_failures(cases, accepts, options):
    def passes(case, claimed):
        with warnings.catch_warnings(action="ignore"):
            return accepts(case.f, claimed, widest_point(case), **options)

    return failures(cases, passes, lambda case, wrong: not passes(case, wrong))


def verdict_rows(label, cases, peers, settings):
    """Count "unsure" against us both ways: as a refusal, and as a miss."""
    ours = failures(
        cases,
        lambda case, claimed: check_gradient(case.f, claimed, case.x),
        lambda case, wrong: check_gradient(case.f, wrong, case.x).verdict == "wrong",
    )
    theirs = {
        name: min(
            (peer_failures(cases, accepts, options) for options in settings),
            key=lambda shares: shares[0] + shares[1],
        )
        for name, accepts in peers.items()
    }
    kinds = ["right gradients refused", "faults of 1% or more missed", "smaller faults missed"]
    for k, kind in enumerate(kinds):
        peer = "; ".join(f"{name}: {shares[k]:.1%}" for name, shares in theirs.items())
        yield Row(f"{label}: {kind}", f"{ours[k]:.1%}", peer)


def rows(case_sets):
    """`case_sets` holds a label, the cases and the peers' settings for each set of verdicts."""
    peers = {}
    for library, checkers in PEERS.items():
        if find_spec(library):
            yield from speed_rows(library)
            peers |= checkers
        else:
            yield Row(f"Beside {library}'s checker", f"skipped: {library} is not installed")
    if peers:
        for label, cases, settings in case_sets:
            yield from verdict_rows(label, cases, peers, settings)

"""The first-order update rules beside the tools that do the same steps.

Each pair takes the same steps on a cheap objective and must end at the same point. Where no package
in the benchmark's environment has the rule, the peer is the loop that one would write in NumPy,
which checks nothing.
"""

from importlib.util import find_spec
from itertools import islice

import numpy as np
from autograd.misc import optimizers
from scipy.special import softmax

from nablabook.descent.adam import adam, adamw
from nablabook.descent.mirror import mirror_descent
from nablabook.descent.natural import natural_gradient
from nablabook.descent.proximal import (
    accelerated_proximal_gradient,
    project_simplex,
    projected_gradient,
    proximal_gradient,
    soft_threshold,
)
from nablabook.descent.quadratic import Quadratic, contraction
from nablabook.descent.rules import adaptive, gradient_descent, momentum, nesterov, schedule
from nablabook.descent.runs import iterations, trace
from nablabook.descent.stochastic import minibatch_gradient, minibatch_noise, stochastic_descent
from nablabook.descent.subgradient import subgradient_method
from nablabook.examples.nonsmooth import lasso
from tests.benchmarks.harness import Row, race

SIZES = ((10, 300), (300_000, 15))
BY_HAND = "NumPy loop"


def decaying(k):
    return 1 / (k + 1)


def rows():
    for size, steps in SIZES:
        yield from plain_rules(size, steps)
        yield from entrywise_rules(size, steps)
    yield race(
        "schedule, 300 steps of a function",
        lambda: list(islice(schedule(decaying), 300)),
        "Python loop",
        lambda: [decaying(k) for k in range(300)],
    )
    for size, steps in ((5, 300), (800, 3)):
        yield natural_row(size, steps)
    for terms in (1000, 1_000_000):
        yield from stochastic_rows(terms)
    for size in (2, 300):
        yield from quadratic_rows(size)
        yield from fitting_rows(size)
    if find_spec("pyproximal"):
        for size in (50, 3000):
            yield from proximal_rows(size)
    else:
        yield Row("proximal rules and maps", "not measured", "PyProximal is not installed")


def tenfold():
    rules = {
        "gradient_descent": lambda x: gradient_descent(np.sin, x, 0.1),
        "momentum": lambda x: momentum(np.sin, x, 0.1, 0.5),
        "nesterov": lambda x: nesterov(np.sin, x, 0.1),
        "adaptive": lambda x: adaptive(lambda x: x @ x / 2, lambda x: x, x, 0.01),
        "adam": lambda x: adam(np.sin, x),
        "adamw": lambda x: adamw(np.sin, x),
        "mirror_descent": lambda x: mirror_descent(np.sin, x, 0.1),
        "subgradient_method": lambda x: subgradient_method(np.sign, x, 0.1),
        "projected_gradient": lambda x: projected_gradient(np.sin, project_simplex, x, 0.1),
        "proximal_gradient": lambda x: proximal_gradient(np.sin, soft_threshold, x, 0.1),
        "accelerated_proximal_gradient": lambda x: accelerated_proximal_gradient(
            np.sin, soft_threshold, x, 0.1
        ),
    }
    for name, rule in rules.items():
        yield name, lambda n, rule=rule: after(rule(np.full(n, 1 / n)), 10), 1_000_000
    yield "trace", lambda n: trace(gradient_descent(np.sin, np.ones(100), 0.1), n), 10_000
    yield "iterations", lambda n: iterations(gradient_descent(np.sin, np.ones(n), 0.5), 0), 100_000
    yield "soft_threshold", lambda n: soft_threshold(normal(n), 0.5), 1_000_000
    yield "project_simplex", lambda n: project_simplex(normal(n) / n), 1_000_000
    yield "contraction", lambda n: contraction(np.linspace(1, 100, n), 0.019, 0.5), 1_000_000
    yield "Quadratic", lambda n: Quadratic(positive_definite(n)), 200
    yield (
        "Quadratic.least_squares, rows",
        lambda n: Quadratic.least_squares(normal(n, 50), normal(n)),
        20_000,
    )
    yield (
        "natural_gradient",
        lambda n: after(natural_gradient(np.sin, lambda _: np.eye(n), np.ones(n), 0.5), 2),
        400,
    )
    yield (
        "stochastic_descent",
        lambda n: after(stochastic_descent(lambda x, _: x / n, [1], 0.1, n, 32, rng=0), 1000),
        1_000_000,
    )
    yield (
        "minibatch_gradient, batch",
        lambda n: minibatch_gradient(lambda x, batch: x * len(batch), 10**7, n, rng=0)([1]),
        10_000,
    )
    yield "minibatch_noise", lambda n: minibatch_noise(normal(n, 10), 32), 100_000


def bowl(size, steps):
    centre = normal(size)
    job = f"{size:,} variables, {steps} steps"
    return job, lambda x, _=None: x - centre, np.full(size, 1 / size)


def plain_rules(size, steps):
    job, grad, x0 = bowl(size, steps)

    def f(x):
        g = grad(x)
        return g @ g / 2

    def nesterov_loop():
        x = ahead = x0
        for k in range(steps):
            x, previous = ahead - 0.01 * grad(ahead), x
            ahead = x + k / (k + 3) * (x - previous)
        return x

    def adaptive_loop():
        x, value, step, kept = x0, f(x0), 1e-4, 0
        while kept < steps:
            trial = x - step * grad(x)
            if (new_value := f(trial)) < value:
                x, value, step, kept = trial, new_value, step * 1.01, kept + 1
            else:
                step /= 2
        return x

    def stacked_path():
        path = [x0]
        for _ in range(steps):
            path.append(path[-1] - 0.01 * grad(path[-1]))
        return np.array(path)

    def sgd(mass):
        return lambda: optimizers.sgd(grad, x0, None, steps, 0.01 / (1 - mass), mass)

    for name, rule, peer_name, peer in (
        ("gradient_descent", lambda: gradient_descent(grad, x0, 0.01), "autograd", sgd(0)),
        ("momentum", lambda: momentum(grad, x0, 0.01, 0.5), "autograd", sgd(0.5)),
        ("nesterov", lambda: nesterov(grad, x0, 0.01), BY_HAND, nesterov_loop),
        ("adaptive", lambda: adaptive(f, grad, x0, 1e-4, 1.01), BY_HAND, adaptive_loop),
    ):
        yield agree(f"{name}, {job}", lambda rule=rule: after(rule(), steps), peer_name, peer)
    yield agree(
        f"trace, {job}",
        lambda: trace(gradient_descent(grad, x0, 0.01), steps),
        BY_HAND,
        stacked_path,
    )


def entrywise_rules(size, steps):
    job, grad, x0 = bowl(size, steps)

    def adamw_loop():
        x, m, v = x0, 0, 0
        for k in range(1, steps + 1):
            g = grad(x)
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
            x = x - 1e-3 * (m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8) + 0.01 * x)
        return x

    def mirror_loop():
        x = x0
        for _ in range(steps):
            x = softmax(np.log(x) - 0.1 * grad(x))
        return x

    def subgradient_loop():
        x = x0
        for _ in range(steps):
            g = grad(x)
            x = x - 1e-3 * g / np.linalg.norm(g)
        return x

    yield agree(
        f"adam, {job}",
        lambda: after(adam(grad, x0), steps),
        "autograd",
        lambda: optimizers.adam(grad, x0, num_iters=steps),
    )
    yield agree(f"adamw, {job}", lambda: after(adamw(grad, x0), steps), BY_HAND, adamw_loop)
    yield agree(
        f"mirror_descent, {job}",
        lambda: after(mirror_descent(grad, x0, 0.1), steps),
        "loop on SciPy's softmax",
        mirror_loop,
    )
    yield agree(
        f"subgradient_method, {job}",
        lambda: after(subgradient_method(grad, x0, 1e-3), steps),
        BY_HAND,
        subgradient_loop,
    )


def natural_row(size, steps):
    fisher, x0 = positive_definite(size), normal(size)

    def loop():
        x = x0
        for _ in range(steps):
            x = x - 0.1 * np.linalg.solve(fisher, x)
        return x

    return agree(
        f"natural_gradient, {size} variables, {steps} steps",
        lambda: after(natural_gradient(lambda x: x, lambda _: fisher, x0, 0.1), steps),
        BY_HAND,
        loop,
    )


def stochastic_rows(terms):
    data, x0, batch_size, steps = normal(terms, 5), np.ones(5), 32, 300

    def batch_grad(x, batch):
        return (x - data[batch]).sum(axis=0) / terms

    def estimator():
        rng, scale = np.random.default_rng(0), terms / batch_size
        return lambda x, _=None: scale * batch_grad(x, rng.choice(terms, batch_size, replace=False))

    def draws(estimate):
        return sum(estimate(x0) for _ in range(steps))

    def sampled_noise():
        rng, total = np.random.default_rng(0), data.sum(axis=0)
        batches = (rng.choice(terms, batch_size, replace=False) for _ in range(1000))
        errors = [terms / batch_size * data[batch].sum(axis=0) - total for batch in batches]
        return np.linalg.norm(errors) / np.sqrt(1000)

    yield agree(
        f"stochastic_descent, {terms:,} terms, {steps} steps",
        lambda: after(stochastic_descent(batch_grad, x0, 0.1, terms, batch_size, 0), steps),
        "autograd",
        lambda: optimizers.sgd(estimator(), x0, num_iters=steps, step_size=0.1, mass=0),
    )
    yield agree(
        f"minibatch_gradient, {terms:,} terms, {steps} draws",
        lambda: draws(minibatch_gradient(batch_grad, terms, batch_size, 0)),
        BY_HAND,
        lambda: draws(estimator()),
    )
    yield agree(
        f"minibatch_noise, {terms:,} terms",
        lambda: minibatch_noise(data, batch_size),
        "1,000 sampled batches",
        sampled_noise,
        rtol=0.05,
    )


def quadratic_rows(size):
    Q, x0 = np.diag(np.geomspace(1, 100, size)), np.ones(size)
    step, curvatures = 0.019, np.linspace(1, 100, size**2)

    def counted():
        x, k = x0, 0
        while np.linalg.norm(x) >= 1e-8:
            x, k = x - step * (Q @ x), k + 1
        return k

    def spectral_radii():
        recurrences = np.tile([[0, -0.5], [1, 0]], (len(curvatures), 1, 1))
        recurrences[:, 0, 0] = 1.5 - step * curvatures
        return np.abs(np.linalg.eigvals(recurrences)).max(axis=1)

    yield agree(
        f"Quadratic.predicted_iterations, {size} variables",
        lambda: Quadratic(Q).predicted_iterations(x0, step),
        BY_HAND,
        counted,
    )
    yield agree(
        f"iterations, {size} variables",
        lambda: iterations(gradient_descent(Q.dot, x0, step), 0),
        BY_HAND,
        counted,
    )
    yield agree(
        f"contraction, {size**2:,} modes",
        lambda: contraction(curvatures, step, 0.5),
        "eigvals",
        spectral_radii,
    )


def fitting_rows(size):
    A, y, Q, b = normal(10 * size, size), normal(10 * size), positive_definite(size), normal(size)
    f = Quadratic(Q, b)

    def by_numpy():
        curvatures = np.linalg.eigvalsh(Q)
        return np.append(np.linalg.solve(Q, b), abs(1 - 0.1 * curvatures).max())

    def by_quadratic():
        built = Quadratic(Q, b)
        return np.append(built.minimiser, built.rate(0.1))

    yield agree(f"Quadratic: minimiser and rate, {size} variables", by_quadratic, "NumPy", by_numpy)
    yield agree(
        f"Quadratic.least_squares, {size} variables",
        lambda: Quadratic.least_squares(A, y).minimiser,
        "lstsq",
        lambda: np.linalg.lstsq(A, y)[0],
    )
    yield agree(
        f"Quadratic: value and gradient, {size} variables",
        lambda: f(b) + f.gradient(b),
        "NumPy",
        lambda: b @ (Q @ b / 2 - b) + (Q @ b - b),
    )


def proximal_rows(size):
    import pylops
    import pyproximal
    from pyproximal.optimization.primal import ProximalGradient

    f, x0, steps = lasso(variables=size, rows=size // 10), np.zeros(size), 100
    step, grad = 1 / f.L, f.smooth_gradient
    smooth = pyproximal.L2(Op=pylops.MatrixMult(f.A), b=f.b)
    penalty, box = pyproximal.L1(sigma=f.penalty), pyproximal.Box(0, 1)

    def prox(v, gamma):
        return soft_threshold(v, gamma * f.penalty)

    for rule, mapping, term, acceleration in (
        (proximal_gradient, prox, penalty, None),
        (accelerated_proximal_gradient, prox, penalty, "vandenberghe"),
        (projected_gradient, lambda v: v.clip(0, 1), box, None),
    ):
        yield agree(
            f"{rule.__name__}, {size:,} variables, {steps} steps",
            lambda rule=rule, mapping=mapping: after(rule(grad, mapping, x0, step), steps),
            "PyProximal",
            lambda term=term, acceleration=acceleration: ProximalGradient(
                smooth, term, x0, tau=step, niter=steps, acceleration=acceleration
            ),
            rtol=1e-4,
        )
    v = normal(size * size // 25)
    simplex = pyproximal.Simplex(len(v), 1.0)
    for name, ours, peer in (
        ("soft_threshold", lambda: soft_threshold(v, f.penalty), lambda: penalty.prox(v, 1.0)),
        ("project_simplex", lambda: project_simplex(v), lambda: simplex.prox(v, 1.0)),
    ):
        yield agree(f"{name}, {len(v):,} entries", ours, "PyProximal", peer, rtol=1e-4)


def agree(work, ours, peer_name, peer, rtol=1e-8):
    expected = peer()
    assert np.linalg.norm(ours() - expected) <= rtol * np.linalg.norm(expected), work
    target = None if peer_name in (BY_HAND, "NumPy") else 2
    return race(work, ours, peer_name, peer, target=target, seconds=0.3)


def after(rule, steps):
    return next(islice(rule, steps, None))


def normal(*shape):
    return np.random.default_rng(7).standard_normal(shape)


def positive_definite(size):
    factor = normal(size, size)
    return factor @ factor.T / size + np.eye(size)

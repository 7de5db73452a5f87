"""Problems with known minimisers, each as one function that returns the value and gradient."""

import numpy as np
from scipy.optimize import minimize as scipy_minimize
from scipy.optimize import rosen, rosen_der
from scipy.special import expit

METHODS = ["lbfgs", "cg", "newton", "gd", "adaptive", "momentum", "nesterov"]


def exact(f):
    """Pair an analytic f with its gradient, by a complex step."""

    def both(x):
        return f(x), np.array([f(x + 1e-150j * axis).imag * 1e150 for axis in np.eye(len(x))])

    return both


def rosenbrock(x):
    return rosen(x), rosen_der(x)


def rosenbrock_pairs(x):
    """Independent copies of Rosenbrock's function, cheap at any size."""
    a, b = x[::2], x[1::2]
    bend, offset, gradient = b - a * a, 1 - a, np.empty_like(x)
    gradient[::2], gradient[1::2] = -400 * a * bend - 2 * offset, 200 * bend
    return 100 * (bend @ bend) + offset @ offset, gradient


def symmetric(curvatures, rng):
    """A matrix with these eigenvalues, along random axes."""
    axes = np.linalg.qr(rng.normal(size=(len(curvatures),) * 2))[0]
    return axes * curvatures @ axes.T


def quadratic(curvatures, best, rng):
    Q = symmetric(curvatures, rng)
    return lambda x: ((x - best) @ Q @ (x - best) / 2, Q @ (x - best))


def springs(size):
    """A chain of coupled variables with condition number 41, and its minimiser."""
    rest = np.cos(np.arange(size) ** 2.0)

    def both(x):
        stretch = x - rest
        tension, gradient = 10 * np.diff(stretch), stretch.copy()
        gradient[1:] += tension
        gradient[:-1] -= tension
        return stretch @ gradient / 2, gradient

    return both, rest


def logistic(samples, features, ridge=1e-3, shared=0.0, decades=0.0, seed=0):
    """Logistic regression, and its minimiser by plain Newton steps.

    `shared` correlates the features, and `decades` spreads their units.
    """
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(samples, features)) + shared * rng.normal(size=(samples, 1))
    y = np.sign(2 * X @ rng.normal(size=features) / features**0.5 + rng.logistic(size=samples))
    Z = X * y[:, None] * 10 ** rng.uniform(-decades, decades, features)

    def both(w):
        margins = Z @ w
        loss = np.logaddexp(0, -margins).mean() + ridge / 2 * w @ w
        return loss, ridge * w - Z.T @ expit(-margins) / samples

    w = np.zeros(features)
    for _ in range(25):
        weights = expit(Z @ w) * expit(-Z @ w) / samples
        w = w - np.linalg.solve(Z.T * weights @ Z + ridge * np.eye(features), both(w)[1])
    return both, w


def everyday(seed=0):
    """Yield a name, a function, a start and the minimiser."""
    rng = np.random.default_rng(seed)
    fits = {
        "logistic, 5": logistic(200, 5, seed=seed),
        "logistic, 20": logistic(400, 20, seed=seed),
        "logistic, 100": logistic(500, 100, seed=seed),
        "logistic, 30 correlated": logistic(500, 30, 1e-4, shared=2, seed=seed),
        "logistic, 20 in mixed units": logistic(400, 20, 1e-4, decades=1, seed=seed),
    }
    valleys = {f"Rosenbrock, {n}": (rosenbrock, np.ones(n)) for n in (2, 10, 30)}
    for name, (f, best) in (fits | valleys).items():
        yield f"{name}, from zero", f, np.zeros(len(best)), best
        yield f"{name}, from 1e-8", f, 1e-8 * rng.normal(size=len(best)), best
        yield f"{name}, from random", f, rng.uniform(0, 2, len(best)), best


def scipy_to_reach(f, x0, best, error, method="L-BFGS-B"):
    """Run SciPy until it is within `error` of `best` in every entry, or can do no better."""

    def stop_when_close(x):
        if abs(x - best).max() <= error:
            raise StopIteration

    options = {"gtol": 0, "ftol": 0} if method == "L-BFGS-B" else {"gtol": 0}
    return scipy_minimize(f, x0, jac=True, method=method, options=options, callback=stop_when_close)

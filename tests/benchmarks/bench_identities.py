"""The catalogue beside the same formulas in NumPy, and beside autograd."""

import time
from dataclasses import replace
from functools import partial

import autograd
import numpy as np
import sympy

from nablabook import catalogue
from nablabook.formulas import Program, evaluate, read, read_definition, typeset, variables, walk
from tests.benchmarks.harness import Row, duration, race
from tests.identities.autodiff_models import MODELS

FORMULA = "x * log(x) + sqrt(1 + x**2) - exp(-x) / 3"


def layer_norm_by_hand(X, G, gamma, beta, eps):
    C = X - X.mean(axis=1, keepdims=True)
    s = np.sqrt((C * C).mean(axis=1, keepdims=True) + eps)
    X_hat, H = C / s, G * gamma
    return (H - H.mean(axis=1, keepdims=True) - X_hat * (H * X_hat).mean(axis=1, keepdims=True)) / s


def softmax_by_hand(Z, G):
    P = np.exp(Z - Z.max(axis=1, keepdims=True))
    P /= P.sum(axis=1, keepdims=True)
    return P * (G - (G * P).sum(axis=1, keepdims=True))


BY_HAND = {
    "trace-quadratic": lambda W, A, B: A.T @ W @ B.T + A @ W @ B,
    "squared-frobenius-norm": lambda W: 2 * W,
    "log-determinant": lambda X: np.linalg.inv(X).T,
    "softmax-backward": softmax_by_hand,
    "layer-norm-input": layer_norm_by_hand,
}


def inputs_of(entry, size):
    rng, sizes = np.random.default_rng(size), dict.fromkeys("mnkpqr", size)
    return {name: space.draw(rng, sizes) for name, space in entry.given.items()}


def unchecked(entry, inputs):
    """The derivative without the check of its assumptions."""
    return partial(entry._derivative, entry._parsed.inputs.checked(inputs))


def rows():
    start = time.perf_counter()
    held = sum(bool(replace(entry).verify()) for entry in catalogue.values())
    seconds = time.perf_counter() - start
    work = f"Read and verify all {len(catalogue)} identities, with every step"
    yield Row(
        work, duration(seconds), target="≤ 10 s", met=seconds <= 10 and held == len(catalogue)
    )

    for name, by_hand in BY_HAND.items():
        entry = catalogue[name]
        inputs = inputs_of(entry, 500)
        peer = partial(by_hand, **inputs)
        work = f"`.derivative` of {name}, 500×500"
        yield race(f"{work}, checks aside", unchecked(entry, inputs), "NumPy", peer, target=1 / 1.2)
        yield race(f"{work}, with checks", partial(entry.derivative, **inputs), "NumPy", peer)

    for name in ("cross-entropy-batch", "layer-norm-input", "attention-queries", "cholesky"):
        for size in (5, 500):
            entry = catalogue[name]
            inputs = inputs_of(entry, size)

            def model(x, entry=entry, inputs=inputs):
                return MODELS[entry.id](**inputs | {entry.wrt: x})

            yield race(
                f"`.derivative` of {name}, {size}×{size}, with checks",
                partial(entry.derivative, **inputs),
                "autograd",
                partial(autograd.grad(model), inputs[entry.wrt]),
            )

    yield race("`read` a formula", partial(read, FORMULA), "SymPy", partial(sympy.sympify, FORMULA))
    yield race(
        "`typeset` a formula",
        partial(typeset, FORMULA),
        "SymPy",
        lambda: sympy.latex(sympy.sympify(FORMULA)),
    )
    yield race(
        "`read_definition`",
        partial(read_definition, f"y = {FORMULA}"),
        "SymPy",
        partial(sympy.sympify, f"Eq(y, {FORMULA}, evaluate=False)"),
    )
    for terms in (3, 300):
        text = long_sum(terms)
        tree, expression = read(text), sympy.sympify(text)
        yield race(
            f"`walk`, {terms} terms",
            lambda tree=tree: list(walk(tree)),
            "SymPy",
            lambda expression=expression: list(sympy.preorder_traversal(expression)),
        )
        yield race(
            f"`variables`, {terms} terms",
            partial(variables, tree),
            "SymPy",
            lambda expression=expression: expression.free_symbols,
        )
        yield race(
            f"Build and call a `Program`, {terms} terms",
            lambda tree=tree: Program([tree], {"x": ()})({"x": 0.5}),
            "SymPy's lambdify",
            lambda expression=expression: sympy.lambdify("x", expression)(0.5),
        )
    for count in (10, 10**6):
        x = np.linspace(1, 2, count)
        yield race(
            f"`evaluate` a formula at {count:,} points",
            partial(evaluate, FORMULA, {"x": x}),
            "SymPy's lambdify",
            lambda x=x: sympy.lambdify("x", sympy.sympify(FORMULA))(x),
        )


def long_sum(terms):
    return " + ".join(f"sin({k} * x)" for k in range(2, terms + 2))


def tenfold():
    def batch(name):
        def run(size):
            entry, rng = catalogue[name], np.random.default_rng(0)
            sizes = dict.fromkeys("nkp", 256) | {"m": size}
            entry.derivative(**{key: space.draw(rng, sizes) for key, space in entry.given.items()})

        return run

    yield "LayerNorm's backward rule, rows", batch("layer-norm-input"), 4000
    yield "An embedding's backward rule, tokens", batch("embedding"), 4000
    yield "`verify`, draws", lambda size: catalogue["eigenvectors"].verify(draws=size), 3
    yield "`read`, terms", lambda size: read(long_sum(size)), 50
    yield "`typeset`, terms", lambda size: typeset(long_sum(size)), 50
    yield "`evaluate`, points", lambda size: evaluate(FORMULA, {"x": np.ones(size)}), 10**6

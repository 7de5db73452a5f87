"""A ReLU network with its backward pass, in any precision."""

import numpy as np

from tests.derivatives.awkward import Case


def network(seed, sizes, batch, dtype=np.float64):
    """Return a cross-entropy loss that computes in `dtype`, its gradient, and parameters."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((batch, sizes[0])).astype(dtype)
    Y = np.eye(sizes[-1], dtype=dtype)[rng.integers(sizes[-1], size=batch)]
    layers = range(len(sizes) - 1)
    start = {}
    for k in layers:
        start[f"W{k}"] = (rng.standard_normal(sizes[k : k + 2]) / sizes[k] ** 0.5).astype(dtype)
        start[f"b{k}"] = (0.1 * rng.standard_normal(sizes[k + 1])).astype(dtype)

    def forward(p):
        inputs, Z = [], X
        for k in layers:
            inputs.append(np.maximum(Z, 0) if k else X)
            Z = inputs[k] @ p[f"W{k}"].astype(dtype) + p[f"b{k}"].astype(dtype)
        return inputs, Z - np.log(np.exp(Z).sum(axis=1, keepdims=True))

    def loss(p):
        return -(Y * forward(p)[1]).sum() / batch

    def grad(p):
        inputs, logs = forward(p)
        G, found = (np.exp(logs) - Y) / batch, {}
        for k in reversed(layers):
            found[f"W{k}"], found[f"b{k}"] = inputs[k].T @ G, G.sum(axis=0)
            G = G @ p[f"W{k}"].T.astype(dtype) * (inputs[k] > 0)
        return found

    return loss, grad, start


def network_case(seed, sizes, batch, dtype):
    """Return the network as a function of one vector."""
    loss, grad, start = network(seed, sizes, batch, dtype)
    ends = np.cumsum([array.size for array in start.values()])

    def flat(arrays):
        return np.concatenate([arrays[name].ravel() for name in start])

    def f(v):
        parts = zip(start.items(), np.split(v, ends[:-1]), strict=True)
        return loss({name: part.reshape(array.shape) for (name, array), part in parts})

    return Case("ReLU network", f, flat(start), flat(grad(start)))

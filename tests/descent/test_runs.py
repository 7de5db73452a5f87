import numpy as np
import pytest

from nablabook.descent.rules import gradient_descent, momentum
from nablabook.descent.runs import iterations, trace


def test_a_diverging_run_is_abandoned_early():
    calls = []
    run = momentum(lambda x: calls.append(x) or x, np.ones(2), step=3, momentum=0.1)
    assert iterations(run, [0, 0]) is None
    assert len(calls) < 1000


def test_a_run_that_never_arrives_ends_at_the_limit():
    assert iterations(gradient_descent(lambda x: x, 1.0, 2), 0, limit=50) is None
    assert iterations(gradient_descent(lambda x: x, 1.0, 0.5), 0, tol=1e-3, limit=10) == 10
    assert iterations(gradient_descent(lambda x: x, 1.0, 0.5), 0, tol=1e-200) == 665


def test_runs_refuse_what_they_cannot_do():
    with pytest.raises(ValueError, match="200,000,000"):
        trace(gradient_descent(lambda x: x, np.ones(1000), 0.5), 10**6)
    with pytest.raises(ValueError, match="iterates is empty"):
        trace([], 3)
    with pytest.raises(ValueError, match="target must have shape"):
        iterations(gradient_descent(lambda x: x, np.ones(2), 0.5), [[0], [0]])

"""Score the differentiators and the checker on a set of cases."""

import importlib.util
import sys

import numpy as np

from nablabook import check_gradient, gradient, hessian

MISSING = "derivative_suite.py is not in the folder above NABLABOOK_TEST_DATA"


def outside_cases(data):
    """Return the `make_cases` of the suite that lies beside the test data, or None."""
    path = data and data.resolve().parent / "derivative_suite.py"
    if not (path and path.exists()):
        return None
    spec = importlib.util.spec_from_loader("derivative_suite", loader=None)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # An import would leave a bytecode cache beside the data.
    exec(compile(path.read_text(encoding="utf-8"), path, "exec"), module.__dict__)
    return module.make_cases


def assert_unsure(check, cause):
    assert check.verdict == "unsure"
    assert cause in check.message
    assert not check
    assert check.mistake is None


def has_three_digits(value, exact):
    return bool(abs(np.ravel(value) - np.ravel(exact)).max() <= 1e-3 * abs(exact).max())


def faults(case):
    """Yield wrong gradients, down to a ten-thousandth, with the mistake that each one is."""
    yield -case.grad, "sign"
    for size in (1, 1e-2, 1e-4):
        yield case.grad * (1 + size), "factor"
        wrong = case.grad.copy()
        wrong.flat[abs(wrong).argmax()] *= 1 + size
        yield wrong, "entry"
    if getattr(case, "term", None) is not None:
        yield case.grad - case.term, None


def accuracy(cases):
    """Return the share under three digits, the share covered by the error, and the mean calls."""
    scores = {}
    for name, differentiate in (("grad", gradient), ("hess", hessian)):
        rows = []
        for case in cases:
            if (exact := getattr(case, name)) is not None:
                found = differentiate(case.f, case.x)
                covered = np.all(
                    abs(np.ravel(found.value) - exact.ravel()) <= np.ravel(found.error)
                )
                rows.append((not has_three_digits(found.value, exact), covered, found.nfev))
        scores[name] = dict(zip(("poor", "covered", "calls"), np.mean(rows, axis=0), strict=True))
    return scores


def verdicts(cases):
    """Return how the checker fares on right gradients, and on each with a planted fault."""
    rejected, told_apart, named, false = [], [], [], 0
    for case in cases:
        right = check_gradient(case.f, case.grad, case.x)
        rejected.append(not right)
        false += right.verdict == "wrong"
        for wrong, mistake in faults(case):
            check = check_gradient(case.f, wrong, case.x)
            told_apart.append(bool(right) and check.verdict == "wrong")
            named.append(check.verdict == "wrong" and mistake in (None, check.mistake))
            false += bool(check)
    return {
        "rejected": np.mean(rejected),
        "told apart": np.mean(told_apart),
        "named": np.mean(named),
        "false": false,
        "checks": len(rejected) + len(named),
    }

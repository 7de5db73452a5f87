from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nablabook
from nablabook.descent.quadratic import Quadratic, contraction
from nablabook.descent.rules import gradient_descent
from nablabook.descent.runs import iterations
from nablabook.examples import valley

seeds = st.integers(0, 2**32)


def random_quadratic(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 6)
    factor = rng.normal(size=(size, size))
    return Quadratic(factor @ factor.T + np.eye(size), rng.normal(size=size)), rng.normal(size=size)


@given(st.floats(0.01, 10), st.floats(0.01, 1), st.floats(-0.5, 1.5))
def test_contraction_is_the_spectral_radius_of_the_recurrence(curvature, step, alpha):
    recurrence = [[1 + alpha - step * curvature, -alpha], [1, 0]]
    expected = np.abs(np.linalg.eigvals(recurrence)).max()
    assert contraction(curvature, step, alpha) == pytest.approx(expected, abs=1e-7)


@given(seeds, st.floats(0.05, 0.98))
def test_the_closed_form_predicts_a_real_run(seed, share):
    f, x0 = random_quadratic(seed)
    step = share * f.step_ceiling
    run = gradient_descent(f.gradient, x0, step)
    assert f.predicted_iterations(x0, step, 1e-5) == iterations(
        run, np.linalg.solve(f.Q, f.b), 1e-5
    )


@given(seeds)
def test_no_tuning_on_a_grid_beats_the_best(seed):
    f, _ = random_quadratic(seed)
    steps = np.linspace(0.01, 2, 80)[:, None] * f.step_ceiling
    rates = contraction(f.curvatures[:, None, None], steps, np.linspace(0, 1, 80)).max(axis=0)
    for best, others in ((f.best_descent, rates[:, 0]), (f.best_momentum, rates)):
        assert f.rate(best.step, best.momentum) == pytest.approx(best.rate, abs=1e-7)
        assert others.min() >= best.rate - 1e-12


@given(seeds)
def test_least_squares_matches_lstsq(seed):
    rng = np.random.default_rng(seed)
    A, y, x = rng.normal(size=(9, 3)), rng.normal(size=9), rng.normal(size=3)
    f = Quadratic.least_squares(A, y)
    assert f.minimiser == pytest.approx(np.linalg.lstsq(A, y)[0])
    assert f(x) == pytest.approx(np.sum((A @ x - y) ** 2) - y @ y)
    assert f.condition == pytest.approx(np.linalg.cond(A) ** 2)


def test_only_the_symmetric_part_counts():
    assert Quadratic([[2, 2], [0, 2]], [3, 3]).minimiser == pytest.approx([1, 1])


def test_the_callers_arrays_stay_their_own():
    Q, b = np.eye(2), np.ones(2)
    f = Quadratic(Q, b)
    Q[0, 0] = b[0] = 7
    assert f.gradient([1, 1]).tolist() == [0, 0]


def test_predictions_at_the_edges():
    f = Quadratic([[2]], [2])
    assert f.predicted_iterations([1], step=5) == 0
    assert f.predicted_iterations([0], step=0.5) == 1
    assert f.predicted_iterations([0], step=1) is None
    assert f.predicted_iterations([0], step=1e-20) == pytest.approx(np.log(1e8) / 2e-20)
    assert f.predicted_iterations([1e200], step=0.25, tol=1e-200) == 1329
    with pytest.raises(ValueError, match="step is too small"):
        f.predicted_iterations([0], step=5e-324)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Quadratic([[1, 0], [0, -1]]), "Q must be positive definite"),
        (lambda: Quadratic([[1, 1], [1, 1]]), "Q must be positive definite"),
        (lambda: Quadratic([[1, 2, 3]]), "Q must have shape"),
        (lambda: Quadratic([[np.nan]]), "Q must be finite"),
        (lambda: Quadratic([[1]], [1, 2]), "b must have shape"),
        (lambda: Quadratic([[1]]).gradient([1, 2]), "x must have shape"),
        (lambda: Quadratic([[1]]).rate(-1), "step must be positive"),
        (lambda: Quadratic.least_squares([[1, 1]], [1]), "A must have independent columns"),
        (lambda: Quadratic.least_squares(np.ones((1, 5001)), [1]), "5,000 columns"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_the_valley_has_its_closed_forms():
    f, root = valley.VALLEY, np.sqrt(82)
    assert (f.mu, f.L) == pytest.approx((11 - root, 11 + root), rel=1e-14)
    assert (f.best_descent.step, f.best_descent.rate) == pytest.approx((1 / 11, root / 11))


def test_the_valleys_matrix_is_written_once():
    sources = Path(nablabook.__file__).parent.rglob("*.py")
    texts = {path.name: "".join(path.read_text("utf-8").split()) for path in sources}
    matrix = str(valley.VALLEY.Q.astype(int).tolist()).replace(" ", "")
    assert [name for name, text in texts.items() if matrix in text] == ["valley.py"]


def test_the_count_is_flat_around_the_best_step():
    counts = [valley.count(step) for step in (0.0904, 0.09043, 0.0913, 0.0914)]
    assert counts[1] == counts[2] == 104 < min(counts[0], counts[3])


def test_rounding_the_best_step_changes_a_count_near_the_edge():
    assert valley.count(0.115976, 0.165) == 3906


def test_momentum_is_stable_exactly_between_its_two_bounds():
    step = valley.VALLEY.best_momentum.step
    rates = [valley.VALLEY.rate(step, alpha) for alpha in (0.16296, 0.16298, 0.9999, 1.0001)]
    assert [rate < 1 for rate in rates] == [False, True, True, False]


def test_the_race_agrees_with_a_real_run():
    f = Quadratic(np.diag([1, 10_000]))
    assert iterations(gradient_descent(f.gradient, np.ones(2), 2 / 10_001), 0) == 93837

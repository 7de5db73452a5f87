import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from nablabook import conjugate, envelope

seeds = st.integers(0, 2**32)


def samples(seed):
    """An irregular, shuffled grid with repeats, and values of which some are infinite or huge."""
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 30)
    x = (rng.standard_normal(n) * 10.0 ** rng.integers(-2, 3, n)).round(3)
    fx = rng.standard_normal(n) + rng.choice([0, 1]) * x**2
    spoilt = rng.random(n) < rng.choice([0, 0.3])
    spoilt[0] = False
    fx[spoilt] = rng.choice([np.inf, 1e20, 1e60, 1e300], spoilt.sum())
    return x, fx


def lowest_chord(x, fx, at):
    points = [(Fraction(a), Fraction(f)) for a, f in zip(x, fx, strict=True) if f < np.inf]
    at = Fraction(at)
    chords = [
        fa + (fb - fa) * (at - a) / (b - a) for a, fa in points for b, fb in points if a < at < b
    ]
    return float(min([*chords, *(f for a, f in points if a == at), np.inf]))


@given(seeds)
def test_conjugate_equals_brute_force(seed):
    x, fx = samples(seed)
    s = np.random.default_rng(seed).standard_normal((4, 10)) * [[0.1], [1], [10], [1000]]
    expected = (s[..., None] * x - fx).max(axis=-1)
    assert_allclose(conjugate(x, fx, s, beyond="infinite"), expected, rtol=1e-12, atol=1e-12)


@given(seeds)
def test_envelope_equals_the_lowest_chord(seed):
    x, fx = samples(seed)
    expected = [lowest_chord(x, fx, at) for at in x]
    assert_allclose(envelope(x, fx), expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("wall", [1e17, 1e100, np.finfo(float).max])
def test_a_huge_value_does_not_hide_its_neighbours(wall):
    x = np.linspace(-1, 1, 2001)
    fx = np.where(np.arange(2001) % 7 == 3, wall, x**2)
    s = np.linspace(-1.5, 1.5, 31)
    assert_allclose(conjugate(x, fx, s), (s[:, None] * x - fx).max(axis=1), atol=1e-14)


@pytest.mark.parametrize("n", [16_385, 16_386, 50_000])
@pytest.mark.parametrize("noise", [0, 1e-8, 0.1])
def test_long_grids_equal_brute_force(n, noise):
    rng = np.random.default_rng(n)
    x, s = np.sort(rng.uniform(-2, 2, n)), np.linspace(-30, 30, 61)
    fx = x**4 - 3 * x**2 + noise * rng.standard_normal(n)
    assert_allclose(conjugate(x, fx, s, "infinite"), (s[:, None] * x - fx).max(axis=1), atol=1e-12)


def test_a_line_with_rounding_noise_is_its_own_envelope():
    x = np.linspace(-1, 7, 100_001)
    assert_allclose(envelope(x, x / 3 + 0.1), x / 3 + 0.1, atol=1e-14)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [13, 601, 6001])
def test_linear_ends_give_abs_and_the_hinge_their_true_domains(dtype, n):
    x = np.unique(np.r_[np.linspace(-3.1, 3.3, n), 0, 1].astype(dtype))
    s = [-1.01, -1, -0.5, 0, 0.01, 1, 1.01]
    inf = np.inf
    assert_allclose(conjugate(x, abs(x), s, "linear"), [inf, 0, 0, 0, 0, 0, inf], atol=1e-6)
    hinge = np.maximum(0, 1 - x)
    assert_allclose(conjugate(x, hinge, s, "linear"), [inf, -1, -0.5, 0, inf, inf, inf], atol=1e-6)


def test_linear_ends_follow_the_samples_and_not_their_hull():
    # The last segment is flat, so any rising line passes it in the end.
    assert_array_equal(conjugate([-1, 0, 1, 2], [1, 0, 1, 1], [0, 0.25], "linear"), [0, np.inf])


@pytest.mark.parametrize(("s", "end"), [(7, "x = 3"), (-7, "x = -3")])
def test_a_supremum_at_the_end_of_the_grid_needs_beyond(s, end):
    x = np.linspace(-3, 3, 61)
    with pytest.raises(ValueError, match=f"s = {s} .* grid's end at {end}.*beyond"):
        conjugate(x, x**2, [0, s])


@pytest.mark.parametrize("f", [lambda x: -(x**2), lambda x: -abs(x), lambda x: np.cos(x)])
def test_a_supremum_at_both_ends_needs_beyond(f):
    x = np.arange(-30, 31) / 10
    with pytest.raises(ValueError, match="grid's end"):
        conjugate(x, f(x), 0)


@pytest.mark.parametrize("n", [25, 601])
@pytest.mark.parametrize(
    ("f", "low", "high", "s", "end"),
    [
        (lambda x: x**3 - 3 * x, -1.9, 3, 0, -1.9),
        (lambda x: 3 * x - x**3, -3, 1.9, 0, 1.9),
        (lambda x: x**2 - x**4 / 10, -3, 3, 0, -3),
        (lambda x: x**4 - 8 * x**2 + x, -1.4, 3, 0, -1.4),
        (lambda x: np.sqrt(abs(x)), -4, 4, 0.4, 4),
    ],
)
def test_a_peak_inside_is_not_trusted_while_an_end_climbs(f, low, high, s, end, n):
    x, wide = np.linspace(low, high, n), np.linspace(-20, 20, 4001)
    gain = s * x - f(x)
    assert max(gain[0], gain[-1]) < gain.max() < (s * wide - f(wide)).max() - 1
    with pytest.raises(ValueError, match=f"still climbing at the grid's end at x = {end}"):
        conjugate(x, f(x), s)
    assert conjugate(x, f(x), s, "infinite") == pytest.approx(gain.max())


@given(seeds)
def test_a_slope_is_refused_just_when_an_end_tops_its_tenth_of_the_samples(seed):
    rng = np.random.default_rng(seed)
    x, s = np.sort(rng.uniform(-3, 3, 51)), rng.uniform(-4, 4)
    fx = x**2 + 2 * np.sin(rng.uniform(0, 5) * x)
    gain = s * x - fx
    if gain[:6].argmax() == 0 or gain[-6:].argmax() == 5:
        with pytest.raises(ValueError, match="grid's end"):
            conjugate(x, fx, s)
    else:
        assert conjugate(x, fx, s) == pytest.approx(gain.max())


@pytest.mark.parametrize("seed", range(10))
def test_noise_in_the_last_segment_needs_no_beyond(seed):
    x, s = np.linspace(-3, 3, 601), np.linspace(-3, 3, 7)
    fx = x**2 + 0.1 * np.random.default_rng(seed).standard_normal(x.size)
    assert_allclose(conjugate(x, fx, s), (s[:, None] * x - fx).max(axis=1))


BLURRED_ENDS = {
    "two grids joined": np.r_[np.linspace(-3, 3, 601), np.nextafter(3, 4), np.nextafter(-3, -4)],
    "fine, in single precision": np.linspace(-3, 3, 1_000_001, dtype=np.float32),
}


@pytest.mark.parametrize("x", BLURRED_ENDS.values(), ids=BLURRED_ENDS)
def test_a_tiny_end_segment_does_not_blur_the_end_slope(x):
    found = conjugate(x, abs(x), [-1.001, -1, 1, 1.001], "linear")
    assert_allclose(found, [np.inf, 0, 0, np.inf], atol=1e-6)
    assert conjugate(x, x**2, 5.9) == pytest.approx(5.9**2 / 4)
    with pytest.raises(ValueError, match="grid's end"):
        conjugate(x, x**2, 6.1)


@pytest.mark.parametrize("n", [101, 4001, 100_001])
@pytest.mark.parametrize("reach", [35, 38, 45, 60, 100])
def test_a_slope_that_is_reached_to_rounding_is_in_the_domain(n, reach):
    x = np.linspace(-reach, reach, n)
    found = conjugate(x, 1000 + np.logaddexp(0, x), [-1e-6, 0, 1, 1 + 1e-6], "linear")
    assert_allclose(found, [np.inf, -1000, -1000, np.inf])


def test_the_envelope_climbs_a_wall_too_steep_for_a_float():
    wall = np.finfo(float).max
    found = envelope([-0.25, 0, 0.25, 0.5, 0.75, 1], [wall, wall, 0, wall, wall, np.inf])
    assert_allclose(found, [wall, wall / 2, 0, wall / 2, wall, np.inf])


@pytest.mark.parametrize("beyond", [None, "linear", "infinite"])
def test_infinite_ends_need_no_beyond(beyond):
    assert_array_equal(conjugate([-2, -1, 1, 2], [np.inf, 0, 0, np.inf], [-5, 9], beyond), [5, 9])


def test_shapes_follow_s_and_inputs_are_left_alone():
    x, fx = np.array([-1.0, 0, 1]), np.array([1.0, 0, 1])
    assert conjugate(x, fx, 0.5) == 0
    assert np.shape(conjugate(x, fx, 0.5)) == ()
    assert conjugate(x, fx, 2, "linear") == np.inf
    assert conjugate(x, fx, []).shape == (0,)
    envelope(x, fx)[:] = 9
    assert_array_equal([x, fx], [[-1, 0, 1], [1, 0, 1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], [], 0), "x must hold at least one"),
        (([0, 1], [0], 0), "fx must have shape"),
        (([[0, 1]], [[0, 1]], 0), "x must have shape"),
        (([0, np.inf], [0, 1], 0), "x must be finite"),
        (([-1e308, 1e308], [0, 1], 0), "x spans more than a float"),
        (([0, 1], [0, np.nan], 0), r"fx\[1\] is nan"),
        (([0, 1], [0, -np.inf], 0), r"fx\[1\] is -inf"),
        (([0, 1], [np.inf, np.inf], 0), "finite somewhere"),
        (([0, 1], [0, 1], np.nan), "s must be finite"),
        (([0, 1], [0, 1], 1, "flat"), "beyond must be"),
        (([0], [0], 1), "grid's end"),
        (([0, 1, 2], [0, np.inf, 0], 0, "linear"), "two finite samples"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        conjugate(*arguments)


def test_conjugate_does_not_load_sympy():
    code = (
        "import sys, nablabook; nablabook.conjugate([0, 1, 2], [0, 1, 0], 0, 'infinite');"
        "sys.exit('sympy' in sys.modules or 'mpmath' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_grid_over_every_order_of_magnitude():
    x = np.geomspace(1e-290, 1e290, 3000)
    fx, s = np.sin(np.log(x)) - np.log(x), -np.geomspace(1e-200, 1e10, 50)
    assert_allclose(conjugate(x, fx, s), (s[:, None] * x - fx).max(axis=1), rtol=1e-12)

"""Cheap differences for an optimiser to call at every iteration, on a float64 vector."""

import math
from collections.abc import Callable

import numpy as np

from nablabook.arrays import Array

from .noise import Noise, noise_near
from .sampling import EPSILON, Axis, Sampler, quiet
from .slopes import differentiate
from .variables import Variables

# A good step makes the second difference, or else the first, this many times the noise.
BEND, RISE = 400.0, 1e9
ATTEMPTS = 4
LEAST, MOST = 1024 * EPSILON, 0.01  # a step, as a share of the variable's size
# A forward difference will do while some first difference is this many times the noise.
STEEP = 1e7
MAX_FORWARD_CALLS = 10  # in a row, before the curvatures are measured again


class RunningGradient:
    """Central differences whose steps follow the slope and curvature met in the last call.

    A call costs about 2n evaluations of `f`, and a few more when the scale of `f` has changed.
    `error` then holds the likely error of each entry. It is a rougher figure than that of
    `gradient`, and too small within a step of a kink.

    While `hurried` is set, calls far from a stationary point take forward differences, for n
    evaluations. `was_forward` says whether the last call did; `error` is then too small if a
    curvature has grown since the last central difference.

    Examples
    --------
    >>> grad = RunningGradient(lambda x: 1e6 + x @ x)
    >>> grad(np.array([1.0, 2.0])).round(4)
    array([2., 4.])
    """

    def __init__(self, f: Callable[[Array], float]) -> None:
        self.f = f
        self.error: Array = np.zeros(0)
        self._slopes: Array = np.zeros(0)
        self._curvatures: Array = np.zeros(0)
        self._curvature_bounds: Array = np.zeros(0)
        self._excess_noise, self._measured_at = 0.0, math.nan
        self.hurried = self.was_forward = False
        self._forward_calls_left = 0

    def __call__(self, x: Array, fx: float | None = None) -> Array:
        """Return the gradient at `x`, given `fx` = f(x) if that is known."""
        sampler = Sampler(self.f, Variables(x), scalar=True, known=fx)
        if self._slopes.size != x.size:
            self._slopes, self._curvatures = np.zeros(x.size), np.zeros(x.size)
            self._forward_calls_left = 0
        if not np.isfinite(sampler.centre[0]):
            self.error = np.full(x.size, np.inf)
            return np.full(x.size, np.nan)
        with quiet():
            noise = self._noise(sampler)
            reach = max(1e-4 * float(abs(x).max()), 1)
            self.was_forward = self.hurried and self._go_forward(sampler, noise, reach)
            if not self.was_forward:
                found = np.array([self._entry(sampler, i, noise, reach) for i in range(x.size)])
                self._slopes, self._curvatures, self.error = found.T
                # A curvature that the noise hid may be as large as this.
                self._curvature_bounds = abs(self._curvatures) + self.error**2 / (4 * noise)
                self._forward_calls_left = MAX_FORWARD_CALLS
        return np.array(self._slopes)

    def _go_forward(self, sampler: Sampler, noise: float, reach: float) -> bool:
        """Update the slopes by forward differences, if f is steep enough for them to be right."""
        if not self._forward_calls_left:
            return False
        self._forward_calls_left -= 1
        steps, size = np.sqrt(BEND * noise / self._curvature_bounds), abs(sampler.x)
        steps = np.minimum(np.maximum(steps, LEAST * size), MOST * np.maximum(size, reach))
        steps = (sampler.x + steps) - sampler.x
        if not abs(steps * self._slopes).max() > 3 * STEEP * noise:
            return False
        rises = np.array([sampler.along_axis(i, [t])[0] for i, t in enumerate(steps.tolist())])
        rises -= sampler.centre[0]
        if not STEEP * noise < abs(rises).max() < math.inf:
            return False
        self._slopes = rises / steps - self._curvatures * steps / 2
        self.error = 4 * noise / steps + self._curvature_bounds * steps
        return True

    def _noise(self, sampler: Sampler) -> float:
        """Predict the noise from rounding, and measure it again once f has changed greatly."""
        size = abs(float(sampler.centre[0])) + 1e-300
        terms = np.fmax(abs(sampler.x * self._slopes), 0)  # a NaN counts as 0
        rounding = EPSILON * (size + terms.sum() / terms.size)
        change = 1e2 if self._excess_noise else 1e4
        if not 1 / change < size / self._measured_at < change:
            measured = float(noise_near(sampler).level[0])
            self._excess_noise = measured if measured > 4 * rounding else 0.0
            self._measured_at = size
        return max(float(rounding), self._excess_noise)

    def _entry(
        self, sampler: Sampler, entry: int, noise: float, reach: float
    ) -> tuple[float, float, float]:
        """Return one entry's slope, curvature and error."""
        axis, fx = Axis(sampler, entry), float(sampler.centre[0])
        least, most = max(LEAST * axis.size, 1e-150), MOST * max(axis.size, reach)
        step = _best_step(self._slopes[entry], self._curvatures[entry], noise)
        if not step < math.inf:
            step = 1e-6 * (axis.size or 1) if not self.error.size else most
        for _ in range(ATTEMPTS):
            step = (axis.size + min(max(step, least), most)) - axis.size
            above, below = (value - fx for value in axis.evaluate([step, -step]))
            slope, curvature = (above - below) / (2 * step), (above + below) / step / step
            if not math.isfinite(curvature):
                step = min(step, axis.size or step) / 1e4
                continue
            best = _best_step(slope, curvature, noise)
            if step / 16 <= min(max(best, least), most) <= step * 16:
                return slope, curvature, 4 * noise / step
            step = min(best, max(1e4 * step, 1e-6))
        self._measured_at = math.nan
        careful = differentiate(axis, 1, Noise(np.array([noise])))
        return careful.value[0], careful.change[0], careful.error[0]


def _best_step(slope: float, curvature: float, noise: float) -> float:
    inverse = max(abs(slope) / (RISE * noise), math.sqrt(abs(curvature) / BEND) / math.sqrt(noise))
    return float(1 / inverse) if inverse else math.inf


def gradient_change(grad: Callable[[Array], Array], x: Array, move: Array, gx: Array) -> Array:
    """Approximate the Hessian times a small `move`, from one gradient and `gx` = grad(x).

    The difference is forward, so its error is proportional to the square of `move`. It is taken
    backward if x + move is outside the domain.

    Examples
    --------
    >>> x = np.array([1.0, 2.0])
    >>> gradient_change(lambda x: 3 * x, x, np.array([0.5, 0.0]), 3 * x)
    array([1.5, 0. ])
    """
    change = grad(x + move) - gx
    return change if np.isfinite(change).all() else gx - grad(x - move)


def hessian_from_gradient(grad: Callable[[Array], Array], x: Array) -> Array:
    """Return a symmetric Hessian from central differences of about 2n gradients.

    It is good enough for Newton's method, and carries no estimate of its error: for that, take
    the `jacobian` of the gradient. An entry is NaN if no nearby gradient gives it a value.

    Examples
    --------
    >>> hessian_from_gradient(lambda x: x**3, np.array([1.0, 2.0])).round(6)
    array([[ 3.,  0.],
           [ 0., 12.]])
    """
    with quiet():
        gx = np.array(grad(x.copy()))
        columns = np.array([_column(grad, x, gx, entry) for entry in range(x.size)])
    return np.asarray((columns + columns.T) / 2)


def _column(grad: Callable[[Array], Array], x: Array, gx: Array, entry: int) -> Array:
    """Try steps for several scales of x, until the differences to either side agree."""
    size, top = abs(float(x[entry])), float(abs(x).max())
    scales = [max(size, min(top, 1)), size, max(size, 1), top, 1e-4 * size, 100 * max(size, 1)]
    best, least = np.full(x.size, np.nan), math.inf
    for step in dict.fromkeys(1e-5 * scale for scale in scales if scale):
        move = np.zeros(x.size)
        move[entry] = (size + step) - size
        forward, backward = gradient_change(grad, x, move, gx), -gradient_change(grad, x, -move, gx)
        # Equal differences are those of a straight line, or both came from one side.
        lopsided = np.array_equal(forward, backward) and step > 1e-3 * size > 0
        doubt = (abs(forward - backward).max() + EPSILON * abs(gx).max()) / abs(forward).max()
        if (worst := max(float(doubt), 1e-4 * lopsided)) < least:
            best, least = (forward + backward) / (2 * move[entry]), worst
        elif least == math.inf and np.isfinite(forward + backward).all():
            best = np.zeros(x.size)  # the gradient did not change
        if least < 1e-4:
            break
    return best

"""Call the user's function safely: on copies, counting, and with NaN where it is undefined."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array, float_array

from .variables import Variables

EPSILON = float(np.finfo(np.float64).eps)
SINGLE_EPSILON = float(np.finfo(np.float32).eps)


class Sampler:
    """A function of one vector, made from f. `centre` holds f(x), flattened.

    Once `mirror` is set, every point is made symmetric before f sees it. Once `thrifty` is set,
    searches do not spend calls on the last digit, which only a verdict needs.
    """

    def __init__(
        self,
        f: Callable[..., Any],
        variables: Variables,
        *,
        scalar: bool,
        known: float | None = None,
    ) -> None:
        if not callable(f):
            raise TypeError(f"f must be a function, not a {type(f).__name__}")
        self.f, self.variables, self.x = f, variables, variables.values
        self.mirror: NDArray[np.intp] | None = None
        self.failure: Exception | None = None
        self.thrifty = False
        returned, self.narrow = call_at(f, variables) if known is None else (known, False)
        self.nfev = 1 + self.narrow
        value = float_array(returned, "f(x)", allow="anything")
        if scalar and value.size != 1:
            raise ValueError(
                f"f(x) must be a single number, but it has shape {value.shape}; "
                "a function with several outputs has a Jacobian"
            )
        if value.size == 0:
            raise ValueError("f(x) must have at least one entry, but it is empty")
        self.shape: tuple[int, ...] = () if scalar else value.shape
        self.centre: Array = value.flatten()
        self.single_output = value.size == 1
        self.takes_vector = (
            not (self.narrow or variables.is_dict) and len(variables.blocks[0].shape) == 1
        )

    def __call__(self, point: Array) -> Any:
        """Evaluate at a point, which f may overwrite. One output gives a float, more a vector."""
        self.nfev += 1
        if self.mirror is not None:
            point = (point + point[self.mirror]) / 2
        try:
            value = self.f(
                point if self.takes_vector else self.variables.argument(point, narrow=self.narrow)
            )
            if self.single_output and isinstance(value, float):
                return value
            outputs = float_array(value, "f(x)", allow="anything").reshape(self.centre.size).copy()
        except Exception as error:  # Any failure close to x marks the edge of the domain.
            self.failure = error
            outputs = np.full(self.centre.size, np.nan)
        return outputs[0] if self.single_output else outputs

    def along_axis(self, entry: int, steps: list[float]) -> list[Any]:
        """Evaluate with one entry of x moved by each step."""
        x, values = self.x, []
        origin = x.item(entry)
        for t in steps:
            point = x.copy()
            point[entry] = origin + t
            values.append(self(point))
        return values


def call_at(function: Callable[..., Any], variables: Variables) -> tuple[Any, bool]:
    """Call a function on a copy of x, and say whether that had to be in x's own precision.

    Float32 input is widened, which gains eight digits, unless the function refuses it.
    """
    narrow = variables.epsilon > EPSILON
    if narrow:
        with suppress(Exception):
            return function(variables.argument(variables.values.copy())), False
    return function(variables.argument(variables.values.copy(), narrow=narrow)), narrow


class Line:
    """The values of f at x + t·direction, each computed once.

    `size` is the t that moves every moving entry by its own size or more.
    """

    def __init__(self, sampler: Sampler, direction: Array) -> None:
        self.sampler, self.direction = sampler, direction
        moving = direction != 0
        self.size = float(abs(sampler.x[moving] / direction[moving]).max(initial=0))
        self.known: dict[float, Any] = {}

    def evaluate(self, steps: list[float]) -> list[Any]:
        return [self.sampler(self.sampler.x + t * self.direction) for t in steps]

    def values(self, steps: list[float]) -> Array:
        """Return a row of outputs for each step."""
        known = self.known
        if new := [t for t in steps if t not in known]:
            known.update(zip(new, self.evaluate(new), strict=True))
        return np.array([known[t] for t in steps]).reshape(len(steps), -1)

    def value(self, t: float) -> Any:
        """Return what the sampler gives for one step."""
        if t not in self.known:
            (self.known[t],) = self.evaluate([t])
        return self.known[t]

    def is_undefined(self, t: float) -> bool:
        value = self.value(t)
        return not (math.isfinite(value) if isinstance(value, float) else np.isfinite(value).any())


class Axis(Line):
    """The line on which one entry of x moves."""

    def __init__(self, sampler: Sampler, entry: int) -> None:
        self.sampler, self.entry = sampler, entry
        self.origin: float = sampler.x.item(entry)
        self.size = abs(self.origin)
        self.known = {}

    def evaluate(self, steps: list[float]) -> list[Any]:
        return self.sampler.along_axis(self.entry, steps)


class Diagonal(Line):
    """The line on which two entries of x move, each at its own rate."""

    def __init__(self, sampler: Sampler, entries: tuple[int, int], rates: list[float]) -> None:
        self.sampler = sampler
        self.moves = [(k, sampler.x.item(k), rates[k]) for k in entries]
        self.size = max(abs(origin / rate) for _, origin, rate in self.moves)
        self.known = {}

    def evaluate(self, steps: list[float]) -> list[Any]:
        sampler, values = self.sampler, []
        (i, x_i, rate_i), (j, x_j, rate_j) = self.moves
        for t in steps:
            point = sampler.x.copy()
            point[i], point[j] = x_i + t * rate_i, x_j + t * rate_j
            values.append(sampler(point))
        return values


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the warnings of points that the caller never asked for."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield

"""Read a user's constraint functions and their multipliers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_array

type Function = Callable[[Any], Any]
type Constraints = Function | Sequence[Function] | None


def listed(constraints: Constraints, name: str) -> Sequence[Function]:
    """One, several or no constraint functions as a sequence of them."""
    if constraints is None:
        return []
    parts: Sequence[Any] = constraints if isinstance(constraints, list | tuple) else [constraints]
    for part in parts:
        if not callable(part):
            raise TypeError(f"{name} must be a function or a list of functions, not {part!r}")
    return parts


def amounts(values: Any, name: str) -> Array:
    """What the function `name` returned, as floats. A comparison would pass for 0 or 1."""
    array = float_array(values, f"{name}(x)", allow="anything")
    if name != "f" and np.asarray(values).dtype == bool:
        example = "1 - x for x >= 1" if name == "g" else "x - 1 for x == 1"
        raise TypeError(f"{name} must return a number, not True or False: write {example}")
    return array


def stacked(constraints: Constraints, name: str) -> Callable[[Any], Array]:
    """One function that returns all the values of one, several or no constraint functions."""
    parts = listed(constraints, name)

    def values(x: Any) -> Array:
        pieces = [amounts(part(x), name).ravel() for part in parts]
        return np.concatenate(pieces) if pieces else np.empty(0)

    return values


def one_each(multipliers: ArrayLike | None, name: str, count: int, owner: str) -> Array:
    """The multipliers as a vector with one entry for each of the `count` values of `owner`."""
    vector = np.empty(0) if multipliers is None else float_array(multipliers, name).ravel()
    if len(vector) != count:
        raise ValueError(
            f"{name} must have an entry for each value of {owner}, "
            f"but it has {len(vector)} and {owner} has {count}"
        )
    return vector

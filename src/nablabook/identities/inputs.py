"""The inputs of an identity: draw them at random, or check a caller's against the assumptions."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nablabook.arrays import Array, float_array, whole_number
from nablabook.formulas import Returns, read, variables

from .maps import Lengths, Map
from .spaces import Sizes, Space, Whole, length_formula

type Given = Mapping[str, Space | Map]


class Inputs:
    """The variables, functions and sizes that a set of spaces provides."""

    def __init__(self, given: Given, wrt: str) -> None:
        self.given, self.wrt = given, wrt
        self.spaces = {name: each for name, each in given.items() if isinstance(each, Space)}
        self.maps = {name: each for name, each in given.items() if isinstance(each, Map)}
        if wrt not in self.spaces:
            raise ValueError(f"wrt must be one of the given arrays, but it is {wrt!r}")
        self.direction = "d" + wrt
        self.stacks = [name for name, space in self.spaces.items() if space.stacked]
        self.callables = {
            member: lengths
            for name, family in self.maps.items()
            for member, lengths in family.members(name).items()
        }
        lengths = [length_formula(length) for each in given.values() for length in each.lengths]
        names = dict.fromkeys(name for length in lengths for name in variables(read(length)))
        self.sizes = [name for name in names if not isinstance(given.get(name), Whole)]
        if clash := set(self.sizes) & set(given):
            raise ValueError(f"{clash.pop()} names both a length and an input")
        self.shapes: dict[str, Sequence[object] | Returns] = {
            **{name: _marked(space) for name, space in self.spaces.items()},
            **{name: Returns(lengths) for name, lengths in self.callables.items()},
            self.direction: _marked(self.spaces[wrt]),
            **dict.fromkeys(self.sizes, ()),
        }

    @cached_property
    def size_code(self) -> dict[str, str]:
        """The expression that reads each length off the first array that has it."""
        found: dict[str, str] = {}
        for name, space in self.spaces.items():
            for axis, length in enumerate(space.lengths, -len(space.lengths) * space.stacked):
                found.setdefault(length, f"{name}.shape[{axis}]")
        return found

    def draw(self, rng: np.random.Generator, leading: tuple[int, ...] = ()) -> dict[str, Any]:
        """Return a value for every name, with no two lengths equal, and stacks along `leading`."""
        lengths = 3 + rng.permutation(max(len(self.sizes), 4))
        sizes = dict(zip(self.sizes, lengths.tolist(), strict=False))
        for name, space in self.spaces.items():
            if isinstance(space, Whole):
                sizes[name] = space.draw(rng, sizes)
            elif space.tall:
                m, n = space.lengths
                sizes[n], sizes[m] = sorted((sizes[m], sizes[n]))
        values: dict[str, Any] = {
            name: _drawn(space, rng, sizes, leading)
            for name, space in self.spaces.items()
            if name not in sizes
        }
        for name, family in self.maps.items():
            values.update(zip(family.members(name), family.draw(rng, sizes), strict=True))
        space = self.spaces[self.wrt]
        values[self.direction] = space.project(rng.standard_normal(np.shape(values[self.wrt])))
        return values | sizes

    def checked(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Return a caller's inputs as floats, with the sizes, or name the broken assumption."""
        spaces = self.spaces | {self.direction: self.spaces[self.wrt]}
        sizes = {
            name: whole_number(value, name, minimum=space.least)
            for name, value in inputs.items()
            if isinstance(space := spaces.get(name), Whole)
        }
        arrays = {
            name: _moderate_array(inputs[name], name)
            for name in spaces
            if name in inputs and name not in sizes
        }
        for name, array in arrays.items():
            if array.size == 0:
                raise ValueError(f"{name} must not be empty, but it has shape {array.shape}")
            space = spaces[name]
            extra = array.ndim - len(space.lengths)
            if extra < 0 or (extra and not space.stacked):
                raise _wrong_shape(name, space, array.shape)
            for length, found in zip(space.lengths, array.shape[extra:], strict=True):
                sizes.setdefault(length, found)
        sizes = {name: size for name, size in sizes.items() if name.isidentifier()}
        first = next(iter(self.stacks), "")
        leading = arrays[first].shape[: -len(spaces[first].lengths)] if first else ()
        for name, array in arrays.items():
            _require_shape(name, spaces[name], array.shape, sizes, leading)
            self._require(name, spaces[name], array, sizes)
        functions = {
            name: _checked_callable(inputs[name], name, lengths, sizes)
            for name, lengths in self.callables.items()
            if name in inputs
        }
        return arrays | functions | sizes

    def _require(self, name: str, space: Space, array: Any, sizes: Sizes) -> None:
        if name == self.direction:
            if not space.allows(array):
                assumed = f"{self.wrt} {plain(space.requirement())}"
                raise ValueError(f"{name} breaks the assumption that {assumed} as it moves")
        elif not space.contains(array, sizes):
            assumed = f"{name} {plain(space.requirement())}"
            raise ValueError(f"{name} breaks the assumption that {assumed}")


def plain(phrase: str) -> str:
    """Return a short MyST phrase as plain text."""
    return re.sub(r"[$\\{}]", "", phrase)


def shape_text(space: Space) -> str:
    return str(("...",) * space.stacked + space.lengths).replace("'", "")


def has_finite_norm(array: Array) -> bool:
    """Return whether the sum of squares is finite: one quick pass that also finds any NaN."""
    flat = array.ravel(order="K")
    with np.errstate(all="ignore"):
        return bool(np.isfinite(flat @ flat))


def _moderate_array(value: object, name: str) -> Array:
    array = float_array(value, name, allow="anything")
    if not has_finite_norm(array):
        float_array(array, name)
        raise ValueError(f"{name} is too large: its norm must stay below the limit of 1e154")
    return array


def _marked(space: Space) -> tuple[object, ...]:
    return (...,) * space.stacked + space.lengths


def _drawn(space: Space, rng: np.random.Generator, sizes: Sizes, leading: tuple[int, ...]) -> Any:
    if not space.stacked:
        return space.draw(rng, sizes)
    members = [space.draw(rng, sizes) for _ in range(math.prod(leading))]
    return np.reshape(members, leading + space.shape(sizes))


def _require_shape(
    name: str, space: Space, found: tuple[int, ...], sizes: Sizes, leading: tuple[int, ...]
) -> None:
    wanted = leading * space.stacked + space.shape(sizes)
    # Only the full count of axes, or none of the leading ones, says which of them a mask means.
    if space.broadcasts and len(found) in (len(wanted), len(space.lengths)):
        pairs = zip(reversed(found), reversed(wanted), strict=False)
        if all(length in (1, full) for length, full in pairs):
            return
    if found != wanted:
        ones = ", or length one along any of these axes" * space.broadcasts
        raise _wrong_shape(name, space, found, f" = {wanted}{ones}")


def _wrong_shape(name: str, space: Space, found: tuple[int, ...], detail: str = "") -> ValueError:
    wanted = shape_text(space) + detail
    return ValueError(f"{name} must have shape {wanted}, but it has shape {found}")


def _checked_callable(
    function: object, name: str, lengths: Lengths | None, sizes: dict[str, int]
) -> Callable[..., Any]:
    if not callable(function):
        raise TypeError(f"{name} must be a function, not a {type(function).__name__}")

    def call(*arguments: Any) -> Any:
        # The copies keep a function that works in place from changing the caller's arrays.
        value = function(*(np.array(argument) for argument in arguments))
        shape = np.shape(arguments[0]) if lengths is None else tuple(map(sizes.get, lengths))
        array = float_array(value, f"the value of {name}", shape=shape)
        sizes.update(zip(lengths or (), array.shape, strict=False))
        return array

    return call

"""Lay out a number, an array or a dict of arrays as one vector, and find the way back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nablabook.arrays import Array, float_array, precision_of

type Path = tuple[Any, ...]


@dataclass(frozen=True)
class Block:
    """One array of x: the keys that lead to it, and its place in the vector."""

    path: Path
    shape: tuple[int, ...]
    span: slice
    precision: type[np.floating[Any]]

    @property
    def square(self) -> bool:
        return len(self.shape) >= 2 and self.shape[-1] == self.shape[-2] > 1


class Variables:
    """The entries of x in one vector, `values`."""

    def __init__(self, x: object) -> None:
        self.blocks: list[Block] = []
        parts, size = [], 0
        for path, leaf in leaves(x):
            name = subscript("x", path)
            array = float_array(leaf, name)
            span = slice(size, size + array.size)
            self.blocks.append(Block(path, array.shape, span, precision_of(leaf, name)))
            parts.append(array.ravel())
            size = span.stop
        if size == 0:
            raise ValueError("x must have at least one entry, but it is empty")
        self.values: Array = np.concatenate(parts)
        self.is_dict = isinstance(x, Mapping)
        self.epsilon = max(float(np.finfo(block.precision).eps) for block in self.blocks)

    def argument(self, vector: Array, *, narrow: bool = False) -> Any:
        """Arrange a vector as x was, in float64 or, if `narrow`, in x's own precision."""
        if not (self.is_dict or narrow):
            shape = self.blocks[0].shape
            return vector.reshape(shape) if shape else vector[0]
        return self.nest(
            [
                vector[block.span]
                .reshape(block.shape)
                .astype(block.precision if narrow else np.float64, copy=False)[()]
                for block in self.blocks
            ]
        )

    def arrange(self, table: Array, leading: tuple[int, ...]) -> Any:
        """Arrange a table with a column for each entry of x, whose rows have shape `leading`."""
        return self.nest(
            [table[:, block.span].reshape(leading + block.shape)[()] for block in self.blocks]
        )

    def nest(self, parts: list[Any]) -> Any:
        """Put one part for each block under the keys of x."""
        if not self.is_dict:
            return parts[0]
        tree: dict[Any, Any] = {}
        for block, part in zip(self.blocks, parts, strict=True):
            branch = tree
            for key in block.path[:-1]:
                branch = branch.setdefault(key, {})
            branch[block.path[-1]] = part
        return tree

    def locate(self, entry: int) -> tuple[Path, tuple[int, ...]]:
        """Return the keys and the array index of an entry of the vector."""
        block = next(block for block in self.blocks if entry < block.span.stop)
        return block.path, unravel(entry - block.span.start, block.shape)

    def mirror(self) -> NDArray[np.intp]:
        """For each entry, the one across the diagonal of its symmetric matrix, or else itself."""
        mirror = np.arange(self.values.size)
        for block in self.blocks:
            if block.square:
                across = mirror[block.span].reshape(block.shape).mT.flatten()
                own = self.values[block.span]
                slack = 64 * np.finfo(block.precision).eps * abs(own).max(initial=0)
                if np.all(abs(own - self.values[across]) <= slack):
                    mirror[block.span] = across
        return mirror


def leaves(tree: object, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield everything in nested dicts that is not a dict, with the keys that lead to it."""
    if isinstance(tree, Mapping) and not hasattr(tree, "tocsr"):
        for key, branch in tree.items():
            yield from leaves(branch, (*path, key))
    else:
        yield path, tree


def unravel(entry: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(entry, shape))


def subscript(name: str, path: Path, index: tuple[int, ...] = ()) -> str:
    """Spell an entry as it would be typed, such as x['W'][0, 1]."""
    keys = "".join(f"[{key!r}]" for key in path)
    return name + keys + (str(list(index)) if index else "")

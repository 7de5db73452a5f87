"""The one shape in which every linear and quadratic programme is solved and checked."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nablabook.arrays import Array

type Matrix = Any  # a NumPy array or a SciPy CSR array
type Mask = NDArray[np.bool_]
type Indices = NDArray[np.intp]
type Entries = tuple[Indices, Indices, Array]
type Block = tuple[Matrix, Array]

_SMALL = 40_000
_CROWDED = 0.1
_DUSTY_SPAN = 1e12


class Pair(NamedTuple):
    """A point and one multiplier for each row."""

    x: Array
    y: Array


@dataclass(frozen=True, eq=False)
class Form:
    """Minimise ½xᵀQx + cᵀx with `rows @ x <= rhs`, the rows from `split` on as equalities.

    Every entry is finite. `Q` is None in a linear programme, and otherwise stored like `rows`.
    """

    Q: Matrix | None
    c: Array
    rows: Matrix
    rhs: Array
    split: int
    definite: bool = False  # Q is known to be positive definite
    balanced: bool = False  # the units make the entries near 1, so that "tiny" has a meaning

    @property
    def dense(self) -> bool:
        return isinstance(self.rows, np.ndarray)

    @cached_property
    def columns(self) -> Matrix:
        return self.rows.T

    @cached_property
    def entries(self) -> Entries:
        return nonzero_entries(self.rows)

    @cached_property
    def magnitudes(self) -> Form:
        """The same programme with every entry replaced by its absolute value."""
        Q = None if self.Q is None else abs(self.Q)
        return Form(Q, abs(self.c), abs(self.rows), abs(self.rhs), self.split)

    @cached_property
    def span(self) -> float:
        """The largest magnitude in `rows` over the least that is not zero."""
        sizes = self.magnitudes.rows if self.dense else self.magnitudes.rows.data
        sizes = sizes[sizes > 0]
        return float(sizes.max() / sizes.min()) if sizes.size else 1.0

    @property
    def dusty(self) -> bool:
        """Whether some entry of `rows` is so far below another that a sum could lose it."""
        return self.span > _DUSTY_SPAN

    def objective(self, x: Array) -> float:
        return float(x @ (self.c if self.Q is None else self.c + self.Q @ x / 2))

    def slope(self, pair: Pair) -> Array:
        """The gradient of the Lagrangian in x."""
        linear: Array = self.c + self.columns @ pair.y
        return linear if self.Q is None else linear + self.Q @ pair.x

    def without_rows(self, dropped: Mask) -> Form:
        """Dropped rows keep their places, and say 0 ≤ 1."""
        rows = rescaled(self.rows, np.where(dropped, 0.0, 1.0), np.ones_like(self.c))
        return replace(self, rows=rows, rhs=np.where(dropped, 1.0, self.rhs))

    def without_objective(self) -> Form:
        return replace(self, Q=None, c=np.zeros_like(self.c), definite=False)


def assemble(
    Q: Matrix | None, c: Array, below: list[Block], equal: list[Block], definite: bool = False
) -> Form:
    """Stack (matrix, right-hand side) blocks, in whichever storage suits their density."""
    blocks = below + equal
    matrices = [matrix for matrix, _ in blocks]
    everything = matrices if Q is None else [Q, *matrices]
    rhs = np.concatenate([side for _, side in blocks])
    cells = len(c) * (len(rhs) + (0 if Q is None else len(c)))
    rows: Matrix
    if cells <= _SMALL or sum(map(_nonzeros, everything)) > _CROWDED * cells:
        rows = np.concatenate([as_dense(matrix) for matrix in matrices])
        Q = None if Q is None else as_dense(Q)
    else:
        rows = sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
        Q = None if Q is None else sparse.csr_array(Q)
    return Form(Q, c, rows, rhs, sum(len(side) for _, side in below), definite)


def as_dense(matrix: Matrix) -> Array:
    dense: Array = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return dense


def nonzero_entries(matrix: Matrix) -> Entries:
    """The row, the column and the value of each nonzero entry, row by row."""
    if isinstance(matrix, np.ndarray):
        i, j = matrix.nonzero()
        return i, j, matrix[i, j]
    stored = matrix.data != 0
    i = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return i[stored], matrix.indices[stored], matrix.data[stored]


def rescaled(matrix: Matrix, left: Array, right: Array) -> Matrix:
    """Return diag(left) @ matrix @ diag(right), stored as `matrix` is."""
    if isinstance(matrix, np.ndarray):
        return left[:, None] * matrix * right
    entries = np.repeat(left, np.diff(matrix.indptr)) * matrix.data * right[matrix.indices]
    return sparse.csr_array((entries, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def selector(count: int, width: int) -> Matrix:
    """The matrix that picks the first `count` of `width` variables."""
    if count * width <= _SMALL:
        return np.eye(count, width)
    return sparse.eye_array(count, width, format="csr")


def _nonzeros(matrix: Matrix) -> int:
    return int(np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz)

"""Decide whether a symmetric matrix is positive semidefinite, whatever its variables' units."""

import math

import numpy as np
from scipy import sparse

from nablabook.duality.form import Matrix, as_dense, rescaled

_ROUNDING_PER_VARIABLE = 1e-13
_MOST_DENSE = 200


def require_semidefinite(Q: Matrix) -> bool:
    """Raise ValueError unless Q, scaled to a unit diagonal, is semidefinite up to rounding.

    Return whether it is definite by more than rounding.
    """
    if Q.shape[0] <= _MOST_DENSE:
        Q = as_dense(Q)
    diagonal = Q.diagonal()
    curved = diagonal.min() > 0
    if not curved:
        _require_flat_rows_empty(Q)
        diagonal = np.where(diagonal > 0, diagonal, 1.0)
    scale = diagonal**-0.5
    unit = rescaled(Q, scale, scale)
    rounding = _ROUNDING_PER_VARIABLE * min(len(scale), 1000)
    if curved and _definite(unit, -rounding):
        return True
    if _definite(unit, rounding):
        return False
    if _definite(unit, 1e-4):
        raise _nonconvex(
            "it has a slightly negative eigenvalue. If that comes from rounding (float32, or "
            "few printed digits), compute Q in float64 or add a little to its diagonal"
        )
    raise _nonconvex("it has a negative eigenvalue")


def _require_flat_rows_empty(Q: Matrix) -> None:
    diagonal = Q.diagonal()
    j = diagonal.argmin()
    if diagonal[j] < 0:
        raise _nonconvex(f"Q[{j}, {j}] is {diagonal[j]:g}")
    coupled = np.flatnonzero((diagonal == 0) & (abs(Q).sum(axis=1) > 0))
    if coupled.size:
        j = coupled[0]
        raise _nonconvex(f"Q[{j}, {j}] is 0 while the rest of that row or column is not")


def _definite(unit: Matrix, shift: float) -> bool:
    size = unit.shape[0]
    if isinstance(unit, np.ndarray):
        from scipy.linalg.lapack import dpotrf

        shifted = unit.copy()
        shifted.ravel()[:: size + 1] += shift
        factor, failed = dpotrf(shifted.T, overwrite_a=True)
        return not failed and math.isfinite(factor[-1, -1])
    if abs(unit).sum(axis=1).max() < 2 + shift:  # diagonally dominant
        return True
    from scipy.sparse.linalg import splu

    # SciPy has no sparse Cholesky, but LU with diagonal pivots has the same signs.
    try:
        factors = splu(
            sparse.csc_array(unit + shift * sparse.eye_array(size)),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
    except RuntimeError:
        return False
    return np.array_equal(factors.perm_r, factors.perm_c) and bool(factors.U.diagonal().min() > 0)


def _nonconvex(cause: str) -> ValueError:
    return ValueError(
        f"the programme is nonconvex: Q must be positive semidefinite, but it is not, as {cause}"
    )

"""Recognise what rounding has left in the constants of a programme."""

from dataclasses import replace

import numpy as np

from nablabook.arrays import Array
from nablabook.duality.certificates import ROUNDING
from nablabook.duality.form import Form, Matrix, Pair
from nablabook.duality.scaling import LITTLE_SAY, fair_units

_ORDINARY_SIZE = 100
_APART = 1e-10
_SINGLE_PRECISION = 1e-6


def without_residue(form: Form, near: Pair) -> Form | None:
    """Read as zero the entries of c and the right-hand side that are rounding residue.

    These are the likes of 0.3 - 0.1 - 0.2: tiny in themselves and tiny beside the solution.
    They can split a vertex into several that no solver tells apart. Beside entries of the
    matrix that are as small, they may be no residue at all.
    """
    if form.dusty:
        return None

    def cleaned(constants: Array, matrix: Matrix, unknowns: Array) -> Array:
        reach = np.minimum(abs(unknowns).max() * matrix.sum(axis=1), _ORDINARY_SIZE)
        return np.where(abs(constants) > ROUNDING * reach, constants, 0)

    rhs = cleaned(form.rhs, form.magnitudes.rows, near.x)
    c = cleaned(form.c, form.magnitudes.columns, near.y)
    unchanged = np.array_equal(rhs, form.rhs) and np.array_equal(c, form.c)
    return None if unchanged else replace(form, c=c, rhs=rhs)


def stands_apart(form: Form, cleaned: Form) -> bool:
    """Whether only right-hand sides were cleaned, and no choice of units explains their size."""
    kept = cleaned.rhs != 0
    if not kept.any() or not np.array_equal(form.c, cleaned.c):
        return False
    sizes = abs(form.rhs) * fair_units(form, LITTLE_SAY).rows
    return bool(sizes[~kept].max() <= _APART * sizes[kept].min())


def marginal(constants: Array, ray: Array) -> bool:
    """Whether the negative sum that a ray makes of the constants could be their rounding."""
    with np.errstate(all="ignore"):
        residue = ROUNDING * min(abs(constants).max(), _ORDINARY_SIZE)
        terms = float(abs(constants) @ abs(ray))
        return bool(-constants @ ray <= max(_SINGLE_PRECISION * terms, float(residue)))

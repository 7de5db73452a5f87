"""What solving a linear or quadratic programme returns."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nablabook.arrays import Array


class Status(StrEnum):
    """What was verified about a programme.

    Examples
    --------
    >>> Status.OPTIMAL == "optimal"
    True
    """

    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    INACCURATE = "inaccurate"


_MESSAGES = {
    Status.OPTIMAL: "The KKT conditions hold and the duality gap is closed.",
    Status.INFEASIBLE: "The constraints, weighted by the ray, add up to a contradiction.",
    Status.UNBOUNDED: "From the feasible point x, the objective falls for ever along the ray.",
    Status.INACCURATE: (
        "Neither an optimum nor a ray passed the checks, so do not rely on x. "
        "Look for nearly parallel constraints or a nearly singular Q."
    ),
}
_MARGINAL = " The margin is so narrow that rounding in the data may be the cause."


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A status and the evidence for it. Entries that have no meaning under it are NaN.

    Attributes
    ----------
    status : Status
        "optimal", "infeasible", "unbounded" or "inaccurate".
    x : ndarray
        A minimiser; if unbounded, a feasible point; if inaccurate, the best point seen.
    fun : float
        The objective at `x`; inf if infeasible and -inf if unbounded.
    multipliers, eq_multipliers : ndarray
        λ ≥ 0 for the rows of `A` and ν for those of `A_eq`, in f + λᵀ(Ax − b) + νᵀ(A_eq x − b_eq).
        Where they are unique, they are minus the derivatives of `fun` in `b` and `b_eq`.
    gap : float
        The distance between the primal objective and the dual one.
    residual : float
        The worst error in a KKT condition, as a fraction of that condition's own terms.
    ray : ndarray or None
        If unbounded, a direction d with Ad ≤ 0, A_eq d = 0, Qd = 0 and cᵀd < 0. If infeasible,
        weights for the rows of `A` (none negative) and then of `A_eq`, under which the rows add
        up to zero and the right-hand sides to a negative number. Its largest magnitude is 1.
    marginal : bool
        Whether the ray settles the matter so narrowly that rounding in the data may be the cause,
        as when supplies and demands in float32 do not quite balance. The status is still true.

    Examples
    --------
    >>> from nablabook import LinearProgram
    >>> found = LinearProgram([1], [[1], [-1]], [0, -1]).solve()
    >>> found
    Solution(status='infeasible', fun=inf, ray=[1, 1])
    >>> found.message
    'The constraints, weighted by the ray, add up to a contradiction.'
    """

    status: Status
    x: Array
    fun: float
    multipliers: Array
    eq_multipliers: Array
    gap: float = np.nan
    residual: float = np.nan
    ray: Array | None = None
    marginal: bool = False

    @property
    def message(self) -> str:
        """The status in words."""
        return _MESSAGES[self.status] + (_MARGINAL if self.marginal else "")

    def __repr__(self) -> str:
        arrays = {
            name: getattr(self, name) for name in ("x", "multipliers", "eq_multipliers", "ray")
        }
        shown = [f"status='{self.status}'", f"fun={self.fun:.6g}"] + [
            f"{name}={_brief(array)}"
            for name, array in arrays.items()
            if array is not None and not np.isnan(array).all()
        ]
        if self.marginal:
            shown.append("marginal=True")
        if self.status is Status.INACCURATE:
            shown.append(f"residual={self.residual:.1e}, gap={self.gap:.1e}")
        return f"Solution({', '.join(shown)})"


def _brief(array: Array) -> str:
    return np.array2string(
        array, 10_000, separator=", ", threshold=10, formatter={"float": "{:.6g}".format}
    )

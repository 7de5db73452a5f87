"""Linear and quadratic programmes that solve themselves, check the answer and know their duals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array, float_scalar
from nablabook.duality.certificates import TOLERANCE, Audit
from nablabook.duality.curvature import require_semidefinite
from nablabook.duality.duals import constrained_dual, linear_dual, substituted_dual
from nablabook.duality.form import Form, Matrix, assemble, rescaled
from nablabook.duality.inputs import read_constraints, read_curvature, read_vector
from nablabook.duality.rays import Infeasible, Unbounded
from nablabook.duality.residue import marginal
from nablabook.duality.search import search
from nablabook.duality.solution import Solution, Status


@dataclass(frozen=True, eq=False, init=False, repr=False)
class _Program:
    c: Array
    A: Matrix
    b: Array
    A_eq: Matrix
    b_eq: Array
    constant: float
    _curvature: Matrix | None = None
    _definite: bool = False

    def __init__(
        self,
        c: ArrayLike,
        A: Matrix | None = None,
        b: ArrayLike | None = None,
        A_eq: Matrix | None = None,
        b_eq: ArrayLike | None = None,
        *,
        constant: float = 0.0,
    ) -> None:
        cost = read_vector(c, "c")
        if not cost.size:
            raise ValueError("c must have an entry for each variable, but it is empty")
        A, b = read_constraints(A, b, "A", "b", len(cost))
        A_eq, b_eq = read_constraints(A_eq, b_eq, "A_eq", "b_eq", len(cost))
        constant = float_scalar(constant, "constant")
        vars(self).update(c=cost, A=A, b=b, A_eq=A_eq, b_eq=b_eq, constant=constant)

    def solve(self) -> Solution:
        """Solve the programme, and report only what a check of the answer confirms.

        "Optimal" means that each KKT condition holds to 1e-12 of the size of its own terms, and
        that the gap is closed. Each condition on a ray holds to 1e-14. A programme whose status
        would change if its data moved by that much may get either status.

        Examples
        --------
        >>> LinearProgram([1, 0], [[-1, 1], [-1, -1]], [-2, 2]).solve()
        Solution(status='optimal', fun=0, x=[0, -2], multipliers=[0.5, 0.5])
        >>> QuadraticProgram([[1, 0], [0, 0]], [0, -1], [[1, 0]], [1]).solve().ray
        array([0., 1.])
        """
        form, k, m = self._form(), len(self.b), len(self.b) + len(self.b_eq)
        with np.errstate(all="ignore"):  # an overflow fails the checks, which is report enough
            found = search(form)
            if isinstance(found, Audit):
                x, y = found.pair.x + 0.0, found.pair.y + 0.0  # no negative zeros
                fun = form.objective(x) + self.constant
                passed = found.within(TOLERANCE) and math.isfinite(fun)
                status = Status.OPTIMAL if passed else Status.INACCURATE
                return Solution(status, x, fun, y[:k], y[k:m], abs(found.gap), found.residual)
        x, y = np.full(len(self.c), np.nan), np.full(m, np.nan)
        if isinstance(found, Infeasible):
            status, fun, constants = Status.INFEASIBLE, np.inf, form.rhs
        elif isinstance(found, Unbounded):
            status, fun, constants, x = Status.UNBOUNDED, -np.inf, form.c, found.start + 0.0
        else:
            return Solution(Status.INACCURATE, x, np.nan, y[:k], y[k:])
        ray = found.ray + 0.0
        return Solution(status, x, fun, y[:k], y[k:], ray=ray, marginal=marginal(constants, ray))

    def _form(self) -> Form:
        A, b = self.A, self.b
        finite = np.isfinite(b)
        if not finite.all():  # such a row says 0 ≤ 1 or 0 ≤ −1, and keeps its place
            A, b = rescaled(A, finite * 1.0, np.ones(len(self.c))), np.where(finite, b, np.sign(b))
        if not len(b) + len(self.b_eq):  # a dual needs a variable, and the solvers a row
            A, b = np.zeros((1, len(self.c))), np.ones(1)
        return assemble(self._curvature, self.c, [(A, b)], [(self.A_eq, self.b_eq)], self._definite)

    def __repr__(self) -> str:
        counts = f"variables={len(self.c)}, inequalities={len(self.b)}, equalities={len(self.b_eq)}"
        return f"{type(self).__name__}({counts})"


class LinearProgram(_Program):
    """Minimise cᵀx + constant subject to Ax ≤ b and A_eq x = b_eq.

    The variables are free: write x ≥ 0 as rows of `A`. HiGHS does the solving.

    Parameters
    ----------
    c : array_like, shape (n,)
    A : array_like or sparse matrix, shape (m, n), optional
        A single row may be a flat list, here and in `A_eq`.
    b : array_like, shape (m,), optional
        An entry inf switches its row off.
    A_eq : array_like or sparse matrix, shape (p, n), optional
    b_eq : array_like, shape (p,), optional
    constant : float
        Added to the objective.

    Examples
    --------
    >>> program = LinearProgram([3, 5], [[-1, 0], [0, -1]], [0, 0], A_eq=[[1, 1]], b_eq=[2])
    >>> program.solve()
    Solution(status='optimal', fun=6, x=[2, 0], multipliers=[0, 2], eq_multipliers=[-3])
    """

    def dual(self) -> LinearProgram:
        """Return the dual as a minimisation, whose optimum is minus this programme's.

        Its variables are the multipliers, λ and then ν. It minimises bᵀλ + b_eqᵀν − constant
        subject to c + Aᵀλ + A_eqᵀν = 0 and λ ≥ 0. The optima need not match if both
        programmes are infeasible.

        Examples
        --------
        >>> dual = LinearProgram([3, 5], [[-1, 0], [0, -1]], [0, 0], [[1, 1]], [2]).dual()
        >>> dual.solve().fun, dual.solve().x
        (-6.0, array([ 0.,  2., -3.]))
        """
        return LinearProgram(**linear_dual(self._form()), constant=0 - self.constant)


class QuadraticProgram(_Program):
    """Minimise ½xᵀQx + cᵀx + constant subject to Ax ≤ b and A_eq x = b_eq.

    daqp solves small dense programmes, and piqp the rest and any on which daqp fails. All the
    arguments but `Q` are those of `LinearProgram`.

    Parameters
    ----------
    Q : array_like or sparse matrix, shape (n, n)
        Only the symmetric part (Q + Qᵀ)/2 counts, so do not pass one triangle of a symmetric
        matrix. It may be singular.

    Raises
    ------
    ValueError
        If Q is not positive semidefinite: KKT points of a nonconvex programme prove nothing.

    Examples
    --------
    >>> QuadraticProgram([[2, 1], [1, 4]], [5, 3], [[-1, 0]], [1]).solve()
    Solution(status='optimal', fun=-4.5, x=[-1, -0.5], multipliers=[2.5])
    """

    Q: Matrix

    def __init__(
        self,
        Q: Matrix,
        c: ArrayLike,
        A: Matrix | None = None,
        b: ArrayLike | None = None,
        A_eq: Matrix | None = None,
        b_eq: ArrayLike | None = None,
        *,
        constant: float = 0.0,
    ) -> None:
        super().__init__(c, A, b, A_eq, b_eq, constant=constant)
        symmetric = read_curvature(Q, len(self.c))
        with np.errstate(all="ignore"):
            definite = require_semidefinite(symmetric)
        vars(self).update(Q=symmetric, _curvature=symmetric, _definite=definite)

    def dual(self) -> QuadraticProgram:
        """Return the dual as a minimisation, whose optimum is minus this programme's.

        Its first variables are the multipliers, λ and then ν. If Q can be inverted safely they
        are the only ones, and the objective is ½rᵀQ⁻¹r + bᵀλ + b_eqᵀν − constant, where
        r = c + Aᵀλ + A_eqᵀν. If Q is singular, or that form would lose digits or fill in a
        large matrix, x follows them: ½xᵀQx replaces the first term, and Qx + r = 0 is a constraint.
        The optima need not match if both programmes are infeasible.

        Examples
        --------
        >>> QuadraticProgram([[2, 1], [1, 4]], [5, 3], [[-1, 0]], [1]).dual().solve()
        Solution(status='optimal', fun=4.5, x=[2.5], multipliers=[0])
        """
        form = self._form()
        data, constant = substituted_dual(form) or (constrained_dual(form), 0.0)
        return QuadraticProgram(**data, constant=constant - self.constant)

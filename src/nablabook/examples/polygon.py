"""Example 7.5 of the book: a linear objective on a pentagon.

>>> found = POLYGON.solve()
>>> (3 * found.x).round(9), round(6 * found.fun, 9), (6 * found.multipliers).round(9)
(array([37. , 12.5]), -445.0, array([13.,  2.,  0.,  0.,  0.]))
>>> found.gap < 1e-12, round(6 * POLYGON.dual().solve().fun, 9)
(True, 445.0)
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from nablabook.arrays import Array
from nablabook.descent.proximal import projected_gradient
from nablabook.descent.runs import trace
from nablabook.duality import LinearProgram, QuadraticProgram

POLYGON = LinearProgram(
    c=[-5, -3], A=[[2, 2], [2, -4], [-2, 1], [0, -1], [0, 1]], b=[33, 8, 5, -1, 8]
)


@dataclass(frozen=True, eq=False)
class Crossing:
    """Where the lines of two constraints meet.

    If it is feasible, it is optimal whenever −c lies between the two rows: an `arc` in degrees.
    """

    rows: tuple[int, int]
    x: Array
    feasible: bool
    arc: float


def crossings(program: LinearProgram | QuadraticProgram) -> list[Crossing]:
    """Return the crossing of each pair of constraints in the plane that are not parallel.

    Examples
    --------
    >>> len(crossings(POLYGON))
    9
    """
    A, b, found = program.A, program.b, []
    for i, j in combinations(range(len(b)), 2):
        if sine := abs(A[i, 0] * A[j, 1] - A[i, 1] * A[j, 0]):
            x = np.linalg.solve(A[[i, j]], b[[i, j]]) + 0.0
            arc = float(np.degrees(np.arctan2(sine, A[i] @ A[j])))
            found.append(Crossing((i, j), x, bool((A @ x <= b + 1e-9).all()), arc))
    return found


def vertices(program: LinearProgram | QuadraticProgram) -> list[Crossing]:
    """Return the feasible crossings of a bounded polygon, anticlockwise from the right.

    Examples
    --------
    >>> for vertex in vertices(POLYGON):
    ...     print(vertex.x.round(4), f"{POLYGON.c @ vertex.x:.5f} {vertex.arc:.4f}")
    [12.3333  4.1667] -74.16667 108.4349
    [8.5 8. ] -66.50000 45.0000
    [1.5 8. ] -31.50000 63.4349
    [-2.  1.] 7.00000 116.5651
    [6. 1.] -33.00000 26.5651
    """
    corners = [crossing for crossing in crossings(program) if crossing.feasible]
    centre = np.mean([corner.x for corner in corners], axis=0)
    return sorted(corners, key=lambda v: (np.angle(complex(*(v.x - centre))) + 0.1) % (2 * np.pi))


def with_cost(c: ArrayLike) -> LinearProgram:
    """Return the same pentagon under another objective.

    Examples
    --------
    >>> round(with_cost([-1, -1]).solve().fun, 9)
    -16.5
    """
    return LinearProgram(c, POLYGON.A, POLYGON.b)


def turning() -> list[tuple[float, Array, Array]]:
    """Turn −c through a circle; return its angle in degrees, itself, and the optimum for each.

    The 40 angles are offset by half a step, which keeps them from lining up with a row.

    Examples
    --------
    >>> optima = np.array([x for _, _, x in turning()])
    >>> int((abs(optima - np.roll(optima, 1, axis=0)).max(axis=1) > 1e-9).sum())
    5
    """
    angles = (np.arange(40) + 0.5) * 9
    downhill = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    return [(a, u, with_cost(-u).solve().x) for a, u in zip(angles, downhill, strict=True)]


def projected_path(start: ArrayLike, step: float, steps: int) -> Array:
    """Return the iterates of projected gradient descent; each projection is a small QP.

    Examples
    --------
    >>> path = projected_path([0, 2], step=1, steps=7)
    >>> np.isclose(path, POLYGON.solve().x).all(axis=1).tolist().index(True)
    6
    """

    def nearest(point: Array) -> Array:
        return QuadraticProgram(np.eye(2), -point, POLYGON.A, POLYGON.b).solve().x

    iterates = projected_gradient(lambda _: POLYGON.c, nearest, np.array(start, float), step)
    return trace(iterates, steps)

"""Show that a term is above zero by splitting its box until intervals can see it."""

from collections import deque
from functools import reduce

from . import intervals as iv
from .algebra import derivative
from .budget import Budget
from .intervals import Box, Interval, inner_point, point
from .ranges import Ranges, value_at
from .terms import Rational, Term

type Point = dict[str, Rational]

MAX_BOXES = 400
_LARGEST_TO_DIFFERENTIATE = 400


def subdivide(term: Term, box: Box, strictly: bool, smooth: bool, budget: Budget) -> bool | Point:
    """Return True if the term is above zero on the box, a point where it is not, or False."""
    names = sorted(term.names)
    order = 0 if not smooth else 4 if len(names) == 1 else 2 if len(names) == 2 else 1
    slopes: dict[tuple[Term, str], Term] = {}
    queue = deque([({name: box[name] for name in names}, 0)])
    for _ in range(MAX_BOXES):
        piece, depth = queue.popleft()
        middle = centre(piece)
        value = value_at(term, middle, budget)
        if value.negative or (strictly and value.high <= 0):
            return middle
        if not _Bounds(piece, slopes, budget).of(term, order, strictly).above_zero(strictly):
            if not names:
                return False
            name = names[depth % len(names)]
            low = piece[name]._replace(high=middle[name], high_open=False)
            high = piece[name]._replace(low=middle[name], low_open=False)
            queue += [(piece | {name: half}, depth + 1) for half in (low, high)]
        if not queue:
            return True
    return False


def centre(box: Box) -> Point:
    return {name: inner_point(side) for name, side in box.items()}


class _Bounds:
    """Ranges on one box, sharpened by the mean value theorem.

    Expanding about an end of the box as well as its centre settles terms that touch zero there,
    such as exp(x) - 1 - x, on which splitting alone would go on for ever.
    """

    def __init__(self, box: Box, slopes: dict[tuple[Term, str], Term], budget: Budget) -> None:
        self.box, self.slopes, self.budget = box, slopes, budget
        self.ranges = Ranges(box, budget)
        self.anchors = [centre(box)]
        if len(box) == 1:
            ((name, side),) = box.items()
            self.anchors += [{name: end} for end in side[:2] if not isinstance(end, float)]

    def of(self, term: Term, order: int, strictly: bool) -> Interval:
        bound = self.ranges(term)
        settled = bound.sign(strictly) is not None
        if settled or order == 0 or term.size > _LARGEST_TO_DIFFERENTIATE:
            return bound
        gradient = {
            name: self.of(self._slope(term, name), order - 1, strictly) for name in self.box
        }
        for anchor in self.anchors:
            changes = (
                iv.multiply(gradient[name], iv.add(side, point(-anchor[name])))
                for name, side in self.box.items()
            )
            bound = iv.meet(reduce(iv.add, changes, value_at(term, anchor, self.budget)), bound)
            self.budget.spend(4 * len(self.box))
        return bound

    def _slope(self, term: Term, name: str) -> Term:
        if (term, name) not in self.slopes:
            self.slopes[term, name] = derivative(term, name, self.budget)
        return self.slopes[term, name]

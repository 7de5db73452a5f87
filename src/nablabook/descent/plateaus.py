"""Tell a minimiser from a place where f is only level: a plateau, or a valley with no end."""

from itertools import islice
from math import isfinite

import numpy as np

from nablabook.arrays import Array

from .extremes import peak, top
from .lbfgs import lbfgs
from .model import LOOSE, Model
from .objective import ROUNDINGS, Objective, Point

SWAMPED = 1e-12
SETTLING_STEPS = 30
LONG_DRIFT, LEAP = 0.03, 0.99
USUAL_SHARE = 0.1  # of its estimate, that the error of a difference really reaches


def is_on_plateau(objective: Objective, start: Point, point: Point, model: Model) -> bool:
    """Say whether f might still fall from `point`, too gently for rounding to show it."""
    gained = start.value - point.value
    swamped = 0 < gained < SWAMPED * model.largest_term
    if not (swamped or model.flat.any() or objective.differences):
        return False
    travel = abs(point.x - start.x)
    # A variable that f ignores has never moved. One that has moved has run out of slope.
    if model.flat.all() or (model.flat & (travel > LOOSE**2 * model.reach)).any():
        return True
    # Along a valley that runs to infinity, the terms of f grow until they swamp all it gained.
    if 0 < gained < SWAMPED * top(model.terms * np.minimum(travel / model.size, 1) ** 2):
        return True
    if objective.differences is None:
        return False
    # A gradient from differences vanishes wherever rounding makes the values of f level.
    if model.blur(USUAL_SHARE * objective.differences.error) > LOOSE:
        return True
    rounding = objective.epsilon * abs(point.value)
    moves = (LOOSE * np.maximum(model.reach, travel), LOOSE)
    return all(abs(objective.value(point.x + move) - point.value) < rounding for move in moves)


def is_in_open_valley(
    objective: Objective, start: Point, point: Point, model: Model, last_gain_at: Array
) -> bool:
    """Say whether the run came down a valley whose floor never turns up.

    Go as far again along the floor, and settle there. A line or curve of true minimisers is no
    lower ahead, and is no higher behind than ahead.
    """
    x, size, level = point.x, model.size, model.level
    # A sample of the Hessian misses the floor, and after a leap the probes of a full one are wider
    # than the valley. A long drift for little gain gives the floor away.
    if level or not model.solve:
        drift = x - last_gain_at
        if peak(drift / model.reach) > (LEAP if model.solve else LONG_DRIFT):
            level = [drift]
    if not level or (gained := start.value - point.value) <= 0:
        return False
    if abs(objective.value(2 * x - start.x) - point.value) < LOOSE**3 * gained:
        return True
    floor = np.array([v / size / peak(v / size) for v in level])
    came = np.linalg.lstsq(floor.T, (x - start.x) / size, rcond=LOOSE)[0] @ floor * size
    if peak(came / size) < 0.1:
        return False

    def along(v: Array) -> float:
        return float((v / size).dot(came / size) / (came / size).dot(came / size))

    ahead = x + came
    if not isfinite(objective.value(ahead)):
        return False
    for settled in islice(lbfgs(objective, ahead), SETTLING_STEPS):
        if along(settled - x) < 0.5:  # it is sliding back, so the floor does turn up
            return False
    change = objective.value(settled) - point.value
    noise = ROUNDINGS * objective.epsilon * (abs(point.value) + gained) + SWAMPED * gained
    if change > noise + objective.noise(model.largest_term):
        return False
    if change < -100 * noise:
        return True
    # Both ends now lie on the floor, so the chord between them rises only if the floor bends.
    came = (settled - x) / along(settled - x)
    bend = max(objective.value(x + came / 2) - point.value, 0)
    # Stop short of the origin, where a function that ignores the length of x has a jump.
    crosses = start.x.any() and 0 < along(x) < 1 + (0.05 if objective.differences else 1e-6)
    # After a leap, the floor may be level to rounding until as near the origin as the start was.
    back = along(x) - min(0.03 * along(x), peak(start.x) / peak(came)) if crosses else 1
    rise_behind = objective.value(x - back * came) - point.value
    return bool(rise_behind > 1e4 * bend + 1e3 * noise)

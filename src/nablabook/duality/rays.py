"""Find the evidence that a programme is infeasible or unbounded, by solving for it."""

from dataclasses import dataclass

import numpy as np

from nablabook.arrays import Array
from nablabook.duality.attempts import candidates
from nablabook.duality.certificates import (
    TOLERANCE,
    audit,
    audit_without_noise,
    descends,
    stays_inside,
)
from nablabook.duality.form import Form, Mask, Pair, assemble, selector
from nablabook.duality.scaling import Units, fair_units, peak_units

_NEGLIGIBLE = 1e-18  # a step in a box of size 1
_FAINT = 1e-12  # a cost, as a share of the largest


@dataclass(frozen=True, eq=False)
class Infeasible:
    ray: Array


@dataclass(frozen=True, eq=False)
class Unbounded:
    ray: Array
    start: Array


def hunt_rays(form: Form) -> Infeasible | Unbounded | None:
    """Ask whether the programme is infeasible, and only then whether it is unbounded."""
    start, hunted = None, False
    for found in candidates(form.without_objective()):
        if found is not None and found.feasible:
            start = found.pair.x
        if (found is None or start is None or found.drowned) and not hunted:
            hunted = True
            if (ray := _ray(_farkas_cone(form))) is not None:
                return Infeasible(ray)
        if start is not None:
            break
    if start is None or form.definite or (ray := _ray(_recession_cone(form))) is None:
        return None
    return Unbounded(ray, start)


def contradiction_among(form: Form, chosen: Mask) -> Infeasible | None:
    """Hunt among the chosen rows alone, whose constants the other rows would dwarf."""
    ray = _ray_among(_farkas_cone(form), chosen)
    return None if ray is None else Infeasible(ray)


def _farkas_cone(form: Form) -> Form:
    """Weights that add the rows up to zero; a negative cost makes the sum read 0 ≤ −1."""
    m, n = form.rows.shape
    signs = (-selector(form.split, m), np.zeros(form.split))
    return assemble(None, form.rhs, [signs], [(form.columns, np.zeros(n))])


def _recession_cone(form: Form) -> Form:
    """Directions that never leave the feasible set, along which the objective is linear."""
    k = form.split
    flat = [form.rows[k:]] if form.Q is None else [form.rows[k:], form.Q]
    below = [(form.rows[:k], np.zeros(k))]
    return assemble(None, form.c, below, [(rows, np.zeros(rows.shape[0])) for rows in flat])


def _ray(cone: Form) -> Array | None:
    """A direction of the cone along which its cost falls, and that passes the check."""
    if not cone.c.any():
        return None
    for units in [peak_units(cone), fair_units(cone)] if cone.dusty else [fair_units(cone)]:
        costs = abs(cone.c) * units.variables
        faint = costs < _FAINT * costs.max()
        ray = _steepest(cone, units, faint)
        if ray is None and cone.c[faint].any():
            ray = _ray_among(cone, faint)
        if ray is not None:
            return ray
    return None


def _ray_among(cone: Form, chosen: Mask) -> Array | None:
    """Move the chosen variables alone, whose costs the others would hide from a solver."""
    part = _ray(Form(None, cone.c[chosen], cone.rows[:, chosen], cone.rhs, cone.split))
    if part is None:
        return None
    ray = np.zeros_like(cone.c)
    ray[chosen] = part
    return ray


def _steepest(cone: Form, units: Units, faint: Mask) -> Array | None:
    """The steepest direction of a cone within a box, its `faint` costs aside, if it passes."""
    scaled, k, n = units.apply(cone), cone.split, len(cone.c)
    box = [(sign * selector(n, n), np.ones(n)) for sign in (1, -1)]
    below, equal = (scaled.rows[:k], scaled.rhs[:k]), (scaled.rows[k:], scaled.rhs[k:])
    boxed = assemble(None, np.where(faint, 0, scaled.c), [below, *box], [equal])
    bare, promising = cone.without_objective(), False
    for found in filter(None, candidates(boxed)):
        direction = units.variables * np.where(abs(found.pair.x) > _NEGLIGIBLE, found.pair.x, 0)
        direction = direction / (abs(direction).max() or 1)
        _, clean = audit_without_noise(bare, Pair(direction, np.zeros_like(cone.rhs)))
        if descends(cone, direction, units.variables):
            promising, ray = True, clean.pair.x
            if stays_inside(cone, ray) and descends(cone, ray, units.variables):
                return ray
            continue
        strict = audit(boxed, found.pair)
        if strict.within(TOLERANCE) and not (promising and strict.drowned):
            break
    return None

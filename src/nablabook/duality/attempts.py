"""The order in which solvers, changes of units and repairs are tried."""

from collections.abc import Iterator

import numpy as np

from nablabook.duality.backends import Backend, backends_for
from nablabook.duality.certificates import (
    TOLERANCE,
    Audit,
    audit_without_noise,
)
from nablabook.duality.form import Form, Pair
from nablabook.duality.scaling import Units, far_rows, unit_systems
from nablabook.duality.sharpen import magnified, polished

_MAGNIFICATIONS = 3
_PATIENCE = 3


def until_settled(candidates: Iterator[Audit | None]) -> Iterator[Audit | None]:
    """Stop at a sharp pair, or soon after one that is good enough."""
    patience = np.inf
    for found in candidates:
        yield found
        if found and found.within(TOLERANCE):
            patience = 0 if found.sharp else min(patience, _PATIENCE)
        if (patience := patience - 1) < 0:
            return


def candidates(form: Form) -> Iterator[Audit | None]:
    """Ever more costly tries at the optimum; None where a solver believes that there is none."""
    far = far_rows(form)
    if far is not None:
        for found in until_settled(_candidates_in_any_units(form.without_rows(far))):
            if found is None:
                break
            x, y = found.pair
            if (form.rows @ x <= form.rhs)[far].all() and not y[far].any():
                yield found
    yield from _candidates_in_any_units(form)


def _candidates_in_any_units(form: Form) -> Iterator[Audit | None]:
    backends = backends_for(form)
    yield from _tries(form, backends[0], magnifications=0)
    for units in unit_systems(form):
        scaled = units.apply(form)
        for backend in backends:
            for found in _tries(scaled, backend, _MAGNIFICATIONS):
                yield found and _restored(found, units)
    for backend in backends:
        yield from _tries(form, backend, _MAGNIFICATIONS)


def _restored(found: Audit, units: Units) -> Audit:
    """The same verdict in the given units, unless the pair overflows in them."""
    pair = units.restore(found.pair)
    residual = found.residual if np.isfinite(np.concatenate(pair)).all() else np.inf
    return found._replace(pair=pair, gap=found.gap / units.cost, residual=residual)


def _tries(form: Form, backend: Backend, magnifications: int) -> Iterator[Audit | None]:
    """One solver's answer, then that answer polished, then magnified and polished again."""
    pair = backend(form)
    for remaining in range(magnifications, -1, -1):
        if pair is None:
            yield None
            if form.Q is None or remaining < magnifications or not remaining:
                return
            # Solvers take an optimum that is very far away for infeasibility.
            pair = Pair(np.zeros_like(form.c), np.zeros_like(form.rhs))
        raw, clean = audit_without_noise(form, pair)
        if raw.residual == np.inf:
            break
        yield clean
        for better in polished(form, raw):
            yield audit_without_noise(form, better)[1]
        if form.Q is not None and not form.rhs.any():
            # The tip of a cone: beside an optimum of zero, any noise in x is a wide gap.
            yield audit_without_noise(form, Pair(np.zeros_like(form.c), raw.pair.y))[1]
        if not remaining:
            return
        pair = magnified(form, raw, backend)
    yield None

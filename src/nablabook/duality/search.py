"""Look for a certificate: an optimum, a proof of infeasibility, or a direction of no return."""

from functools import cache
from itertools import chain, islice

from nablabook.duality.attempts import candidates, until_settled
from nablabook.duality.certificates import TOLERANCE, Audit, audit, audit_without_noise
from nablabook.duality.form import Form
from nablabook.duality.rays import Infeasible, Unbounded, contradiction_among, hunt_rays
from nablabook.duality.residue import stands_apart, without_residue
from nablabook.duality.sharpen import polished

_QUICK_TRIES = 2


def search(form: Form) -> Audit | Infeasible | Unbounded | None:
    """Return a checked ray if there is one to find, and otherwise the best pair seen.

    A sharp optimum that came easily ends the search. Any other must survive a hunt for rays,
    since mending a pair can push it along a ray until its error no longer shows.
    """
    tries = until_settled(candidates(form))
    first = next(tries)
    if first and first.sharp and not first.drowned:
        return first
    cleaned = first and without_residue(form, first.pair)
    if cleaned and stands_apart(form, cleaned) and (settled := _despite_residue(form, cleaned)):
        return settled
    hunt = cache(lambda: hunt_rays(form))
    best = None
    for failures, found in enumerate(chain([first], tries)):
        laboured = failures > 1 and form.dense
        suspicious = found is None or (found.residual <= TOLERANCE and (found.drowned or laboured))
        if suspicious and hunt():
            break
        if found and found.sharp:
            return found
        best = min(filter(None, [best, found]), key=_rank, default=None)
    if hunt() or best is None or best.within(TOLERANCE):
        return hunt() or best
    if cleaned := without_residue(form, best.pair):
        return min([best, *filter(None, until_settled(candidates(cleaned)))], key=_rank)
    return best


def _despite_residue(form: Form, cleaned: Form) -> Audit | Infeasible | None:
    """Settle a programme that has an optimum once its rounding residue is read as zero.

    Only the residue could then give it a ray, so one narrow hunt replaces the general ones, in
    which no solver sees such small numbers.
    """
    tidy = search(cleaned)
    if not isinstance(tidy, Audit) or not tidy.within(TOLERANCE):
        return None
    if contradiction := contradiction_among(form, cleaned.rhs == 0):
        return contradiction
    pairs = islice(polished(form, audit(form, tidy.pair)), _QUICK_TRIES)
    audits = (audit_without_noise(form, pair)[1] for pair in pairs)
    return next((found for found in audits if found.sharp), tidy)


def _rank(found: Audit) -> tuple[bool, float]:
    """Pairs that pass come first, by their gap; the others by their residual."""
    return (False, found.relative_gap) if found.within(TOLERANCE) else (True, found.residual)

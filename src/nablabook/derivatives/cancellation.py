"""Tell when a right formula may have lost the digits by which it misses the measurement."""

from functools import partial

import numpy as np

from .claims import Claim
from .evidence import Witness
from .noise import NODES, SPAN, is_random, own_sizes, scatter
from .precision import grain_of
from .sampling import EPSILON, Axis, Sampler

# Terms that cancel are taken to be no larger than this, unless x shows otherwise.
LARGEST_TERM = 1e4


def may_have_cancelled(sampler: Sampler, claim: Claim, witness: Witness) -> bool:
    """Look for signs of cancellation in the claimed number, in f, and in the claim's formula."""
    axis, output = Axis(sampler, witness.column), witness.row if claim.order == 1 else 0
    return (
        _has_few_bits(witness)
        or _is_residue(axis, output, claim, witness)
        or _divides_by_little(axis, output, claim, witness)
        or _formula_wavers(sampler, claim, witness)
    )


def _has_few_bits(witness: Witness) -> bool:
    """Say whether the claim ends in zero bits that would hold the gap, as what is left of a − b.

    So do whole numbers and means of signs, but their last place is larger.
    """
    grain = grain_of(np.array([witness.claimed]))
    return bool(witness.gap / 4 <= grain <= max(2.0**-20, 2.0**-10 * min(abs(witness.claimed), 1)))


def _is_residue(axis: Axis, output: int, claim: Claim, witness: Witness) -> bool:
    """Say whether the gap is rounding in terms as large as the derivative is at ordinary x.

    That is what 1 − p leaves where p saturates: nothing, or a few of its last places.
    """
    if witness.gap > 64 * claim.epsilon * LARGEST_TERM:
        return False
    steps = np.copysign([0.125, 0.5], axis.origin) - axis.origin
    near, far = axis.values(steps.tolist())[:, output]
    terms = abs((far - near) / (steps[1] - steps[0]))
    # Digits far below their last place rule that out, unless most of the value is gone.
    too_fine = abs(witness.value) / 10 < abs(witness.claimed) < EPSILON * terms / 1000
    return bool(witness.gap <= 64 * claim.epsilon * terms < np.inf and not too_fine)


def _divides_by_little(axis: Axis, output: int, claim: Claim, witness: Witness) -> bool:
    """Say whether x is so near zero that the terms of the quotient rule would swamp the gap."""
    sampler, size = axis.sampler, np.float64(axis.size)
    if not 0 < 10 * size < abs(witness.step):
        return False
    height = abs(sampler.centre[output])
    lost = 8 * claim.epsilon / size**claim.order
    if np.isfinite(sampler(np.where(abs(sampler.x) < abs(witness.step), 0, sampler.x))).all():
        # Nothing shows that f divides by x, so only a small gap is put down to that.
        return bool(witness.gap <= min(lost, 1e-5) * height)
    # Where f is 0/0 at zero, its numerator may cancel too.
    return bool(witness.gap <= lost * max(height, 1 / size))


def _formula_wavers(sampler: Sampler, claim: Claim, witness: Witness) -> bool:
    """Say whether a claim given as a function scatters by the gap, well within one step.

    The measurement found f smooth over that step, so the scatter is the formula's own rounding,
    or a ripple too fine to measure.
    """
    if claim.formula is None or claim.misshapen is not None:
        return False
    formula = partial(claim.entry_at, row=witness.row, column=witness.column)
    entry = Sampler(formula, sampler.variables, scalar=True, known=witness.claimed)
    # A formula that is random, or that depends on earlier calls, has no such excuse.
    if is_random(entry, 2):
        return False
    entry.mirror = sampler.mirror
    axis, size = Axis(entry, witness.column), own_sizes(entry.x)[witness.column]
    spans = {min(share * size, witness.step / 10) for share in (SPAN, 0.02, 0.4)}
    least = (witness.gap - witness.error) / 10
    return any(
        scatter(axis.values((side * span * NODES).tolist()))[0] >= least
        for span in sorted(spans)
        for side in (1, -1)
    )

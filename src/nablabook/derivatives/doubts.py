"""Reasons why a gap between claim and measurement may not be the claim's fault."""

import numpy as np

from .cancellation import may_have_cancelled
from .claims import Claim
from .evidence import Witness
from .noise import Noise
from .roughness import fits_closer_in, is_among_kinks, is_chaotic, is_staircase
from .sampling import Axis, Sampler


def excuse(sampler: Sampler, noise: Noise, claim: Claim, witness: Witness) -> str | None:
    """Return an innocent cause of the gap at the witness, if there is one."""
    if not np.isfinite(witness.claimed):
        return None
    axis = Axis(sampler, witness.column)
    hessian, zero = claim.order == 2, abs(witness.value) <= witness.error
    # Terms as large as f over x leave this much behind when they cancel.
    area = axis.size * abs(sampler.x[witness.row] if hessian else 1)
    height = max(abs(sampler.centre[0 if hessian else witness.row]), 1)
    if zero and abs(witness.claimed) <= height * min(64 * claim.epsilon / max(area, 1e-6), 1e-8):
        return "An entry that should be zero is not, but is small enough to be rounding error."
    if may_have_cancelled(sampler, claim, witness):
        return (
            f"The {claim.name} is off by no more than the noise in its own formula. "
            "Does that lose digits to cancellation?"
        )
    if not hessian:
        if zero and is_chaotic(axis, noise, witness):
            return "f is too noisy to check: the rounding of x alone changes it greatly."
        if is_staircase(axis, noise, witness):
            return "f changes in jumps near x, as if rounded, so its slope depends on the step."
        if is_among_kinks(axis, noise, witness):
            return "f has kinks too close to x to measure between them. Check at a point nearby."
    on_axis = not hessian or witness.row == witness.column
    if on_axis and fits_closer_in(axis, witness, claim.order):
        return "f has a ripple that is too fine to measure, and the claim seems to follow it."
    return None

"""Name the mistake in a refuted claim, by finding a simple repair that makes it right."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nablabook.arrays import Array

from .choice import Trouble
from .claims import Claim, Part
from .evidence import Evidence, Witness
from .results import Check, Mistake, Verdict
from .variables import Variables, subscript


@dataclass(frozen=True)
class Repair:
    mistake: Mistake
    finding: str
    matrix: Array
    factor: float | None = None


def diagnose(claim: Claim, evidence: Evidence, witness: Witness, variables: Variables) -> Check:
    """Of the repairs that the evidence allows, take the simplest unless another fits far better."""
    best, least = Repair(Mistake.OTHER, _extent(claim, evidence), claim.matrix), np.inf
    place = witness.row, witness.column
    for repair in _repairs(claim, evidence, witness, variables):
        excess = replace(evidence, matrix=repair.matrix).excess()
        mends = repair.matrix[place] != witness.claimed and excess.max() <= 1
        if mends and (misfit := float(np.sum(excess**2))) < least - 0.2:
            best, least = repair, misfit
        if least <= 0.2:
            break
    path, index = claim.locate(witness.row, witness.column)
    given, found = _distinguish(witness)
    detail = f"{subscript('claimed', path, index)} is {given}, but should be {found}"
    return Check(
        Verdict.WRONG, f"{best.finding}: {detail}.", best.mistake, path + index, best.factor
    )


def _repairs(
    claim: Claim, evidence: Evidence, witness: Witness, variables: Variables
) -> Iterator[Repair]:
    matrix, whole = claim.matrix, f"The {claim.name}"
    part = claim.part_at(witness.row, witness.column)
    subject = subscript("claimed", part.path) if part.path else whole
    yield Repair(Mistake.SIGN, f"{whole} has the wrong sign", -matrix, -1.0)
    if (turned := _transposed(matrix, part)) is not None:
        yield Repair(Mistake.TRANSPOSED, f"{subject} is transposed", turned)
    yield from _rescaled(matrix, (slice(None), slice(None)), evidence, witness, whole)
    mirror = variables.mirror()
    hessian, entries = claim.order == 2, np.arange(mirror.size)
    halved = np.where(entries == (entries[:, None] if hessian else mirror), matrix, matrix / 2)
    yield Repair(Mistake.SYMMETRIC, "The entries off the diagonal are doubled", halved)
    patched = matrix.copy()
    patched[witness.row, witness.column] = witness.value
    # Any mistake in a lone number is a factor, so only a simple one means something.
    lone = part.flat_shape == (1, 1) and _is_simple(witness)
    if not (lone and part.path):
        finding = f"{whole} is wrong" if matrix.size == 1 else "One entry is wrong"
        yield Repair(Mistake.ENTRY, finding, patched)
    reflected = matrix.T if hessian else matrix[:, mirror]
    yield Repair(Mistake.OTHER, "Only the symmetric part is right", (matrix + reflected) / 2)
    twin = (witness.column, witness.row) if hessian else (witness.row, mirror[witness.column])
    patched = patched.copy()
    patched[twin] = witness.value
    if twin != (witness.row, witness.column):
        yield Repair(Mistake.ENTRY, "One entry and its mirror image are wrong", patched)
    if part.path:
        negated = _scaled(matrix, part.place, -1)
        yield Repair(Mistake.SIGN, f"{subject} has the wrong sign", negated, -1.0)
        yield from _rescaled(matrix, part.place, evidence, witness, subject)


def _is_simple(witness: Witness) -> bool:
    """Say whether the claim is plainly the measurement times or over a whole number."""
    small, large = sorted([abs(witness.claimed), abs(witness.value)])
    ratio, doubt = large / small, 3 * witness.error / abs(witness.value) + 1e-6
    return bool(ratio * doubt < 0.05 and abs(ratio - np.rint(ratio)) <= ratio * doubt)


def _transposed(matrix: Array, part: Part) -> Array | None:
    turned = part.untranspose(matrix[part.place].reshape(part.shape))
    if turned is None:
        return None
    repaired = matrix.copy()
    repaired[part.place] = turned.reshape(part.flat_shape)
    return repaired


def _scaled(matrix: Array, place: tuple[slice, slice], multiplier: float) -> Array:
    repaired = matrix.copy()
    repaired[place] *= multiplier
    return repaired


def _rescaled(
    matrix: Array, place: tuple[slice, slice], evidence: Evidence, witness: Witness, subject: str
) -> Iterator[Repair]:
    """Fit one multiplier for a block of the claim by weighted least squares."""
    table, rest = evidence.table, _scaled(matrix, place, 0)
    smooth = table.trouble == Trouble.NONE
    weights = 1 / (table.error + 3e-8 * abs(table.value))[smooth]
    given = evidence.predict(matrix - rest)[smooth] * weights
    wanted = (table.value - evidence.predict(rest))[smooth] * weights
    # The witness, measured alone, can be much sharper than the probes.
    weight = 1 / (witness.error + 3e-8 * abs(witness.value))
    given = np.append(given, weight * witness.claimed)
    wanted = np.append(wanted, weight * witness.value)
    factor = float(given @ given / (given @ wanted))
    if abs(wanted).max() > 10 and 0 < abs(factor) < np.inf and abs(factor - 1) > 1e-7:
        digits = 4 if abs(factor - 1) > 0.01 else 3 - math.floor(math.log10(abs(factor - 1)))
        finding = f"{subject} is off by a factor of {factor:.{digits}g}"
        yield Repair(Mistake.FACTOR, finding, _scaled(matrix, place, 1 / factor), factor)


def _extent(claim: Claim, evidence: Evidence) -> str:
    if not (abs(evidence.table.value) > evidence.table.error).any():
        return f"The true {claim.name} is zero (does f use its argument?)"
    if evidence.probes is not None:
        return "Several entries are wrong"
    wrong = evidence.excess() > 1
    names = [subscript("", p.path) for p in claim.parts if p.path and wrong[p.place].any()]
    where = f", in {' and '.join(names)}" if 0 < len(names) <= 4 else ""
    return f"{wrong.sum()} of {wrong.size} entries are wrong{where}"


def _distinguish(witness: Witness) -> tuple[str, str]:
    """Write both numbers with enough digits to tell them apart."""
    given = witness.claimed
    found = witness.value if abs(witness.value) > witness.error else 0.0
    digits = next((d for d in range(3, 17) if f"{given:.{d}g}" != f"{found:.{d}g}"), 16) + 1
    return f"{given + 0:.{digits}g}", f"{found:.{digits}g}"

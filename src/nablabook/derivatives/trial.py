"""Reach a verdict on a claim: gather evidence, cheapest first, and say only what it supports."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nablabook.arrays import Array

from .choice import Trouble
from .claims import Claim
from .evidence import Evidence, Witness
from .noise import Noise
from .probing import along_probes, bends_unevenly, find_suspect, is_tied, random_probes, spot_probes
from .results import Check, Verdict
from .sampling import EPSILON, Sampler
from .tables import along_axes, second_derivatives
from .variables import subscript

# By order of the derivative: x is checked entry by entry always, and when probes cannot tell.
ALWAYS_IN_FULL = {1: 32, 2: 12}
AT_NEED_IN_FULL = {1: 5000, 2: 100}
# "Right" promises that a mistake of this share of the largest entry would have shown.
PROMISE = {1: 1e-4, 2: 1e-3}
TIED = Check(Verdict.UNSURE, "f has a kink at x, which shows when several entries move together.")


@dataclass(frozen=True)
class Trial:
    sampler: Sampler
    noise: Noise
    claim: Claim

    def verdict(self) -> Check:
        size = self.sampler.x.size
        if size <= ALWAYS_IN_FULL[self.claim.order]:
            return self.in_full()
        probes = random_probes(self.sampler.x, self.claim.order)
        check = self.by_probes(probes)
        if check.verdict is not Verdict.UNSURE:
            return check
        if size <= AT_NEED_IN_FULL[self.claim.order]:
            return self.in_full()
        if self.claim.order == 2 or check is TIED:
            return check
        # Single entries cross few kinks. They can refute a claim, but cannot confirm the rest.
        spots = spot_probes(self.sampler.variables.blocks, self.claim.matrix)
        closer = self.by_probes(probes + spots)
        return closer if closer.verdict is Verdict.WRONG else check

    def in_full(self) -> Check:
        sampler, matrix = self.sampler, self.claim.matrix
        if self.claim.order == 1:
            table = along_axes(sampler, self.noise, 1)
        else:
            table = second_derivatives(sampler, self.noise)
        evidence = Evidence(matrix, table, sampler.x, self.claim.epsilon)
        if self.claim.order == 1:
            tied = is_tied(sampler, self.noise, evidence)
        else:
            tied = bends_unevenly(sampler, self.noise, table)
        if tied:
            return TIED
        if self.vanishes(evidence):
            return self.zero()
        excess = evidence.excess()
        if not excess.max() > 1:
            return self.unrefuted(evidence)
        gaps = np.where(excess >= min(excess.max(), 10), evidence.gap, 0)
        row, column = _first_largest(gaps)
        value, error = table.value[row, column], table.error[row, column]
        witness = Witness(row, column, matrix[row, column], value, error, table.steps[column])
        return self.refuted(evidence, witness)

    def by_probes(self, probes: list[list[Array]]) -> Check:
        sampler, matrix = self.sampler, self.claim.matrix
        table = along_probes(sampler, self.noise, probes)
        evidence = Evidence(matrix, table, sampler.x, self.claim.epsilon, probes)
        if self.vanishes(evidence):
            return self.zero()
        suspect = find_suspect(sampler, self.noise, evidence)
        if suspect is None:
            return self.unrefuted(evidence)
        (row, column), probe = suspect
        measured = along_probes(sampler, self.noise, [probe])
        alone = replace(evidence, table=measured, probes=[probe], rivals=matrix.size)
        output = row if self.claim.order == 1 else 0
        # Rounding in a float32 claim is relative to its largest entry, which one probe cannot see.
        rounding = 128 * self.claim.epsilon * evidence.top
        length = math.prod(direction.sum() for direction in probe)
        value, error = measured.value[output, 0] / length, measured.error[output, 0] / length
        refuted = alone.excess()[output, 0] > 1
        if refuted and not abs(matrix[row, column] - value) <= rounding:
            step = measured.steps[0] * abs(probe[-1][column])
            witness = Witness(row, column, matrix[row, column], value, abs(error), step)
            return self.refuted(evidence, witness)
        return self.unrefuted(evidence)

    def refuted(self, evidence: Evidence, witness: Witness) -> Check:
        """Name the mistake, unless the gap at the witness has an innocent cause."""
        # Most claims are right, and never pay for importing these.
        from .diagnosis import diagnose
        from .doubts import excuse

        if (
            self.claim.order == 1
            and evidence.probes
            and is_tied(self.sampler, self.noise, evidence)
        ):
            return TIED
        if cause := excuse(self.sampler, self.noise, self.claim, witness):
            return _unsure(cause)
        return diagnose(self.claim, evidence, witness, self.sampler.variables)

    def unrefuted(self, evidence: Evidence) -> Check:
        """Choose between "right" and "unsure" for a claim with no entry known to be wrong."""
        table, name = evidence.table, self.claim.name
        resolution, agrees = evidence.resolution(), evidence.agrees()
        if evidence.probes is not None:
            resolution = resolution.max(axis=0).min(keepdims=True)
        if agrees and not table.trouble.any() and resolution.max() <= PROMISE[self.claim.order]:
            return Check(Verdict.RIGHT, f"The {name} agrees with finite differences.")
        single = self.noise.epsilon > EPSILON or self.sampler.narrow
        if (
            single
            and (table.trouble <= Trouble.KINK).all()
            and self.fits_single(evidence, resolution)
        ):
            if agrees:
                message = f"The {name} agrees with finite differences, as far as float32 shows."
                return Check(Verdict.RIGHT, message)
        elif table.trouble.any():
            return self.troubled(evidence)
        elif not resolution.max() <= PROMISE[self.claim.order]:
            return self.too_noisy(evidence, single)
        return _unsure(
            f"The {name} is off by slightly more than the measurement's error: "
            "too little to tell a mistake from rounding."
        )

    def fits_single(self, evidence: Evidence, resolution: Array) -> bool:
        """In float32, accept a few entries that a nearby kink blurs, as in any ReLU network."""
        matrix, sharp = self.claim.matrix, resolution <= 10 * PROMISE[self.claim.order]
        close = evidence.gap.max() <= 0.05 * abs(evidence.predict(matrix)).max()
        return bool(sharp.all() or (sharp.mean() >= 0.5 and resolution.max() <= 0.05 and close))

    def too_noisy(self, evidence: Evidence, single: bool) -> Check:
        advice = "compute f in float64" if single else "remove large constants and rounding from f"
        if evidence.probes is not None:
            advice += ", or check fewer entries at a time"
        return _unsure(
            f"No mistake shows in the {self.claim.name}, but f is too noisy or too rough near x "
            f"to rule one out. If you can, {advice}."
        )

    def vanishes(self, evidence: Evidence) -> bool:
        """Say whether f is flat as far as rounding shows, and the claim is rounding residue."""
        table, scale = evidence.table, self.noise.epsilon / EPSILON
        return bool(
            (abs(table.value) <= 2 * table.error).all()
            and abs(self.claim.matrix).max() <= 1e-13 * scale
            and table.error.max() <= min(1e-8 * scale, 1e-4)
            and not (table.trouble.any() or (evidence.change.any() and self.claim.matrix.any()))
        )

    def zero(self) -> Check:
        return Check(Verdict.RIGHT, f"The {self.claim.name} is zero, to rounding error.")

    def troubled(self, evidence: Evidence) -> Check:
        table, where, index = evidence.table, "", None
        row, column = _first_largest(table.trouble.astype(float))
        if evidence.probes is None and self.sampler.x.size > 1:
            where = f" along {subscript('x', *self.sampler.variables.locate(column))}"
            path, within = self.claim.locate(row, column)
            index = path + within
        if table.trouble[row, column] == Trouble.KINK:
            message = f"f has a kink or a jump{where}, at x or too close to tell apart."
        else:
            failure = self.sampler.failure
            cause = "is not finite" if failure is None else f"raises {failure!r}"
            message = f"x is at the edge of the domain: f {cause} after the least change{where}."
        return Check(Verdict.UNSURE, f"{message} Check at a point nearby.", index=index)


def _unsure(message: str) -> Check:
    return Check(Verdict.UNSURE, message)


def _first_largest(table: Array) -> tuple[int, int]:
    """Break near ties by position, so that rounding does not choose among them."""
    return divmod(int(np.argmax(table >= 0.999 * table.max())), int(table.shape[1]))

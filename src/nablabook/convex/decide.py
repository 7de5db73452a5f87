"""Decide whether a formula is convex: prove it, refute it, or say that it is unknown."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from nablabook.formulas import read, variables

from .proof.budget import Budget, TooHardError
from .proof.chords import Chord, Search
from .proof.domain import is_met, read_box, satisfies
from .proof.rules import Rules
from .proof.signs import Signs
from .proof.translate import Condition, translate

PROOF_STEPS = 250_000
SEARCH_STEPS = 100_000
_MAX_SUSPECTS = 24
_OVER_LIMIT = "the work passed its limit before a proof or a failing chord was found"


class Verdict(StrEnum):
    """The three answers of `convexity`.

    Examples
    --------
    >>> convexity("abs(x)").verdict == Verdict.CONVEX == "convex"
    True
    """

    CONVEX = "convex"
    NONCONVEX = "nonconvex"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Convexity:
    """The answer of `convexity`. It is truthy only when the formula is convex.

    Attributes
    ----------
    verdict : Verdict
        "convex", "nonconvex" or "unknown".
    reason : str
        The steps of the proof, the chord that fails, or what stood in the way.
    witness : Chord or None
        The chord that fails, if the verdict is "nonconvex".

    Examples
    --------
    >>> answer = convexity("exp(x)")
    >>> bool(answer), answer.reason, answer.witness
    (True, 'exp(x) is convex (a standard function)', None)
    """

    verdict: Verdict
    reason: str
    witness: Chord | None = None

    def __bool__(self) -> bool:
        return self.verdict is Verdict.CONVEX

    def __repr__(self) -> str:
        return f"{self.verdict}: " + self.reason.replace("; ", ";\n  ")


def convexity(formula: str, **domain: object) -> Convexity:
    """Prove or refute that a formula is convex, jointly in all its variables.

    "convex" rests on a proof: closure rules, or the sign of the exact Hessian on the whole domain.
    "nonconvex" rests on a chord that was checked in interval arithmetic. Sampling alone never
    gives either.

    Parameters
    ----------
    formula : str
        A function of up to 30 real numbers, in NumPy's syntax. It is read, never run. A decimal
        of up to 15 digits means what it says: ``0.1`` is one tenth. A longer one is first
        rounded as Python rounds it.
    **domain : (low, high)
        An open interval for a variable. One that is not named ranges over the whole line. An end
        of more than 15 digits (6 in float32), such as ``np.pi``, counts as rounded and moves one
        float inwards.

    Returns
    -------
    Convexity
        With `verdict`, `reason` and `witness`.

    Notes
    -----
    The verdict is "unknown" when the formula is not finite on the whole domain and no chord fails
    where it is, as for ``-log(x)`` on the line. It can be unknown for a convex formula whose kinks
    lie at irrational points or run through several variables, or whose Hessian is singular along a
    curve. Work is counted, not timed, and ends within a few seconds.

    Examples
    --------
    >>> convexity("x*log(x)", x=(0, float("inf")))
    convex: x*log(x) is convex (its second derivative is never negative)
    >>> convexity("x**4 - 3*x**2")
    nonconvex: midway between x = 0 and x = 1 the graph is 0.3125 above the chord
    >>> print(convexity("-log(x)").verdict)
    unknown
    """
    tree = read(formula)
    box = read_box(variables(tree), domain)
    try:
        search = Search(tree, *translate(tree), box, Budget(SEARCH_STEPS))
    except TooHardError:
        return Convexity(Verdict.UNKNOWN, "the formula is too large when written out exactly")
    signs = Signs(box, Budget(PROOF_STEPS))
    answer = Convexity(Verdict.UNKNOWN, _OVER_LIMIT)
    for stage in (_by_rules, _by_sampling, _by_calculus, _near_suspects):
        with suppress(TooHardError, RecursionError):
            found = stage(search, signs)
            answer = answer if found is None else found
        if answer.verdict is not Verdict.UNKNOWN:
            break
    return answer


def _by_rules(search: Search, signs: Signs) -> Convexity | None:
    if all(satisfies(signs.ranges(each.term), each.need) for each in search.conditions):
        return _proved(Rules(signs, thorough=False).prove(search.term))
    return None


def _by_sampling(search: Search, signs: Signs) -> Convexity | None:
    return _refuted(search.by_sampling()) if search.term.names else None


def _by_calculus(search: Search, signs: Signs) -> Convexity:
    for condition in search.conditions:
        if not is_met(condition, signs):
            return Convexity(Verdict.UNKNOWN, _unmet(condition))
    proved = _proved(Rules(signs, thorough=True).prove(search.term))
    return proved or Convexity(Verdict.UNKNOWN, "neither a proof nor a failing chord was found")


def _near_suspects(search: Search, signs: Signs) -> Convexity | None:
    # The last proofs to break down were those of the whole formula, so their points come first.
    suspects = dict.fromkeys(tuple(at.items()) for at in reversed(signs.suspects) if at)
    chords = (search.near(dict(at)) for at in list(suspects)[:_MAX_SUSPECTS])
    return _refuted(next(filter(None, chords), None))


def _proved(steps: list[str] | None) -> Convexity | None:
    if steps is None:
        return None
    return Convexity(Verdict.CONVEX, "; ".join(dict.fromkeys(steps)) or "the formula is affine")


def _refuted(chord: Chord | None) -> Convexity | None:
    if chord is None:
        return None
    start, end = (_described(at) for at in (chord.start, chord.end))
    reason = f"midway between {start} and {end} the graph is {chord.excess:.6g} above the chord"
    return Convexity(Verdict.NONCONVEX, reason, chord)


def _unmet(condition: Condition) -> str:
    advice = "name a domain on which the formula is finite, as in x=(0, inf)"
    if not condition.subject.names:
        return f"a constant, such as inf or 1/0, is not a finite number; {advice}"
    need = f"{condition.subject} must be {condition.need}"
    return f"{need}, which was not shown on the whole domain; {advice}"


def _described(at: dict[str, float]) -> str:
    names, values = ", ".join(at), ", ".join(repr(x).removesuffix(".0") for x in at.values())
    return f"{names} = {values}" if len(at) == 1 else f"({names}) = ({values})"

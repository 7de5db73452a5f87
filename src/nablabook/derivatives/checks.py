"""Check a claimed gradient, Jacobian or Hessian, with no step or tolerance to choose."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .claims import Claim, read_claim
from .noise import is_random, noise_near
from .results import Check, Mistake, Verdict
from .sampling import Sampler, call_at, quiet
from .tables import require_room
from .trial import Trial
from .variables import Variables


def check_gradient(f: Callable[..., Any], claimed: Any, x: Any, symmetric: bool = False) -> Check:
    """Say whether `claimed` is the gradient of `f` at `x`, and if not, what is wrong with it.

    Parameters
    ----------
    f : callable
        Takes one argument laid out like `x` and returns one number. It may overwrite its
        argument, and may raise or return NaN close to `x`.
    claimed : array_like, dict of arrays or callable
        The gradient, laid out like `x`, or a function of `x` that returns it. Before a function
        is called wrong, it is also evaluated near `x`, to measure its own rounding error.
    x : float, array_like or dict of arrays
        The point. Choose one with no special structure: at zero, many wrong formulas are right.
    symmetric : bool
        Whether `x` ranges over symmetric matrices. The gradient is then the symmetric G with
        df = ⟨G, dS⟩. In a dict, this applies to every array that is symmetric.

    Returns
    -------
    Check
        Truthy only when its verdict is "right".

    Notes
    -----
    "Right" means that the claim agrees with finite differences, and that they are sharp enough to
    show a mistake of 1e-4 times the largest entry; for a smooth float64 function they are about
    a thousand times sharper. If `f` works in float32, the promise is 1e-3 for at least half the
    entries and 0.05 for all. A kink, the edge of the domain, randomness or too much noise gives
    "unsure".

    With more than 32 entries, the check runs along four random directions and bisects to a wrong
    entry, in a few hundred calls at most. If that cannot tell, up to 5,000 entries are checked
    one by one. Beyond that, a few dozen are, which can refute the claim but cannot confirm it.

    Examples
    --------
    >>> check_gradient(lambda x: x @ x, lambda x: 2 * x, [1, 2, 3])
    right: The gradient agrees with finite differences.
    >>> check_gradient(lambda x: x @ x, [2, 4, 7], [1, 2, 3])
    wrong (entry): One entry is wrong: claimed[2] is 7, but should be 6.
    """
    return _check("gradient", f, claimed, Variables(x), symmetric)


def check_jacobian(f: Callable[..., Any], claimed: Any, x: Any, symmetric: bool = False) -> Check:
    """Say whether `claimed` is the Jacobian of `f` at `x`.

    Parameters
    ----------
    f : callable
        Takes one argument laid out like `x` and returns a number or an array.
    claimed : array_like, dict of arrays or callable
        Of shape ``f(x).shape + x.shape`` or ``(f(x).size, x.size)``, or a function that returns it.
    x : float, array_like or dict of arrays
        The point.
    symmetric : bool
        Whether `x` ranges over symmetric matrices. Each output's gradient must then be symmetric,
        so average the Jacobian of a general matrix with its transpose in the last two axes.

    Returns
    -------
    Check
        With the meanings and limits of `check_gradient`.

    Examples
    --------
    >>> import numpy as np
    >>> A = np.array([[1, 2], [3, 4]])
    >>> check_jacobian(lambda x: A @ x, A.T, [5, 6])
    wrong (transposed): The Jacobian is transposed: claimed[0, 1] is 3, but should be 2.
    """
    return _check("Jacobian", f, claimed, Variables(x), symmetric)


def check_hessian(f: Callable[..., Any], claimed: Any, x: Any, symmetric: bool = False) -> Check:
    """Say whether `claimed` is the Hessian of `f` at `x`.

    Parameters
    ----------
    f : callable
        Takes one argument laid out like `x` and returns one number.
    claimed : array_like, dict of dicts of arrays, or callable
        Of shape ``x.shape + x.shape`` or ``(x.size, x.size)``, or a function that returns it.
    x : float, array_like or dict of arrays
        The point, with at most 5,000 entries.
    symmetric : bool
        Whether `x` ranges over symmetric matrices. Only symmetric directions are then compared.

    Returns
    -------
    Check
        With the meanings of `check_gradient`, but "right" promises 1e-3 in place of 1e-4.

    Notes
    -----
    If you have a gradient that you trust, `check_jacobian` on it is sharper.

    Examples
    --------
    >>> import numpy as np
    >>> A = np.array([[1, 2], [0, 3]])
    >>> check_hessian(lambda x: x @ A @ x, A + A.T, [5, 6]).verdict
    'right'
    >>> check_hessian(lambda x: x @ A @ x, 2 * A, [5, 6]).verdict
    'wrong'
    """
    variables = Variables(x)
    require_room("Hessian", variables.values.size, variables.values.size)
    return _check("Hessian", f, claimed, variables, symmetric)


def _check(
    name: str, f: Callable[..., Any], claimed: Any, variables: Variables, symmetric: bool
) -> Check:
    if symmetric and not _is_symmetric(variables):
        raise ValueError("symmetric=True needs x to be a symmetric matrix, or a dict with one")
    sampler = Sampler(f, variables, scalar=name != "Jacobian")
    require_room("Jacobian", sampler.centre.size, sampler.x.size)
    # A backward pass may read what the forward pass at x has just stored.
    given = call_at(claimed, variables)[0] if callable(claimed) else claimed
    with quiet():
        claim = read_claim(given, sampler, name, claimed if callable(claimed) else None)
        check = claim if isinstance(claim, Check) else _judge(sampler, claim, symmetric)
    return replace(check, nfev=sampler.nfev)


def _judge(sampler: Sampler, claim: Claim, symmetric: bool) -> Check:
    if not np.isfinite(sampler.centre).all():
        value = sampler.centre[np.argmin(np.isfinite(sampler.centre))]
        return Check(Verdict.UNSURE, f"x is outside the domain or at its edge: f(x) is {value}.")
    random = Check(
        Verdict.UNSURE,
        "f is random: it returned different values at the same x. Fix its seed inside f.",
    )
    if is_random(sampler, 1):
        return random
    check = _try(sampler, claim, symmetric)
    if claim.misshapen is not None:
        if not check:
            return claim.misshapen
        message = f"The {claim.name} is transposed: {claim.misshapen.message}"
        return Check(Verdict.WRONG, message, Mistake.TRANSPOSED)
    if check:
        return check
    sampler.mirror = None
    if is_random(sampler, 16):
        return random
    if not symmetric and _is_symmetric(sampler.variables):
        return _second_opinion(check, _try(sampler, claim, True))
    return check


def _try(sampler: Sampler, claim: Claim, symmetric: bool) -> Check:
    if symmetric:
        sampler.mirror = mirror = sampler.variables.mirror()
        if claim.order == 2:
            columns = (claim.matrix + claim.matrix[:, mirror]) / 2
            claim = replace(claim, matrix=(columns + columns[mirror]) / 2)
    return Trial(sampler, noise_near(sampler), claim).verdict()


def _second_opinion(free: Check, symmetric: Check) -> Check:
    """Weigh the verdict for a general matrix against that for a symmetric one."""
    if symmetric:
        return Check(
            Verdict.UNSURE,
            "The claim is right only for symmetric changes of x. "
            "If x is always symmetric, pass symmetric=True.",
        )
    if symmetric.mistake is Mistake.SYMMETRIC or (
        free.mistake is Mistake.OTHER and symmetric.factor is not None
    ):
        return symmetric
    return free


def _is_symmetric(variables: Variables) -> bool:
    """Say whether x holds a symmetric matrix, which a single entry trivially is."""
    moved = variables.mirror() != np.arange(variables.values.size)
    return bool(moved.any()) or [block.shape for block in variables.blocks] == [(1, 1)]

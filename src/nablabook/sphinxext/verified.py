"""Verify the library's identities and pairs once in a process, whose copy of them cannot change."""

from contextlib import suppress
from functools import cache

from nablabook import convex
from nablabook.identities import Verification, catalogue


@cache
def identity_verification(name: str) -> Verification:
    return catalogue[name].verify()


@cache
def pair_verification(name: str) -> Verification:
    return convex.pairs[name].verify(draws=1)


def verify_in_advance() -> None:
    """Spare the workers that are forked later. An error is for the page that shows it to report."""
    with suppress(Exception):
        for name in catalogue:
            identity_verification(name)
        for name in convex.pairs:
            pair_verification(name)

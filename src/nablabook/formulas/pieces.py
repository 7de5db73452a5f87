"""A piece of TeX that knows how tightly it binds, and the brackets that follow from that."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum


class Level(IntEnum):
    """How tightly a piece binds, from loosest to tightest."""

    EITHER = 0
    RELATION = 1
    SUM = 2
    CIRCLED = 3
    PRODUCT = 4
    FRACTION = 5
    POWER = 6
    ATOM = 7


@dataclass(frozen=True)
class Piece:
    """The TeX of a subformula, with what its neighbours need to know about it."""

    tex: str
    level: Level = Level.ATOM
    rank: int = 0
    #: It ends in an operator, as "log x" does, that would swallow a factor after it.
    open: bool = False
    #: It ends in a differential, which a thin space parts from a factor after it.
    spaced: bool = False
    #: It is a scalar made of arrays, as "aᵀx" is, which cannot stand bare beside an array.
    contracted: bool = False
    #: It is a product that starts with a scalar.
    scaled: bool = False
    #: It is a chain of entrywise products.
    hadamard: bool = False
    #: A better form for its transpose than brackets and a superscript.
    transposed: Piece | None = None
    #: A better form for its entry i, or ij, than brackets and a subscript.
    entry: Piece | None = None

    @property
    def negative(self) -> bool:
        return self.tex.startswith("-")

    @property
    def literal(self) -> bool:
        return re.fullmatch(r"[\d.]+", self.tex) is not None

    @property
    def tall(self) -> bool:
        return _is_tall(self.tex)


type Rule = Callable[..., Piece]


def fence(left: str, tex: str, right: str) -> str:
    """Return `tex` between delimiters, which grow only if it is tall."""
    if _is_tall(tex):
        return rf"\left{left} {tex} \right{right}"
    return f"{left} {tex} {right}" if left[-1].isalpha() else f"{left}{tex}{right}"


def bracketed(piece: Piece, when: bool = True) -> Piece:
    return Piece(fence("(", piece.tex, ")"), rank=piece.rank) if when else piece


def at_least(level: Level, piece: Piece) -> Piece:
    return bracketed(piece, piece.level < level)


def leading(level: Level, piece: Piece) -> Piece:
    """Return `piece` fit to stand before a factor."""
    return bracketed(piece, piece.level < level or piece.open)


def trailing(level: Level, piece: Piece) -> Piece:
    """Return `piece` fit to stand after an operator or a factor."""
    return bracketed(piece, piece.level < level or piece.negative)


def superscript(base: Piece, script: str) -> Piece:
    return Piece(f"{at_least(Level.ATOM, base).tex}^{script}", Level.POWER, base.rank)


def subscript(base: Piece, indices: str) -> Piece:
    """Return the scalar that `indices` pick out of `base`."""
    if re.fullmatch(r"d\\?[A-Za-z]+", base.tex):
        return replace(base, tex=f"{base.tex}_{{{indices}}}", rank=0, entry=None)
    base = bracketed(
        base, base.level < Level.ATOM or re.search(r"_\{[^{}]*\}$", base.tex) is not None
    )
    return Piece(f"{base.tex}_{{{indices}}}")


def entry_of(piece: Piece) -> Piece:
    """Return entry i of a vector or ij of a matrix. A scalar is its own entry."""
    if piece.rank == 0:
        return piece
    return piece.entry or subscript(piece, "ijkl"[: piece.rank])


def applied(head: str, *arguments: Piece) -> Piece:
    brackets = fence("(", ", ".join(argument.tex for argument in arguments), ")")
    return Piece(head + (r"\!" if _is_tall(brackets) else "") + brackets)


def symbol(tex: str) -> Rule:
    """Return the rule that sets `tex`, whatever the arguments."""
    return lambda *_: Piece(tex)


def called(head: str) -> Rule:
    """Return the rule that sets ``head(a, b)``."""
    return lambda *arguments: applied(head, *arguments)


def named(name: str) -> Rule:
    """Return the rule that sets ``name(a, b)``, with the name upright."""
    return called(rf"\operatorname{{{name}}}")


def sized(name: str) -> Rule:
    """Return the rule that sets ``name_k(a)`` for the arguments a and k."""
    return lambda piece, size: applied(rf"\operatorname{{{name}}}_{{{size.tex}}}", piece)


def fenced(left: str, right: str) -> Rule:
    """Return the rule that sets its arguments between two delimiters."""
    return lambda *arguments: Piece(fence(left, ", ".join(each.tex for each in arguments), right))


def prefixed(head: str) -> Rule:
    """Return the rule that sets ``log x``, with brackets only around a compound argument."""

    def rule(piece: Piece) -> Piece:
        bare = piece.level in (Level.ATOM, Level.FRACTION) and not piece.negative
        if bare:
            return Piece(f"{head} {piece.tex}", Level.FRACTION, open=True)
        return applied(head, piece)

    return rule


def _is_tall(tex: str) -> bool:
    return re.search(r"\\(frac|sum|int|begin)", tex) is not None

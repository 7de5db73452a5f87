"""Set an identity in TeX: its statement, its intermediates and its derivation."""

import re
from collections.abc import Iterator
from functools import cached_property

from nablabook.formulas import Call, Definition, Name, typeset
from nablabook.formulas.lowering import Lowering
from nablabook.formulas.pieces import Level, bracketed
from nablabook.formulas.symbols import name_tex
from nablabook.formulas.tree import Shapes, needed
from nablabook.formulas.typesetter import definition_sides, set_piece

from .parsed import Kind, Parsed, replace_differentials

_OPERATORS = {
    Kind.GRADIENT: r"\nabla_{%s} \,",
    Kind.JACOBIAN: r"\frac{\partial}{\partial %s} \,",
    Kind.HESSIAN: r"\nabla_{%s}^2 \,",
}
# A subject of more symbols than this gets a letter, so that it does not widen every line.
_LONGEST_SUBJECT = 7


class Display:
    """The TeX of one identity."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.stated = needed(parsed.where, [parsed.of, parsed.equals])

    @cached_property
    def shapes(self) -> Shapes:
        lowering = Lowering(self.parsed.inputs.shapes)
        for definition in self.parsed.where:
            same_shape = replace_differentials(definition.value, lambda inner: inner)
            lowering.define(Definition(definition.names, same_shape))
        return lowering.shapes

    def left_side(self) -> str:
        parsed = self.parsed
        if parsed.kind is Kind.DIFFERENTIAL:
            return typeset(Call("d", (parsed.of,)), self.shapes)
        piece = set_piece(parsed.of, self.shapes)
        bare = piece.level >= Level.POWER or (piece.level == Level.FRACTION and not piece.negative)
        operator = _OPERATORS[parsed.kind] % name_tex(parsed.inputs.wrt)
        return f"{operator} {bracketed(piece, not bare).tex}"

    def right_side(self) -> str:
        return typeset(self.parsed.equals, self.shapes)

    def where(self) -> tuple[str, ...]:
        return tuple(" = ".join(definition_sides(each, self.shapes)) for each in self.stated)

    def derivation(self) -> tuple[tuple[str, str], ...]:
        lines, previous = [], None
        for left, right, reason in self._lines():
            lines.append((f"&= {right}" if left == previous else f"{left} &= {right}", reason))
            previous = left
        return tuple(lines)

    def _lines(self) -> Iterator[tuple[str, str, str]]:
        parsed, shown = self.parsed, list(self.stated)
        subject = next(
            (Name(each.names[0]) for each in self.stated if each.value == parsed.subject),
            parsed.subject,
        )
        piece = set_piece(subject, self.shapes)
        unnamed = parsed.kind is Kind.HESSIAN or _width(piece.tex) > _LONGEST_SUBJECT
        value, change = piece.tex, typeset(Call("d", (subject,)), self.shapes)
        for step in parsed.steps:
            for definition in needed(parsed.where, [step.left or subject, step.right]):
                if definition not in shown:
                    shown.append(definition)
                    yield *definition_sides(definition, self.shapes), "a shorthand"
            if unnamed and step.left in (None, parsed.subject):
                value, unnamed = self._free_letter(piece.rank), False
                change = "d" + value
                role = "gradient" if parsed.kind is Kind.HESSIAN else "function"
                yield value, piece.tex, f"the {role}"
            if step.left is None:
                left = change
            else:
                left = value if step.left == parsed.subject else typeset(step.left, self.shapes)
            yield left, typeset(step.right, self.shapes), step.reason

    def _free_letter(self, rank: int) -> str:
        letters = "ghu" if self.parsed.kind is Kind.HESSIAN else "FYZ" if rank > 1 else "fgy"
        return next(letter for letter in letters + "qvwEMN" if letter not in self.shapes)


def _width(tex: str) -> int:
    return len(re.sub(r"[{}^_ ]|\\,", "", re.sub(r"\\[A-Za-z]+", "x", tex)))

"""The record of one identity. What is shown, run and verified all comes from its formulas."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nablabook.arrays import whole_number
from nablabook.formulas import Node, Number, Program, walk

from .assumptions import assumptions, plain_assumptions
from .display import Display
from .inputs import Given, Inputs, has_finite_norm, plain
from .parsed import Kind, Parsed, parse
from .spaces import TINY
from .verification import Verification, verify


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Identity:
    r"""A derivative, with its assumptions and its derivation.

    Attributes
    ----------
    id : str
        The permanent name.
    alias : str or None
        A second name, such as "D8".
    title : str
        Its heading.
    topic : str
        The page that shows it.
    keywords : tuple of str
        Other names that people search by.
    use : str
        Where it is used, in MyST.
    builds_on : tuple of str
        The ids of the entries that it rests on.
    kind : {"gradient", "jacobian", "hessian", "differential"}
        Which derivative it states, with respect to the input `wrt`.
    given : mapping
        The space of each input.
    of : str
        The formula of the function.
    equals : str
        The formula of its derivative.
    gradient : str
        For a Hessian, the formula of the gradient, which is verified too.
    where : sequence of str
        Named intermediates, such as ``"p = softmax(z)"``.
    requires : mapping
        Further conditions, each a formula with the phrase that states it.
    steps : sequence of (str, str)
        The derivation: equations, with their reasons. A bare expression equals ``d(of)``,
        or for a Hessian ``d(gradient)``.

    Examples
    --------
    >>> from nablabook import catalogue
    >>> entry = catalogue["D2"]
    >>> print(entry.tex)
    \nabla_{x} \, (x^\top A x) = (A + A^\top) \, x
    >>> entry.derivative(A=[[1, 2], [3, 4]], x=[1, -1])
    array([-3., -3.])
    """

    id: str
    kind: Kind | str
    wrt: str
    given: Given
    of: str
    equals: str
    steps: Sequence[tuple[str, str]] = ()
    where: Sequence[str] = ()
    gradient: str = ""
    requires: Mapping[str, str] = field(default_factory=dict)
    title: str = ""
    alias: str | None = None
    topic: str = ""
    keywords: tuple[str, ...] = ()
    use: str = ""
    builds_on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in list(Kind):
            raise ValueError(f"kind must be one of {', '.join(Kind)}, but it is {self.kind!r}")
        if bool(self.gradient) != (self.kind == Kind.HESSIAN):
            raise ValueError("gradient must be given for a Hessian, and for nothing else")
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "steps", tuple(self.steps))

    def __repr__(self) -> str:
        return f"<Identity {self.id}: the {self.kind} of {self.of} in {self.wrt} is {self.equals}>"

    def function(self, **inputs: Any) -> Any:
        """Return the value of the function, after checking the inputs against their spaces.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> float(catalogue["D4"].function(x=[3, 4]))
        25.0
        """
        return self._run(self._function, self._checked(inputs, self._function))

    def derivative(self, **inputs: Any) -> Any:
        """Return the derivative, after checking the inputs against every assumption.

        A differential also takes its direction, named "d" + `wrt`. An arbitrary function is
        passed as callables, such as ``f`` and ``J_f``; `parameters` lists the names.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["D16"].derivative(x=[0, 0])
        Traceback (most recent call last):
        ValueError: the inputs break the assumption that x is not zero
        """
        values = self._checked(inputs, self._derivative)
        self._require(values)
        return self._run(self._derivative, values)

    def sample(self, rng: np.random.Generator | int | None = None) -> dict[str, Any]:
        """Return random inputs that meet the assumptions, by name.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> list(catalogue["D8"].sample(np.random.default_rng(0)))
        ['W', 'A', 'B']
        """
        values = self._parsed.draw(np.random.default_rng(rng))
        return {name: values[name] for name in self.parameters}

    def verify(self, draws: int = 3, seed: int = 0) -> Verification:
        """Compare the result and every step with finite differences, on seeded random inputs.

        This is evidence, not proof: it cannot see a fault that shows only on rare inputs.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["D8"].verify()
        trace-quadratic holds: the result and 3 steps agree with finite differences
        on 3 random inputs
        """
        rng = np.random.default_rng([zlib.crc32(self.id.encode()), whole_number(seed, "seed")])
        return verify(self.id, self._parsed, whole_number(draws, "draws"), rng)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names of the inputs, in the order in which `code` takes them.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["inverse-rule"].parameters
        ('X', 'dX')
        """
        inputs = self._parsed.inputs
        used = {*self._function.inputs, *self._derivative.inputs, *inputs.spaces}
        return tuple(name for name in inputs.shapes if name in used and name not in inputs.sizes)

    @cached_property
    def code(self) -> str:
        """A script that defines the derivative as one NumPy function, which checks nothing.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["D2"].code.splitlines()[-1].strip()
        'return (A + A.T) @ x'
        """
        inputs = self._parsed.inputs
        kind = self.kind.title() if self.kind in (Kind.JACOBIAN, Kind.HESSIAN) else self.kind
        opening = [f'"""{self.title or self.id}.', "", f"Returns the {kind} in {self.wrt}."]
        opening += [*plain_assumptions(self._parsed, self.parameters), '"""']
        sizes = [name for name in self._derivative.inputs if name in inputs.sizes]
        opening += [f"{size} = {inputs.size_code[size]}" for size in sizes]
        stem = re.sub(r"\W|^(?=\d)", "_", self.id.removesuffix(f"-{self.kind}"))
        return self._derivative.code(f"{stem}_{self.kind}", self.parameters, opening)

    @property
    def tex(self) -> str:
        r"""The whole statement in TeX, without dollars.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> print(catalogue["D4"].tex)
        \nabla_{x} \, \lVert x \rVert^{2} = 2 x
        """
        return f"{self.function_tex} = {self.result_tex}"

    @cached_property
    def function_tex(self) -> str:
        r"""The left side of the statement.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> print(catalogue["D3"].function_tex)
        \nabla_{x} \, \lVert A x - b \rVert^{2}
        """
        return self._display.left_side()

    @cached_property
    def result_tex(self) -> str:
        r"""The right side of the statement.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> print(catalogue["D3"].result_tex)
        2 A^\top (A x - b)
        """
        return self._display.right_side()

    @cached_property
    def where_tex(self) -> tuple[str, ...]:
        """The equations of the intermediates that the statement needs.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["D12"].where_tex
        ('y = W x + b',)
        """
        return self._display.where()

    @cached_property
    def assumptions(self) -> tuple[str, ...]:
        r"""Short phrases, in MyST, that say when the statement holds.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> print(catalogue["cross-entropy"].assumptions[-1])
        $y \in \mathbb{R}^{n}$ is a probability vector
        """
        return assumptions(self._parsed)

    @cached_property
    def derivation(self) -> tuple[tuple[str, str], ...]:
        """Lines of TeX, each with ``&`` before its equals sign, and their reasons.

        Examples
        --------
        >>> from nablabook import catalogue
        >>> catalogue["D3"].derivation[0]
        ('r &= A x - b', 'a shorthand')
        """
        return self._display.derivation()

    @cached_property
    def _parsed(self) -> Parsed:
        formulas = (self.of, self.equals, self.gradient or self.of)
        inputs = Inputs(self.given, self.wrt)
        return parse(Kind(self.kind), inputs, formulas, self.where, self.steps, self.requires)

    @cached_property
    def _display(self) -> Display:
        return Display(self._parsed)

    @cached_property
    def _function(self) -> Program:
        return self._program(self._parsed.of)

    @cached_property
    def _derivative(self) -> Program:
        return self._program(self._parsed.equals)

    def _program(self, formula: Node) -> Program:
        program, inputs = self._parsed.program(formula), self._parsed.inputs
        for name in program.inputs:
            if name in inputs.sizes and name not in inputs.size_code:
                raise ValueError(f"{self.id} uses the length {name}, which no array's axis has")
        return program

    def _checked(self, inputs: Mapping[str, Any], program: Program) -> dict[str, Any]:
        known = self._parsed.inputs
        takes = f"{self.id} takes {', '.join(self.parameters)}"
        for name in inputs:
            if name not in self.parameters and name not in known.callables:
                raise TypeError(f"{takes}, but not {name}")
        for name in self.parameters:
            if name not in inputs and (name in known.spaces or name in program.inputs):
                raise TypeError(f"{takes}, but {name} is missing")
        return known.checked(inputs)

    def _require(self, values: Mapping[str, Any]) -> None:
        if broken := self._parsed.broken_requirement(values):
            tiny = Number(TINY) in walk(self._parsed.requires[broken])
            note = f" (a length below {TINY} counts as zero)" if tiny and _has_tiny(values) else ""
            raise ValueError(f"the inputs break the assumption that {plain(broken)}{note}")

    def _run(self, program: Program, values: Mapping[str, Any]) -> Any:
        """Return a finite result, in memory that no input shares."""
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(program(values)[0], dtype=np.float64)
        except np.linalg.LinAlgError as error:
            self._require(values)
            raise ValueError(
                f"{self.id} meets a matrix that rounding has made singular at these inputs"
            ) from error
        if not (has_finite_norm(result) or np.isfinite(result).all()):
            self._require(values)
            raise ValueError(f"{self.id} overflows at these inputs")
        arrays = (value for value in values.values() if isinstance(value, np.ndarray))
        shared = any(np.may_share_memory(result, array) for array in arrays)
        return (result.copy(order="K") if shared else result)[()]


def _has_tiny(values: Mapping[str, Any]) -> bool:
    arrays = (value for value in values.values() if isinstance(value, np.ndarray))
    return any(((array != 0) & (np.abs(array) <= TINY)).any() for array in arrays)

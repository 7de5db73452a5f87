"""Turn a formula into an exact term, and list what must hold for it to be defined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Literal

from nablabook.formulas import TABLE, Call, Name, Node, Number, read

from .terms import ONE, PI, ZERO, Rational, Term, function, number, total, variable

type Need = Literal["positive", "non-negative", "non-zero"]
type Choice = Callable[[Term, Term], Term]

PRIMITIVES = ("exp", "log", "sin", "cos", "arctan", "arcsinh", "normal_cdf", "abs", "maximum")

# Where the table's own reading of a function is missing, or holds on only part of its domain.
_DEFINITIONS = {
    "e": "exp(1)",
    "inf": "1 / 0",
    "sqrt": "x ** 0.5",
    "log2": "log(x) / log(2)",
    "log10": "log(x) / log(10)",
    "xlogy": "where(x == 0, 0, x * log(y))",
    "rel_entr": "where(x == 0, 0 * sqrt(y), x * (log(x) - log(y)))",
    "tan": "sin(x) / cos(x)",
    "arcsin": "2 * arctan(x / (1 + sqrt(1 - x**2)))",
    "arccos": "pi / 2 - arcsin(x)",
    "sinh": "(exp(x) - exp(-x)) / 2",
    "cosh": "(exp(x) + exp(-x)) / 2",
    "tanh": "1 - 2 / (1 + exp(2 * x))",
    "arctanh": "(log(1 + x) - log(1 - x)) / 2",
    "sigmoid": "1 / (1 + exp(-x))",
    "normal_pdf": "exp(-x**2 / 2) / sqrt(2 * pi)",
    "sign": "(x > 0) - (x < 0)",
    "minimum": "-maximum(-x, -y)",
}

# Whether a comparison holds when its left side is below, at and above its right side.
_HOLDS = {"<": "100", "<=": "110", ">": "001", ">=": "011", "==": "010", "!=": "101"}


@dataclass(frozen=True)
class Condition:
    """Something that a formula needs, such as a positive argument for its logarithm."""

    term: Term
    need: Need
    subject: Term = field(compare=False)


def translate(tree: Node) -> tuple[Term, list[Condition]]:
    """Return a formula's term and conditions. Each condition assumes those before it.

    Examples
    --------
    >>> translate(read("x / x"))
    (1, [Condition(term=x, need='non-zero', subject=x)])
    """
    conditions: list[Condition] = []
    return _term(tree, {}, conditions), list(dict.fromkeys(conditions))


def exact(value: float) -> Rational:
    """Return a number as the decimal that it prints as, so that 0.1 is one tenth."""
    if isinstance(value, int):
        return value
    fraction = Fraction(repr(value))
    return int(fraction) if fraction.denominator == 1 else fraction


def _term(node: Node, bound: Mapping[str, Term], needs: list[Condition]) -> Term:
    if isinstance(node, Number):
        return number(exact(node.value))
    if isinstance(node, Name):
        return bound[node.name] if bound else variable(node.name)
    if node.function == "where":
        return _piecewise(*node.arguments, bound=bound, needs=needs)
    if node.function == "indicator":
        return _choice(node.arguments[0], bound, needs)(ONE, ZERO)
    if node.function in (*_HOLDS, "&", "|"):
        raise ValueError("the formula is a comparison; convexity needs a function, such as x**2")
    if node.function in ("+", "-"):
        return total([(_term(each, bound, needs), sign) for each, sign in _summands(node)])
    if (plainer := _without_idle_bound(node)) is not None:
        return _term(plainer, bound, needs)
    args = [_term(argument, bound, needs) for argument in node.arguments]
    if (term := _primitive(node.function, args, needs)) is not None:
        return term
    parameters, definition = _definition(node.function, len(args))
    return _term(definition, dict(zip(parameters, args, strict=True)), needs)


def _without_idle_bound(node: Call) -> Node | None:
    """Drop an infinite bound that can never act, as in ``clip(x, 0, inf)``."""
    if node.function == "clip":
        x, low, high = node.arguments
        return Call("minimum", (Call("maximum", (x, low)), high))
    idle = {"minimum": Call("inf"), "maximum": Call("neg", (Call("inf"),))}.get(node.function)
    if idle in node.arguments:
        return node.arguments[node.arguments[0] == idle]
    return None


def _summands(node: Node) -> list[tuple[Node, int]]:
    if not (isinstance(node, Call) and node.function in ("+", "-")):
        return [(node, 1)]
    left, right = node.arguments
    return [*_summands(left), (right, 1 if node.function == "+" else -1)]


def _primitive(name: str, args: list[Term], needs: list[Condition]) -> Term | None:
    match name, args:
        case "pi", _:
            return PI
        case "neg", [a]:
            return -a
        case "*", [a, b]:
            return a * b
        case "/", [a, b]:
            return a * _power(b, number(-1), needs)
        case "**", [a, b]:
            return _power(a, b, needs)
        case "log", [a]:
            if (tail := ONE - a).op == "normal_cdf":  # the form that the rules know to be concave
                return function("log", function("normal_cdf", -tail.args[0]))
            _require(a, "positive", needs)
    return function(name, *args) if name in PRIMITIVES else None


def _power(base: Term, exponent: Term, needs: list[Condition]) -> Term:
    power = exponent.rational
    if power is None:
        _require(base, "positive", needs)
        return function("exp", exponent * function("log", base))
    if power.denominator > 1:
        _require(base, "non-negative" if power > 0 else "positive", needs)
    elif power < 0:
        _require(base, "non-zero", needs)
    return base**power


def _require(term: Term, need: Need, needs: list[Condition]) -> None:
    if (term.rational or 0) <= 0:
        needs.append(Condition(term, need, term))


def _piecewise(*nodes: Node, bound: Mapping[str, Term], needs: list[Condition]) -> Term:
    """Translate ``where``. A branch has to be defined only where it is taken."""
    test, first, second = nodes
    choose = _choice(test, bound, needs)
    if_true: list[Condition] = []
    if_false: list[Condition] = []
    term = choose(_term(first, bound, if_true), _term(second, bound, if_false))
    needs += [Condition(choose(each.term, ONE), each.need, each.subject) for each in if_true]
    needs += [Condition(choose(ONE, each.term), each.need, each.subject) for each in if_false]
    return term


def _choice(test: Node, bound: Mapping[str, Term], needs: list[Condition]) -> Choice:
    """Return a function that builds "a where the test holds, and b elsewhere"."""
    assert isinstance(test, Call)
    if test.function in _HOLDS:
        left, right = (_term(side, bound, needs) for side in test.arguments)
        holds = _HOLDS[test.function]
        return lambda a, b: function(
            "by_sign", left - right, *(a if h == "1" else b for h in holds)
        )
    first, second = (_choice(side, bound, needs) for side in test.arguments)
    if test.function == "&":
        return lambda a, b: first(second(a, b), b)
    return lambda a, b: first(a, second(a, b))


@cache
def _definition(name: str, count: int) -> tuple[list[str], Node]:
    operation = TABLE[name, count]
    text = _DEFINITIONS.get(name, operation.tex)
    if operation.ranks != "entrywise" or not isinstance(text, str):
        raise ValueError(
            f"convexity takes functions of single numbers, which {name} is not: write it out in "
            "the entries, as in sqrt(x**2 + y**2)"
        )
    return operation.parameters, read(text)

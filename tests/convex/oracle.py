"""Random formulas, and a judge of verdicts that shares no code with the prover."""

import ast
import re
from math import inf

import mpmath
import numpy as np

from nablabook.formulas import evaluate, read, variables

mp = mpmath.mp.clone()
mp.dps = 120

_UNARY = [
    *("exp({})", "log({})", "sqrt({})", "abs({})", "-({})", "1/({})", "relu({})", "cosh({})"),
    *("({})**2", "({})**2", "({})**3", "({})**4", "({})**1.5", "({})**-2", "({})**(1/3)"),
    *(
        "arcsinh({})",
        "sin({})",
        "cos({})",
        "arctan({})",
        "tanh({})",
        "softplus({})",
        "sign({})",
        "2**({})",
    ),
    *("sqrt(1 + ({})**2)", "({0})*log({0})", "({0})/({0})", "sqrt({})**2", "exp(log({}))"),
]
_BINARY = [
    *("{} + {}", "{} + {}", "{} + {}", "{} - ({})", "({})*({})", "({})/({})", "({})**2/({})"),
    *("maximum({}, {})", "minimum({}, {})", "hypot({}, {})", "logaddexp({}, {})"),
    *("where(x > 0, {}, {})", "where(abs(x) <= 1, {}, {})", "where({0} < {1}, {1}, {0})"),
    *("where(x == 1, {}, {})", "{} + 5*x**2 - ({})/10"),
]
_SIDES = [(-inf, inf), (0, inf), (0, inf), (0, 1), (-1, 1), (1, 3), (-inf, 0), (-2, 0.5), (0.1, 9)]
_NAMES = {
    **{name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sign", "hypot", "pi", "e")},
    **{name: getattr(mp, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "log2": lambda x: mp.log(x, 2),
    "arcsin": mp.asin,
    "arcsinh": mp.asinh,
    "arctan": mp.atan,
    "maximum": max,
    "minimum": min,
    "relu": lambda x: max(x, 0),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "normal_cdf": mp.ncdf,
    "clip": lambda x, low, high: min(max(x, low), high),
    "logaddexp": lambda x, y: mp.log(mp.exp(x) + mp.exp(y)),
    "mpf": mp.mpf,
}


def random_case(seed):
    rng = np.random.default_rng(seed)
    names = "xyz"[: rng.choice([1, 1, 1, 2, 2, 3])]

    def pick(options):
        return options[rng.integers(len(options))]

    def formula(depth):
        if depth == 0 or rng.random() < 0.15:
            leaf = pick(["{}", "{}", "{}", "{}", "1 - {}", "2*{} + 1", "{} - {}", "0.1", "2"])
            return leaf.format(pick(names), pick(names))
        return pick(pick([_UNARY, _BINARY])).format(formula(depth - 1), formula(depth - 1))

    text = formula(rng.choice([1, 2, 2, 3]))
    return text, {name: pick(_SIDES) for name in variables(read(text))}


def precise(formula, point):
    """The value to 120 digits, by Python's own reading of the text. None where it has none."""

    class Lazy(ast.NodeTransformer):
        def visit_Call(self, node):
            self.generic_visit(node)
            return ast.IfExp(*node.args) if node.func.id == "where" else node

    text = re.sub(r"(?<![\w.])(\d+\.?\d*(?:e[-+]?\d+)?)", r"mpf('\1')", formula)
    tree = ast.fix_missing_locations(Lazy().visit(ast.parse(text, mode="eval")))
    try:
        value = mp.mpmathify(eval(compile(tree, "<formula>", "eval"), _NAMES | point))
    except ZeroDivisionError, TypeError:
        return None
    return value if isinstance(value, mp.mpf) and mp.isfinite(value) else None


def excess(formula, start, end):
    """How far the graph is above a chord at its middle, or None if a value is missing."""
    first, last = ({name: mp.mpf(repr(float(x))) for name, x in at.items()} for at in (start, end))
    middle = {name: (first[name] + last[name]) / 2 for name in first}
    values = [precise(formula, at) for at in (first, last, middle)]
    return None if None in values else values[2] - (values[0] + values[1]) / 2


def failing_chord(formula, domain):
    """Search densely for a chord that fails, or that meets a point with no value."""
    rng = np.random.default_rng(1)
    ends = {}
    for name, (low, high) in domain.items():
        grid = np.arange(-640, 641) / 64
        grid = np.r_[grid, np.tile(grid[::32], 10), grid[::8] / 100]
        start, end = rng.choice(grid[(low < grid) & (grid < high)], (2, 6000))
        step = (end - start) * np.repeat([1, 1 / 8, 1 / 128], 2000)
        astride = (low < start - step) & (start - step < high) & (np.arange(6000) % 2 == 0)
        ends[name] = start - astride * step, start + step
    first, last, middle = (
        evaluate(formula, {name: (1 - t) * a + t * b for name, (a, b) in ends.items()})
        for t in (0, 1, 0.5)
    )
    with np.errstate(all="ignore"):
        share = (middle - (first + last) / 2) / (1 + abs(first) + abs(last))
        share = np.where(np.isfinite(first + last) & np.isinf(middle), 1, share)
        share = np.where(np.isnan(first) | np.isnan(middle), 1, np.nan_to_num(share, nan=0))
    for index in np.argsort(-share)[:5]:
        chord = [{name: pair[side][index] for name, pair in ends.items()} for side in (0, 1)]
        if share[index] > 1e-12 and ((above := excess(formula, *chord)) is None or above > 1e-40):
            return chord
    return None


def fault(formula, domain, answer):
    """Say what is wrong with a verdict, or return None."""
    domain = dict.fromkeys(variables(read(formula)), (-inf, inf)) | domain
    if answer.verdict == "convex" and domain and (chord := failing_chord(formula, domain)):
        return f"{formula} on {domain} was called convex, but {chord} fails"
    if answer.verdict == "nonconvex":
        start, end = answer.witness.start, answer.witness.end
        inside = all(a < at[name] < b for name, (a, b) in domain.items() for at in (start, end))
        above = excess(formula, start, end)
        if not inside or above is None or above < answer.witness.excess * (1 - 1e-9):
            return f"{formula} on {domain} has the false witness {answer.witness}"
    return None

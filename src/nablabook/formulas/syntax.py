"""Tidy text as people type it, and hand it to Python's parser within the language's limits."""

import ast
import re
import warnings

MAX_LENGTH = 10_000
#: Python's parser gives up at a little under 3,000.
MAX_TERMS = 2_000
MAX_DEPTH = 100

_TYPOGRAPHY = str.maketrans({"\ufeff": " ", "−": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">="})
_QUOTED_LENGTH = 200


def parse(text: str) -> ast.expr:
    """Return Python's syntax tree of a formula, or say why it has none."""
    if not isinstance(text, str):
        raise TypeError(f"a formula must be a string, not a {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    text = " ".join(text.translate(_TYPOGRAPHY).split())
    if not text:
        raise ValueError("the formula is empty")
    if "^" in text:
        raise ValueError("^ is not a power in a formula: write ** instead")
    if stray := re.search(r"[#\\\0]", text):
        raise ValueError(f"{stray[0]!r} has no meaning in a formula, which is in NumPy's syntax")
    for literal in re.finditer(r"(?<![\w.])(\d+\.?\d*|\.\d+)([eE]-\d+)?", text):
        if float(literal[0]) == 0 and literal[1].strip("0."):
            raise ValueError(f"the formula holds {literal[0]}, a number too small for a float")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except RecursionError, MemoryError:
        raise too_large() from None
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_large() from None
        if len(text) > _QUOTED_LENGTH:
            place = error.offset or len(text)
            text = f"…{text[max(place - 30, 0) : place + 30]}…"
        advice = "; write * between factors" if re.search(r"[\d)] ?[A-Za-z(]|\w \w", text) else ""
        raise ValueError(f"cannot read the formula {text!r}: {error.msg}{advice}") from None


def too_large() -> ValueError:
    return ValueError(
        f"the formula passes the limit of {MAX_DEPTH} nested operations, "
        f"or that of {MAX_TERMS:,} terms in one sum"
    )

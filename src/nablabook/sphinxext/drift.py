"""Compare what a page shows with its lock, and say what changed."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from .lock import Entry, canonical

_SERIES = re.compile(r"(?P<label>[\w ]+) ±(?P<tolerance>[\d.e+-]+)(?P<percent>%?):(?P<numbers>.*)")
_LAST_DIGIT_FAR_OFF_AXIS = 2e-6
_MOST_DIFFERENCES = 6


@dataclass(frozen=True)
class Match:
    """An entry of the lock and the one on the page that stands for it; either may be missing."""

    old: Entry | None
    new: Entry | None

    @property
    def unchanged(self) -> bool:
        return bool(self.old and self.new and _same(self.old, self.new))

    @property
    def line(self) -> int:
        return self.new.line if self.new else 1

    def describe(self) -> str:
        entry = self.new or self.old
        assert entry is not None
        if self.old and self.new:
            renamed = "" if self.old.key == self.new.key else f" (locked as `{self.old.key}`)"
            verb, details = f"changed{renamed}", list(_differences(self.old, self.new))
        else:
            verb = "is new" if self.new else "is locked but no longer shown"
            details = [f"{'new' if self.new else 'old'}: {_short(line)}" for line in entry.lines]
        if len(details) > _MOST_DIFFERENCES:
            details[_MOST_DIFFERENCES:] = [f"… and {len(details) - _MOST_DIFFERENCES} more lines"]
        return "\n    ".join([f"{entry.kind} `{entry.key}` {verb}", *details])


def compare(locked: list[Entry], shown: list[Entry]) -> list[Match]:
    """Pair each entry with its counterpart: by name, or failing that by kind."""
    old, new = _by_name(locked), _by_name(shown)
    matches: list[Match] = []
    for name in sorted(old.keys() | new.keys()):
        matches += (Match(*pair) for pair in _aligned(old.get(name, []), new.get(name, [])))
    for kind in {name[0] for name in old}:
        gone = [
            match for match in matches if not match.new and match.old and match.old.kind == kind
        ]
        come = [
            match for match in matches if not match.old and match.new and match.new.kind == kind
        ]
        if len(gone) == len(come) == 1:
            matches.remove(gone[0])
            matches[matches.index(come[0])] = Match(gone[0].old, come[0].new)
    return matches


def _by_name(entries: list[Entry]) -> dict[tuple[str, str], list[Entry]]:
    return {name: list(same) for name, same in groupby(canonical(entries), lambda e: e.name)}


def _aligned[Item: (Entry, str)](
    old: Sequence[Item], new: Sequence[Item]
) -> list[tuple[Item | None, Item | None]]:
    """Pair by position if the counts agree, and otherwise around what both have in common."""
    if len(old) == len(new):
        return list(zip(old, new, strict=True))
    blocks = SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes()
    return [pair for _, a, b, c, d in blocks for pair in zip_longest(old[a:b], new[c:d])]


def _same(old: Entry, new: Entry) -> bool:
    return old == new or (old.name == new.name and not any(_differences(old, new)))


def _differences(old: Entry, new: Entry) -> Iterator[str]:
    for before, after in _aligned(old.lines, new.lines):
        if before == after:
            continue
        series = [_SERIES.fullmatch(line or "") for line in (before, after)]
        if new.kind == "figure" and series[0] and series[1]:
            yield from _moved_points(series[0], series[1])
        else:
            sides = (("old", before), ("new", after))
            yield from (f"{side}: {_short(line)}" for side, line in sides if line is not None)


def _moved_points(old: re.Match[str], new: re.Match[str]) -> Iterator[str]:
    before, after = old["numbers"].split(), new["numbers"].split()
    if old["label"] != new["label"] or len(before) != len(after):
        yield f"old: {old['label']}, {len(before)} points: {_short(old['numbers'].strip())}"
        yield f"new: {new['label']}, {len(after)} points: {_short(new['numbers'].strip())}"
        return
    # The tolerance is this build's own, so that editing a lock cannot widen it.
    tolerance = float(new["tolerance"])
    relative, absolute = (
        (tolerance / 100, 0) if new["percent"] else (_LAST_DIGIT_FAR_OFF_AXIS, tolerance)
    )
    moved = [
        (number, a, b)
        for number, (a, b) in enumerate(zip(before, after, strict=True), 1)
        if a != b and not math.isclose(_number(a), float(b), rel_tol=relative, abs_tol=absolute)
    ]
    if moved:
        number, a, b = moved[0]
        others = f" ({len(moved)} points moved)" if len(moved) > 1 else ""
        yield f"{new['label']}, point {number}: old {a}, new {b}{others}"


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _short(line: str) -> str:
    return line if len(line) <= 400 else line[:400] + " …"

"""A page's lock as text: a heading ``kind: key`` for each entry, and under it what is shown."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

_HEADER = "# What this page shows. Only `nox -s accept` writes this file.\n"
_INDENT = "    "


@dataclass(frozen=True)
class Entry:
    """One thing that the reader sees. Its line is for messages, and is not stored."""

    kind: str
    key: str
    lines: tuple[str, ...]
    line: int = field(default=0, compare=False)

    @classmethod
    def shown(cls, kind: str, key: str, text: str, line: int = 0) -> Entry:
        lines = tuple(part.rstrip() for part in text.rstrip().splitlines())
        return cls(kind, " ".join(key.split()), lines, line)

    @property
    def name(self) -> tuple[str, str]:
        return self.kind, self.key


def canonical(entries: Iterable[Entry]) -> list[Entry]:
    """Order by name, so that moving a paragraph changes nothing, and drop repeats."""
    ordered = sorted(entries, key=lambda entry: entry.name)
    return [next(repeats) for _, repeats in groupby(ordered)]


def read_lock(path: Path) -> list[Entry]:
    blocks: list[list[str]] = []
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if blocks and (not line.strip() or line.startswith(_INDENT)):
            blocks[-1].append(line.removeprefix(_INDENT))
        elif line.strip() and not line.startswith("#"):
            blocks.append([line])
    headings = (heading.partition(":")[::2] for heading, *_ in blocks)
    return [
        Entry.shown(kind, key, "\n".join(block[1:]))
        for (kind, key), block in zip(headings, blocks, strict=True)
    ]


def write_lock(path: Path, entries: Iterable[Entry]) -> None:
    text = _HEADER + "".join(
        f"\n{entry.kind}: {entry.key}\n"
        + "".join(f"{_INDENT}{line}".rstrip() + "\n" for line in entry.lines)
        for entry in entries
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.draft")
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(path)

"""Print every benchmark as a Markdown table: `python -m tests.benchmarks [area ...]`."""

import importlib
import os
import platform
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks import growth

AREAS = [path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*"))]
PACKAGES = ["numpy", "scipy", "sympy", "cvxpy", "numdifftools", "jax", "torch"]
MET = {True: "met", False: "**missed**", None: ""}


def print_table(title, header, rows):
    # Measure first: some peers print as they work, which would break the table.
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n## {title}\n")
    for row in lines:
        print("| " + " | ".join(entry.replace("|", r"\|") for entry in row) + " |", flush=True)


def main(areas):
    if unknown := set(areas) - {*AREAS, "growth"}:
        sys.exit(f"no benchmark is called {', '.join(unknown)}; there are {AREAS} and growth")
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES if find_spec(name))
    print(f"{os.cpu_count()} cores, {platform.machine()} {platform.system()}, ", end="")
    print(f"Python {platform.python_version()}, {versions}.")
    for area in (area for area in areas if area != "growth"):
        rows = importlib.import_module(f"tests.benchmarks.bench_{area}").rows()
        print_table(
            area.replace("_", " ").capitalize(),
            ["Work", "nablabook", "Peer", "Peer ÷ ours", "Memory, ours / peer", "Target"],
            (
                [r.work, r.ours, r.peer, r.ratio, r.memory, f"{r.target} {MET[r.met]}".strip()]
                for r in rows
            ),
        )
    if "growth" in areas:
        print_table("Ten times the size", growth.HEADER, growth.rows(AREAS))


if __name__ == "__main__":
    main(sys.argv[1:] or [*AREAS, "growth"])

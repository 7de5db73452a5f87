"""Edit a site, build it in a process of its own, and read what the build says."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).parents[2]
KATEX = PROJECT / "docs/node_modules/katex"


@dataclass
class Site:
    """A copy of a site, built by the same command that nox runs."""

    root: Path

    @property
    def docs(self):
        return self.root / "docs"

    def edit(self, name, old, new):
        """Replace text that occurs once, and return the number of the line where it began."""
        path = self.root / name
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1, old
        path.write_text(text.replace(old, new), encoding="utf-8")
        return text[: text.index(old)].count("\n") + 1

    def line(self, page, text):
        lines = (self.docs / page).read_text(encoding="utf-8").splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def start(self, *arguments, module="nablabook.sphinxext", **environment):
        settings = {
            "FIXTURE_KATEX": str(KATEX),
            "NO_COLOR": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONIOENCODING": "utf-8",
            "PYTHONPATH": os.pathsep.join(map(str, [self.root / "src", PROJECT / "src"])),
        }
        return subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            cwd=self.root,
            env=os.environ | settings | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            output, _ = process.communicate(timeout=600)
        return Report(process.returncode, output)

    @contextmanager
    def previewing(self, **environment):
        """Yield the preview's address, and the lines that it goes on to print."""
        with self.start("serve", "--port", "0", **environment) as preview:
            try:
                yield re.search(r"http://\S+", preview.stdout.readline())[0], preview.stdout
            finally:
                preview.terminate()
                preview.communicate()

    def sphinx_build(self):
        """Plain, incremental Sphinx, without -W."""
        return self.run("-q", "docs", "docs/_build/plain", module="sphinx")

    def locks(self):
        return {path.name: path.read_bytes() for path in (self.docs / "_lock").iterdir()}

    def html(self, page):
        return (self.docs / "_build/html" / page).read_text(encoding="utf-8")


@dataclass
class Report:
    status: int
    output: str

    def at(self, page, line):
        """All that the build said about one line."""
        messages = re.split(r"^(?=.*\.(?:md|txt):\d+: )", self.output, flags=re.MULTILINE)
        return "".join(text for text in messages if f"{page}:{line}: " in text)

"""Build the site strictly, whole or a few pages of it."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import Any

import nbformat
from jinja2.bccache import Bucket, BytecodeCache
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.console import color_terminal, nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx.util.parallel import parallel_available

from nablabook.formulas.interpreter import MODULES


class _CompiledTemplates(BytecodeCache):
    """Keeps the theme's templates from one of the preview's builds to the next."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_TEMPLATES = _CompiledTemplates()


def build(
    source: Path,
    output: Path,
    pages: Sequence[str] = (),
    *,
    fresh: bool = True,
    script: str = "",
    **settings: Any,
) -> Sphinx:
    """Build into ``output/html`` and return the finished application, with its `statuscode`."""
    if pages:
        settings |= {
            "include_patterns": [f"{page}.md" for page in pages],
            "root_doc": pages[0],
            # Links to the other pages lead nowhere in a build of a few.
            "suppress_warnings": ["myst.xref_missing", "ref", "toc"],
        }
    if not color_terminal():
        nocolor()
    # Pages wait for their kernels, and differ in length, so few workers would leave cores idle.
    workers = min(2 * (os.cpu_count() or 1), 16) if parallel_available else 1
    # Doctrees are many small objects that all stay alive; searching them for garbage is wasted.
    gc.set_threshold(100_000)
    if not pages:
        _load_before_forking()
    with patch_docutils(source), docutils_namespace():
        app = Sphinx(
            source,
            source,
            output / "html",
            output / "doctrees",
            "html",
            settings,
            status=io.StringIO(),
            warning=sys.stderr,
            freshenv=fresh,
            warningiserror=True,
            parallel=workers,
        )
        app.connect("env-before-read-docs", _deal_out)
        app.connect("env-before-read-docs", _write_one_page_directly)
        app.builder.templates.environment.bytecode_cache = _TEMPLATES
        if script:
            app.add_js_file(None, body=script)
        app.build()
    return app


def _load_before_forking() -> None:
    """Do once, while the kernels warm up, what each worker would otherwise do for itself."""
    for module in MODULES.values():
        importlib.import_module(module)
    nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(), nbformat.v4.new_markdown_cell()])


def _write_one_page_directly(app: Sphinx, _: BuildEnvironment, docnames: list[str]) -> None:
    """Forking writers for one edited page takes longer than writing it."""
    if len(docnames) == 1:
        app.connect("env-updated", lambda *_: setattr(app, "parallel", 1))


def _deal_out(app: Sphinx, _: BuildEnvironment, docnames: list[str]) -> None:
    """Sphinx gives a worker neighbouring pages, which would put all the slow ones together."""
    docnames[:] = [
        name for first in range(app.parallel) for name in docnames[first :: app.parallel]
    ]

"""Render a notebook page: lock what its cells show, and refuse whatever would dodge the gate."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any, ClassVar, cast

import myst_nb.sphinx_
from docutils import nodes
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from myst_parser.mdit_to_docutils.base import token_line
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from nablabook.plots.figures import FIGURE_MIME

from .boxes import fold_code, move_into_box
from .figures import figure_node
from .kernels import PageClient
from .records import COMPUTED, PageRecord, current_record
from .values import fill_maths

_TAGS = {"hide-cell", "hide-input", "in-box"}
_TEXT_MIMES = ("text/markdown", "text/latex", "text/plain")
_UNLOCKED_MARKUP = re.compile(r"(eval|glue)(:.*)?")
_SETTINGS = {
    # The default mode serves numbers from a cache that a change in the library does not clear.
    "nb_execution_mode": "inline",
    "nb_execution_timeout": 120,
    "nb_execution_in_temp": True,
    "nb_eval_name_regex": ".",
    "nb_render_markdown_format": "myst",
}


class GatedRenderer(myst_nb.sphinx_.SphinxNbRenderer):
    @property
    def record(self) -> PageRecord:
        return current_record(self.sphinx_env)

    def render(self, tokens: Sequence[Token], options: Any, md_env: Any) -> nodes.document:
        notebook = options["nb_client"].notebook
        if {"mystnb", "execution"} & notebook.metadata.keys():
            self.record.refuse(1, "`mystnb` settings could switch checks off; remove them")
        source = Path(self.document["source"]).read_text(encoding="utf-8-sig").splitlines()
        starts = notebook.metadata["source_map"]
        for cell, start in zip(notebook.cells, starts, strict=True):
            settings = {*cell.metadata, *cell.metadata.get("tags", [])} - {"tags", *_TAGS}
            for setting in sorted(settings | {cell.cell_type} - {"code", "markdown"}):
                self.record.refuse(start, f"a cell may not use `{setting}`, only {sorted(_TAGS)}")
        _correct_lines(tokens, starts, source)
        return super().render(tokens, options, md_env)

    def render_nb_cell_code(self, token: SyntaxTreeNode) -> None:
        if not self.record.ran_to_end:
            return
        super().render_nb_cell_code(token)
        fold_code(self._last_node())
        if failure := cast(PageClient, self.nb_client).failure():
            self.record.refuse(token_line(token), f"this cell failed: {failure}")
            self.record.ran_to_end = False
        elif "in-box" in token.meta["metadata"].get("tags", []):
            move_into_box(self._last_node(), self.record)

    def _render_nb_cell_code_outputs(
        self, token: SyntaxTreeNode, outputs: list[NotebookNode]
    ) -> None:
        line, key = token_line(token), _cell_name(token.content)
        self.current_node["classes"].append(COMPUTED)
        for output in _whole_streams(outputs):
            data = output.get("data", {})
            if output.get("name") == "stderr":
                self.record.refuse(line, f"this cell wrote to stderr: {output.text.strip()}")
            elif output.output_type == "stream":
                self.record.lock("output", key, output.text, line)
                super()._render_nb_cell_code_outputs(token, [output])
            elif FIGURE_MIME in data:
                self.current_node.append(figure_node(data, self.record, line))
            elif data.keys() - set(_TEXT_MIMES) or data.get("text/plain", "").startswith("<Figure"):
                self.record.refuse(
                    line, "the gate cannot read this figure or output: use nablabook.plots"
                )
            elif data:
                mime = next(mime for mime in _TEXT_MIMES if mime in data)
                self.record.lock("output", key, data[mime], line)
                shown = NotebookNode(output, data={mime: data[mime]})
                super()._render_nb_cell_code_outputs(token, [shown])

    def render_math_inline(self, token: SyntaxTreeNode) -> None:
        super().render_math_inline(token)
        fill_maths(self._last_node(), self.sphinx_env, self.document)

    def render_math_block(self, token: SyntaxTreeNode) -> None:
        super().render_math_block(token)
        fill_maths(self._last_node(), self.sphinx_env, self.document)

    def render_myst_role(self, token: SyntaxTreeNode) -> None:
        if self._is_locked(token.meta["name"], token_line(token, 1)):
            super().render_myst_role(token)

    def run_directive(self, name: str, *arguments: Any, **options: Any) -> list[nodes.Element]:
        if self._is_locked(name, arguments[2]):
            return super().run_directive(name, *arguments, **options)
        return []

    def _last_node(self) -> nodes.Element:
        return cast(nodes.Element, self.current_node.children[-1])

    def _is_locked(self, markup: str, line: int) -> bool:
        if unlocked := _UNLOCKED_MARKUP.fullmatch(markup):
            self.record.refuse(line, f"{{{markup}}} is not locked: use {{value}}")
        return not unlocked


def _whole_streams(outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
    """A kernel sends text in pieces, cut by a timer. myst-nb's own merging puts newlines there."""
    for name, run in groupby(outputs, lambda output: output.get("name")):
        if name is None:
            yield from run
        else:
            yield NotebookNode(output_type="stream", name=name, text="".join(o.text for o in run))


def _cell_name(source: str) -> str:
    """The first line of the last statement that may show something."""
    starts = re.findall(r"^(?!assert\b)[^\s#)\]}].*", source, re.MULTILINE)
    return str(starts[-1]) if starts else ""


def _correct_lines(tokens: Sequence[Token], starts: list[int], source: list[str]) -> None:
    """myst-nb counts past a cell's fence, and forgets the blank lines that it strips."""
    shift = 0
    for token in tokens:
        if token.type == "nb_cell_code":
            shift = -2
        elif token.type == "nb_cell_markdown_open":
            blank = takewhile(lambda line: not line, source[starts[token.meta["index"]] :])
            shift = len(list(blank)) - 1
        if token.map:
            token.map = [line + shift for line in token.map]


class CellThatNeverRuns(SphinxDirective):
    """myst-nb turns the cells that it runs into tokens; one that gets here it has passed over."""

    has_content = final_argument_whitespace = True
    optional_arguments = 1
    option_spec: ClassVar[OptionSpec] = {"tags": str}

    def run(self) -> list[nodes.Node]:
        current_record(self.env).refuse(
            self.lineno,
            "this cell did not run: a cell stands at the top level of a page that has "
            "`file_format: mystnb` in its front matter",
        )
        return []


def _configure(_: Sphinx, config: Config) -> None:
    for name, value in _SETTINGS.items():
        config[name] = value
    config.myst_enable_extensions = {*config.myst_enable_extensions, "dollarmath"}


def setup(app: Sphinx) -> None:
    # myst-nb has no hook for its renderer; its parser looks this name up for each page.
    myst_nb.sphinx_.SphinxNbRenderer = GatedRenderer  # type: ignore[misc]
    app.add_directive("code-cell", CellThatNeverRuns, override=True)
    app.connect("config-inited", _configure)

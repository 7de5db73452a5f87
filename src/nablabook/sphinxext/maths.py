"""Typeset maths with KaTeX while a page is read, so that the browser has nothing to run."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError
from sphinx.writers.html5 import HTML5Translator

from .records import current_record, line_of

_LAST_TERM_ENDS = "</span>" * 3
_SCRIPT = """
const katex = require(process.argv[1]);
const formulas = JSON.parse(require("fs").readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(formulas.map(([tex, displayMode]) => {
  try {
    return {html: katex.renderToString(tex, {displayMode, strict: "error"})};
  } catch (error) {
    return {error: error.message};
  }
})));
"""


def _node() -> str:
    if program := shutil.which("node"):
        return program
    raise ConfigError("KaTeX needs Node.js 26 or later, and `node` is not on the path")


def _katex(app: Sphinx) -> Path:
    return Path(app.confdir, app.config.nablabook_katex, "dist").resolve()


def typeset(app: Sphinx, tree: nodes.Element) -> list[tuple[int, str]]:
    """Give each formula that lacks it its HTML, in one call, and return (line, error) pairs."""
    formulas = [
        node
        for node in tree.findall(nodes.TextElement)
        if isinstance(node, nodes.math | nodes.math_block) and "html" not in node
    ]
    if not formulas:
        return []
    request = [(node.astext(), isinstance(node, nodes.math_block)) for node in formulas]
    reply = subprocess.run(
        [_node(), "-e", _SCRIPT, _katex(app) / "katex.min.js"],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    errors = []
    for node, result in zip(formulas, json.loads(reply.stdout), strict=True):
        node["html"] = result.get("html", "")
        node["classes"].append("no-search")
        if "error" in result:
            errors.append((line_of(node), f"bad TeX `{node.astext().strip()}`: {result['error']}"))
    return errors


def _typeset_page(app: Sphinx, doctree: nodes.document) -> None:
    current_record(app.env).problems += typeset(app, doctree)


def _attach_punctuation(_: Sphinx, doctree: nodes.document, __: str) -> None:
    """Set a comma or full stop inside the formula before it, or a line may break between them."""
    for node in doctree.findall(nodes.math):
        after = node.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            inner = node["html"].removesuffix(_LAST_TERM_ENDS)
            node["html"] = f'{inner}<span class="after-maths">{marks[0]}</span>{_LAST_TERM_ENDS}'
            node.parent[node.parent.index(node) + 1] = nodes.Text(after[marks.end() :])


def _visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(f"{writer.starttag(node, 'span', '', CLASS='math')}{node['html']}</span>")
    raise nodes.SkipNode


def _visit_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f"{writer.starttag(node, 'div', '', CLASS='math')}{node['html']}</div>\n")
    raise nodes.SkipNode


def _install(app: Sphinx) -> None:
    _node()
    katex, target = _katex(app), Path(app.outdir, "_static", "katex")
    if not katex.is_dir():
        raise ConfigError(f"KaTeX is not in {katex}; `nox -s docs` installs it")
    shutil.copytree(
        katex / "fonts",
        target / "fonts",
        ignore=shutil.ignore_patterns("*.ttf", "*.woff"),
        dirs_exist_ok=True,
    )
    shutil.copy(katex / "katex.min.css", target)
    shutil.copy(katex.parent / "LICENSE", target)
    app.add_css_file("katex/katex.min.css")


def setup(app: Sphinx) -> None:
    app.add_config_value("nablabook_katex", "node_modules/katex", "env")
    app.add_html_math_renderer("katex", (_visit_inline, None), (_visit_block, None))
    app.connect("builder-inited", _install)
    # Before Sphinx copies headings, maths and all, into its tables of contents.
    app.connect("doctree-read", _typeset_page, priority=200)
    # After the notebook has been written, which needs its punctuation.
    app.connect("doctree-resolved", _attach_punctuation, priority=900)

"""Ways to find an identity: the index, search, the printed card, permanent links, and JSON."""

import json
import re
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from nablabook.identities import Identity, catalogue, topics

from .entries import anchor, heading, homes, inline_maths, joined, link
from .records import COMPUTED, current_record

_TERMS = "identities.js"
_FILTER = """
<div class="filter" hidden>
<label for="identity-filter">Filter by name, alias or code</label>
<input id="identity-filter" type="search" autocomplete="off" autocapitalize="off" spellcheck="false"
 placeholder="log det, layer norm, D8, x.T @ A @ x">
<output aria-live="polite"></output>
</div>
"""
_REDIRECT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta http-equiv="refresh" content="0; url={target}"><a href="{target}">{title}</a></html>
"""


class IndexDirective(SphinxDirective):
    """``{identity-index}`` lists every entry under a filter; ``{identity-card}`` D1 to D20."""

    def run(self) -> list[nodes.Node]:
        card = self.name == "identity-card"
        index = nodes.container(classes=[self.name, COMPUTED])
        for topic, identities in topics.items():
            chosen = [i for i in identities if not card or re.fullmatch(r"D\d+", i.alias or "")]
            if chosen:
                title = nodes.rubric("", topic.replace("-", " ").capitalize())
                rows = nodes.bullet_list("", *(self._row(identity, card) for identity in chosen))
                index += nodes.container("", title, rows, classes=["topic-rows"])
        if card:
            return [index]
        return [nodes.raw("", _FILTER, format="html"), index]

    def _row(self, identity: Identity, card: bool) -> nodes.list_item:
        formulas = [identity.tex, *identity.where_tex]
        current_record(self.env).lock("formula", identity.id, "\n".join(formulas), self.lineno)
        statement, *clauses = ([inline_maths(tex)] for tex in formulas)
        if card:
            clauses += [self.parse_inline(a, lineno=self.lineno)[0] for a in identity.assumptions]
        body = nodes.paragraph("", "", *statement)
        if clauses:
            body += [
                nodes.Text(" "),
                nodes.inline("", "", *joined(clauses, "; "), classes=["where"]),
            ]
        name = nodes.paragraph("", "", link(identity.id, heading(identity)))
        return nodes.list_item("", name, body, ids=[f"row-{identity.id}"])


def _search_record(identity: Identity, page: str) -> dict[str, Any]:
    return {
        "id": identity.id,
        "alias": identity.alias or "",
        "title": identity.title,
        "url": _address(identity, page),
        "names": [identity.title, identity.id, *identity.keywords],
        "of": identity.of,
        "equals": identity.equals,
    }


def _address(identity: Identity, page: str) -> str:
    return f"{page}.html#{anchor(identity.id)}"


def _json_record(identity: Identity) -> dict[str, Any]:
    fields = ["id", "alias", "title", "topic", "kind", "wrt", "of", "equals", "tex", "where_tex"]
    fields += ["assumptions", "derivation", "code", "use", "keywords", "builds_on"]
    return {name: getattr(identity, name) for name in fields} | {"url": f"id/{identity.id}.html"}


def _write_files(app: Sphinx, error: Exception | None) -> None:
    if not error and (pages := homes(app.env)):
        _write_links_and_records(Path(app.outdir), frozenset(pages.items()))


# The preview builds again at each edit, and few edits move an identity.
@lru_cache(maxsize=1)
def _write_links_and_records(site: Path, shown_on: frozenset[tuple[str, str]]) -> None:
    pages = dict(shown_on)
    shown = [identity for identity in catalogue.values() if identity.id in pages]
    Path(site, "id").mkdir(exist_ok=True)
    for identity in shown:
        target = f"../{_address(identity, pages[identity.id])}"
        html = _REDIRECT.format(title=escape(identity.title), target=target)
        for name in filter(None, [identity.id, identity.alias]):
            Path(site, "id", f"{name}.html").write_text(html, encoding="utf-8")
    text = json.dumps([_json_record(identity) for identity in shown], indent=1)
    Path(site, "catalogue.json").write_text(text, encoding="utf-8")
    # A script, not JSON: a page that is opened as a file may not fetch.
    terms = json.dumps([_search_record(identity, pages[identity.id]) for identity in shown])
    Path(site, "_static", _TERMS).write_text(f"const identities = {terms};", encoding="utf-8")


def _add_scripts(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    if homes(app.env) and (page == "search" or 'id="identity-filter"' in context.get("body", "")):
        for name in (_TERMS, "lookup.js"):
            app.add_js_file(name, loading_method="defer")


def setup(app: Sphinx) -> None:
    app.add_directive("identity-index", IndexDirective)
    app.add_directive("identity-card", IndexDirective)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _write_files)

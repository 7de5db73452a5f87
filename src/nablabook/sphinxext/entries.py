"""Show entries of the catalogue, each verified as it is built, and link to them."""

from html import escape

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import ReferenceRole, SphinxDirective
from sphinx.util.nodes import make_refnode

from nablabook.identities import Identity, catalogue, topics

from .boxes import make_box
from .records import COMPUTED, RecordsDomain, current_record, records
from .verified import identity_verification


def anchor(identity_id: str) -> str:
    return f"id-{identity_id}"


def homes(env: BuildEnvironment) -> dict[str, str]:
    """Map each identity's id to the page that shows it."""
    return {name: page for page, record in records(env).items() for name in record.identities}


def heading(identity: Identity) -> list[nodes.Node]:
    if not identity.alias:
        return [nodes.Text(identity.title)]
    return [nodes.inline("", identity.alias, classes=["alias"]), nodes.Text(f" {identity.title}")]


def link(name: str, words: list[nodes.Node]) -> addnodes.pending_xref:
    return addnodes.pending_xref(
        "",
        nodes.inline("", "", *words),
        refdomain=RecordsDomain.name,
        reftype="id",
        reftarget=name,
        refwarn=True,
    )


def inline_maths(tex: str) -> nodes.Node:
    """A formula in display size that may still break across lines."""
    return nodes.math("", rf"\displaystyle {tex}", classes=[COMPUTED])


def joined(parts: list[list[nodes.Node]], separator: str) -> list[nodes.Node]:
    return [node for part in parts for node in (nodes.Text(separator), *part)][1:]


class IdRole(ReferenceRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.target not in catalogue:
            current_record(self.env).refuse(self.lineno, f"there is no identity `{self.target}`")
            return [], []
        identity = catalogue[self.target]
        named = self.has_explicit_title or self.target == identity.alias
        node = link(identity.id, [nodes.Text(self.title if named else identity.title)])
        self.set_source_info(node)
        return [node], []


class IdentityDirective(SphinxDirective):
    """``{identity} id`` shows one entry, and ``{identities} topic`` all those of a topic."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        try:
            one = self.name == "identity"
            chosen = [catalogue[name]] if one else topics[name]
        except KeyError:
            raise self.error(f"the catalogue has no `{name}`") from None
        return [self._section(identity) for identity in chosen]

    def _section(self, identity: Identity) -> nodes.section:
        section = nodes.section(ids=[anchor(identity.id)], classes=["identity"], identity=True)
        self.state.document.ids[anchor(identity.id)] = section
        self.set_source_info(section)
        verification = self._verify(identity)
        section += nodes.title("", "", *heading(identity))
        section += self._statement(identity)
        section += nodes.paragraph("", "", *self._myst(identity.use))
        derivation = make_box("derivation", [nodes.Text("Derivation")])
        derivation += nodes.enumerated_list("", *(self._step(*s) for s in identity.derivation))
        derivation += nodes.paragraph("", verification, classes=["verified", COMPUTED])
        section += derivation
        section += nodes.literal_block(identity.code, identity.code, language="python")
        section += _relatives(identity)
        return section

    def _verify(self, identity: Identity) -> str:
        record, verification = current_record(self.env), identity_verification(identity.id)
        if not verification:
            record.refuse(self.lineno, f"{identity.id} does not hold: {verification}")
        shown = [
            identity.tex,
            *(f"where {tex}" for tex in identity.where_tex),
            *(f"here {assumption}" for assumption in identity.assumptions),
            *(f"step {tex}" for tex, _ in identity.derivation),
            str(verification),
            identity.code,
        ]
        record.lock("identity", identity.id, "\n".join(shown), self.lineno)
        record.identities.append(identity.id)
        return str(verification)

    def _statement(self, identity: Identity) -> nodes.container:
        statement = nodes.container(classes=["statement"])
        statement += nodes.paragraph("", "", inline_maths(identity.tex), classes=["formula"])
        if identity.where_tex:
            clauses = joined([[inline_maths(tex)] for tex in identity.where_tex], ", ")
            statement += nodes.paragraph("", "where ", *clauses, classes=["where"])
        assumptions = joined([self._myst(phrase) for phrase in identity.assumptions], "; ")
        statement += nodes.paragraph("", "Here ", *assumptions, nodes.Text("."), classes=[COMPUTED])
        tex = r", \quad ".join([identity.tex, *identity.where_tex])
        root = "../" * self.env.docname.count("/")
        tools = (
            f'<p class="tools"><button hidden data-copy="{escape(tex)}">Copy TeX</button>'
            f'<button hidden data-copy="{escape(identity.code)}">Copy NumPy</button>'
            f'<a href="{root}id/{identity.id}.html">Permanent link</a>'
            f"<code>catalogue[&quot;{identity.id}&quot;]</code></p>"
        )
        statement += nodes.raw("", tools, format="html")
        return statement

    def _step(self, tex: str, reason: str) -> nodes.list_item:
        line = inline_maths(tex.replace("&", "{}", 1))
        why = nodes.inline("", "", *self._myst(reason), classes=["reason"])
        row = nodes.paragraph("", "", line, nodes.Text(" "), why)
        return nodes.list_item("", row, classes=["continued"] if tex.startswith("&") else [])

    def _myst(self, text: str) -> list[nodes.Node]:
        return self.parse_inline(text, lineno=self.lineno)[0]


def _relatives(identity: Identity) -> list[nodes.paragraph]:
    groups = {
        "Builds on ": [catalogue[name] for name in identity.builds_on],
        "Used by ": [other for other in catalogue.values() if identity.id in other.builds_on],
    }
    return [
        nodes.paragraph(
            "",
            label,
            *joined([[link(other.id, heading(other))] for other in others], " · "),
            classes=["relatives"],
        )
        for label, others in groups.items()
        if others
    ]


def _resolve(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, words: nodes.TextElement
) -> nodes.reference | None:
    if node["reftype"] == "id" and (page := homes(env).get(node["reftarget"])):
        return make_refnode(app.builder, env.docname, page, anchor(node["reftarget"]), words)
    return None


def _refuse_repeats(_: Sphinx, env: BuildEnvironment) -> None:
    home = homes(env)
    for page, record in records(env).items():
        for name in set(record.identities):
            if home[name] != page or record.identities.count(name) > 1:
                record.refuse(1, f"{name} is also shown on {home[name]}; link to it instead")


def setup(app: Sphinx) -> None:
    app.add_directive("identity", IdentityDirective)
    app.add_directive("identities", IdentityDirective)
    app.add_role("id", IdRole())
    app.connect("missing-reference", _resolve)
    app.connect("env-updated", _refuse_repeats, priority=400)

"""``{pairs} topic``: a table of conjugate pairs, each verified as it is built."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from nablabook import convex
from nablabook.plots.tables import table

from .records import COMPUTED, current_record
from .verified import pair_verification


class PairsDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        topic, record = self.arguments[0], current_record(self.env)
        if topic not in convex.pair_topics:
            raise self.error(f"the topics of pairs are: {', '.join(convex.pair_topics)}")
        rows = []
        for pair in convex.pair_topics[topic]:
            if not (verification := pair_verification(pair.name)):
                record.refuse(self.lineno, f"{pair.name} does not hold: {verification}")
            needs = f" ({'; '.join(pair.assumptions)})" if pair.assumptions else ""
            rows.append([_side(*pair.function_tex), _side(*pair.conjugate_tex), pair.name + needs])
        markdown = table(["$f$", "$f^*$", "Name"], rows).markdown
        record.lock("pairs", topic, markdown, self.lineno)
        return [nodes.container("", *self.parse_text_to_nodes(markdown), classes=[COMPUTED])]


def _side(formula: str, domain: str) -> str:
    lines = rf"{formula} \\[0.7em] \text{{on }} {{{domain}}}" if domain else formula
    return rf"$\begin{{array}}{{l}} \displaystyle {lines} \end{{array}}$"


def setup(app: Sphinx) -> None:
    app.add_directive("pairs", PairsDirective)

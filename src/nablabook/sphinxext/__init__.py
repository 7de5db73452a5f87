"""The Sphinx extension: directives, maths, and the gate that fails when a number drifts."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

_PARTS = [
    "processes",
    "records",
    "cells",
    "kernels",
    "values",
    "numerals",
    "maths",
    "boxes",
    "collections",
    "listings",
    "entries",
    "pairs",
    "lookup",
    "navigation",
    "notebooks",
    "outdated",
    "gate",
]


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("myst_nb")
    for part in _PARTS:
        app.setup_extension(f"{__name__}.{part}")
        extension = app.extensions[f"{__name__}.{part}"]
        extension.parallel_read_safe = extension.parallel_write_safe = True
    return {"parallel_read_safe": True, "parallel_write_safe": True}

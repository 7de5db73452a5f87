"""What the tests of the catalogue share."""

import re

import pytest

from nablabook import catalogue

every_entry = pytest.mark.parametrize("entry", catalogue.values(), ids=list(catalogue))


def copied_function(entry):
    """Run an entry's code as a reader would after copying it, and return its one function."""
    (name,) = re.findall(r"^def (\w+)", entry.code, re.MULTILINE)
    namespace = {}
    exec(entry.code, namespace)
    return namespace[name]

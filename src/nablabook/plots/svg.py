"""Draw a figure as SVG that can stand inside a page and follow its light or dark theme."""

import hashlib
import io
import re
from xml.etree import ElementTree

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from .style import INK, PALETTE

_THEMED = {colour: f"var(--nabla-{name},{colour})" for name, colour in PALETTE.items()}
_THEMED["#000000"] = _THEMED[INK]
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_WIDE = 100  # the ratio of its ends from which a log axis has at least two powers of ten
_LONG_DECIMAL = re.compile(r"(\.\d\d)\d+")


def draw(fig: Figure) -> ElementTree.Element:
    """Lay the figure out and return its SVG tree, without namespaces."""
    _drop_needless_ticks(fig)
    buffer = io.BytesIO()
    # `savefig` would draw the whole figure twice, once only to lay it out.
    FigureCanvasSVG(fig).print_svg(buffer, metadata=_NO_METADATA)
    root = ElementTree.fromstring(buffer.getvalue())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        element.text = element.tail = None
    return root


def _drop_needless_ticks(fig: Figure) -> None:
    """Minor ticks are half the time and size of a log plot, and a wide axis reads well without."""
    for ax in fig.axes:
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            if isinstance(axis.get_minor_locator(), LogLocator) and high >= _WIDE * low:
                axis.set_minor_locator(NullLocator())


def serialise(root: ElementTree.Element, alt: str) -> str:
    """Return the tree as text that shares no id or style with another figure on the page."""
    prefix = "f" + hashlib.sha256(ElementTree.tostring(root)).hexdigest()[:6] + "-"
    for definitions in root.findall("defs[style]"):
        root.remove(definitions)
    for element in root.iter():
        if element.tag == "g":
            element.attrib.pop("id", None)
        element.attrib = {key: _localise(key, value, prefix) for key, value in element.items()}
    root.attrib.update(
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "role": "img",
            "aria-label": alt,
            "style": f"stroke-linejoin:round;fill:{_THEMED[INK]}",
        }
    )
    return ElementTree.tostring(root, encoding="unicode")


def _localise(attribute: str, value: str, prefix: str) -> str:
    if attribute == "id":
        return prefix + value
    if attribute == "href" and value.startswith("#"):
        return f"#{prefix}{value[1:]}"
    if attribute in ("d", "x", "y"):
        return " ".join(_LONG_DECIMAL.sub(r"\1", value).split())
    value = value.replace("url(#", f"url(#{prefix}")
    if attribute == "style":
        return re.sub(r"#[0-9a-f]{6}\b", lambda colour: _THEMED.get(colour[0], colour[0]), value)
    return value

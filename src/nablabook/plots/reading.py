"""Read everything that a figure shows as lines of text, for the drift gate.

A line of numbers reads ``label ±tolerance: 1.5 2.5``. On a linear axis the tolerance is a share of
the axis's length; on a log axis it is a share of each value, and the line says ``±0.01%``.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import FancyArrow, FancyArrowPatch, Patch
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Transform

SHARE_OF_LINEAR_AXIS = 1e-5
SHARE_OF_LOG_VALUE = 1e-4

_envelopes: WeakKeyDictionary[Line2D, Line2D] = WeakKeyDictionary()


class UnreadableFigureError(Exception):
    """The figure shows something that cannot be locked."""


def lock_by_envelope(line: Line2D, bound: Line2D) -> None:
    """Lock `bound` in place of a curve that depends on rounding, which must stay below it.

    Examples
    --------
    >>> from nablabook.plots import figure
    >>> fig, ax = figure("Rounding error under its bound.")
    >>> (line,), (bound,) = ax.plot([0, 1], [1, 3]), ax.plot([0, 1], [2, 2])
    >>> lock_by_envelope(line, bound)
    >>> read_figure(fig)
    Traceback (most recent call last):
    nablabook.plots.reading.UnreadableFigureError: a curve rises above its envelope at x = 1: 3 > 2
    """
    _envelopes[line] = bound


def read_figure(fig: Figure) -> list[str]:
    """Return the figure's data and words, or raise `UnreadableFigureError`."""
    lines = []
    for child in fig.get_children():
        if isinstance(child, Axes):
            panel = f"panel {fig.axes.index(child) + 1} " if len(fig.axes) > 1 else ""
            lines += [panel + line for line in _read_axes(child)]
        elif isinstance(child, Text):
            lines.append(f"text: {child.get_text()!r}")
        elif isinstance(child, Legend):
            lines.append(_read_legend(child))
        elif child is not fig.patch:
            raise _unreadable(child)
    return lines


def read_points(label: str, points: Any, ax: Axes, transform: Transform) -> Iterator[str]:
    """Return one line for the x coordinates and one for the y coordinates."""
    columns: Any = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2).T
    in_data = transform.contains_branch_separately(ax.transData)
    for name, axis, values, on_axis in zip(
        "xy", (ax.xaxis, ax.yaxis), columns, in_data, strict=True
    ):
        yield _numbers(f"{label} {name}", values, axis if on_axis else None)


def _read_axes(ax: Axes) -> Iterator[str]:
    if ax.name != "rectilinear":
        raise UnreadableFigureError(f"the gate cannot read {ax.name} axes")
    for name, axis, limits in (("x", ax.xaxis, ax.get_xlim()), ("y", ax.yaxis, ax.get_ylim())):
        yield f"{name} axis: {axis.get_scale()}, {axis.get_label_text()!r}"
        yield _numbers(f"{name} limits", limits, axis)
        if axis.have_units() or isinstance(axis.get_major_locator(), FixedLocator):
            yield _numbers(f"{name} ticks", axis.get_majorticklocs(), axis)
            yield f"{name} tick labels: {[label.get_text() for label in axis.get_ticklabels()]}"
    frame = {ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values()}
    seen: Counter[str] = Counter()
    for artist in ax.get_children():
        if artist in frame or not artist.get_visible():
            continue
        if isinstance(artist, Legend):
            yield _read_legend(artist)
        elif isinstance(artist, Annotation) or not isinstance(artist, Text) or artist.get_text():
            kind, parts = _read_artist(artist, ax)
            seen[kind] += 1
            yield from (f"{kind} {seen[kind]}{part}" for part in parts)


def _read_artist(artist: Artist, ax: Axes) -> tuple[str, list[str]]:
    if isinstance(artist, Line2D):
        return "line", list(_read_line(artist, ax))
    if isinstance(artist, Text):
        return "text", list(_read_text(artist, ax))
    if isinstance(artist, Patch):
        return "patch", list(_read_patch(artist, ax))
    if isinstance(artist, ContourSet):
        levels = " ".join(f"{level:.6g}" for level in np.asarray(artist.levels))
        return "contours", [f" levels: {levels}", *_read_paths(artist, ax)]
    if isinstance(artist, Quiver):
        tails = np.asarray(artist.get_offsets())
        heads = tails + np.column_stack(np.broadcast_arrays(artist.U, artist.V))
        return "arrows", list(read_points("", np.hstack([tails, heads]), ax, ax.transData))
    if getattr(artist, "get_array", lambda: None)() is not None:
        raise UnreadableFigureError("the gate cannot read values that are shown as colours")
    if isinstance(artist, PathCollection):
        points = read_points("", artist.get_offsets(), ax, artist.get_offset_transform())
        return "points", [*points, _numbers(" sizes", artist.get_sizes(), None)]
    if isinstance(artist, LineCollection | PolyCollection):
        return "shapes", list(_read_paths(artist, ax))
    raise _unreadable(artist)


def _read_line(line: Line2D, ax: Axes) -> Iterator[str]:
    if isinstance(line, AxLine):
        ends = ax.transData.inverted().transform(line.get_transform().transform([(0, 0), (1, 1)]))
        yield from read_points("", ends, ax, ax.transData)
        return
    x, y = read_points("", line.get_xydata(), ax, line.get_transform())
    yield x
    if line in _envelopes:
        _require_below(line, _envelopes[line])
        yield " y: below its envelope"
    else:
        yield y


def _require_below(line: Line2D, bound: Line2D) -> None:
    x, y = np.asarray(line.get_xydata()).T
    bound_x, bound_y = np.asarray(bound.get_xydata()).T
    if bound.axes is not line.axes or bound in _envelopes or not np.array_equal(x, bound_x):
        raise UnreadableFigureError("an envelope must be a locked line at its curve's x values")
    for at, value, limit in zip(x, y, bound_y, strict=True):
        if not value <= limit:
            raise UnreadableFigureError(
                f"a curve rises above its envelope at x = {at:g}: {value:g} > {limit:g}"
            )


def _read_text(text: Text, ax: Axes) -> Iterator[str]:
    yield f": {text.get_text()!r}"
    if isinstance(text, Annotation):
        for label, point, system in (
            (" target", text.xy, text.xycoords),
            (" place", text.xyann, text.anncoords),
        ):
            yield from read_points(
                label, point, ax, ax.transData if system == "data" else ax.transAxes
            )
    elif text in ax.texts:
        yield from read_points(" place", text.get_unitless_position(), ax, text.get_transform())


def _read_patch(patch: Patch, ax: Axes) -> Iterator[str]:
    if isinstance(patch, FancyArrowPatch):
        raise UnreadableFigureError("the gate cannot read a FancyArrowPatch; use ax.annotate")
    path = patch.get_path()
    corners = patch.get_xy() if isinstance(patch, FancyArrow) else path.vertices
    points = patch.get_patch_transform().transform(corners)
    return read_points("", points, ax, patch.get_data_transform())


def _read_paths(collection: Any, ax: Axes) -> Iterator[str]:
    for number, path in enumerate(collection.get_paths(), 1):
        yield from read_points(f" path {number}", path.vertices, ax, collection.get_transform())


def _read_legend(legend: Legend) -> str:
    entries = [legend.get_title(), *legend.get_texts()]
    return f"legend: {[entry.get_text() for entry in entries if entry.get_text()]}"


def _numbers(label: str, values: Any, axis: Axis | None) -> str:
    values = np.asarray(values, float).tolist()
    if axis is not None and axis.get_scale() == "log":
        return f"{label} ±{SHARE_OF_LOG_VALUE:.2%}: " + " ".join(f"{v + 0.0:.6g}" for v in values)
    length = 1.0 if axis is None else float(np.ptp(axis.get_view_interval()))
    if axis is not None and axis.get_scale() == "symlog":
        length = getattr(axis.get_transform(), "linthresh", length)
    tolerance = SHARE_OF_LINEAR_AXIS * length
    decimals = math.ceil(-math.log10(tolerance) + 0.5)
    # Far outside the axis a point keeps its leading digits only.
    shown = (f"{round(v, decimals) + 0.0:.{15 if abs(v) < 1e6 * length else 7}g}" for v in values)
    return f"{label} ±{tolerance:.1g}: " + " ".join(shown)


def _unreadable(artist: Artist) -> UnreadableFigureError:
    return UnreadableFigureError(f"the gate cannot read a figure's {type(artist).__name__}")

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nablabook.plots import RED, Frame, Slider, figure, table
from nablabook.plots.figures import FIGURE_MIME
from nablabook.plots.minimize import rates


def test_alt_text_is_required_and_stays_text():
    with pytest.raises(ValueError, match="alt"):
        figure(" ")
    fig, _ = figure('A "<b>" & more')
    svg = ElementTree.fromstring(fig._repr_mimebundle_()["image/svg+xml"])
    assert svg.get("aria-label") == 'A "<b>" & more'


def test_a_frame_is_drawn_where_matplotlib_draws_the_same_line():
    points = [[0.1, 0.2], [0.9, 0.7]]
    fig, ax = figure("One line, twice.")
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.plot(*zip(*points, strict=True), color=RED)
    (moving,) = ax.plot([], [])
    bundle = Slider(fig, "t", [Frame("only", {moving: points})])._repr_mimebundle_()
    paths = ElementTree.fromstring(bundle["image/svg+xml"]).findall(".//{*}path")
    still = next(path for path in paths if RED in path.get("style", ""))
    drawn = bundle[FIGURE_MIME]["slider"]["paths"][0][0]
    expected, actual = ([*map(float, re.findall(r"[\d.]+", d))] for d in (still.get("d"), drawn))
    assert actual == pytest.approx(expected, abs=0.06)


def test_a_slider_checks_its_frames():
    fig, ax = figure("A line.")
    (line,) = ax.plot([], [])
    with pytest.raises(ValueError, match="start"):
        Slider(fig, "t", [])
    with pytest.raises(ValueError, match=r"\(n, 2\)"):
        Frame("three columns", {line: [[1, 2, 3]]}).points(line)


def test_a_curve_is_never_dropped_for_want_of_a_colour():
    with pytest.raises(ValueError, match="colours for 4 curves, not 5"):
        rates("Five runs.", "error", dict.fromkeys("abcde", (1, 0.5)), {})


@given(st.text("ab <>|*_[]()\\&;{}!#-1", max_size=12))
def test_a_table_entry_reads_back_as_its_text(entry):
    tokens = MarkdownIt().enable("table").parse(table(["h"], [[entry]]).markdown)
    _, cell = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == " ".join(entry.split())


@pytest.mark.parametrize(("top", "kept"), [(8, True), (1e4, False)])
def test_only_a_narrow_log_axis_keeps_its_minor_ticks(top, kept):
    fig, ax = figure("A rising line.")
    ax.semilogy([2, top])
    fig._repr_mimebundle_()
    assert (len(ax.get_yticks(minor=True)) > 0) == kept

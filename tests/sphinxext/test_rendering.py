"""What a build puts on the page and in its notebook."""

import json
import re

import pytest


@pytest.fixture(scope="module")
def built(copy_site):
    site = copy_site()
    report = site.run("build")
    assert report.status == 0, report.output
    return site


def test_values_are_set_in_prose_and_in_maths(built):
    page = built.html("numbers.html")
    assert '<span class="computed">0.234567</span>' in page
    assert "<mn>0.456789</mn>" in page
    assert r"\value" not in page


def test_text_from_cells_stays_text(built):
    assert "&lt;b&gt;computed&lt;/b&gt;" in built.html("numbers.html")
    assert "<figcaption>&lt;low&gt;</figcaption>" in built.html("figures.html")


def test_a_cell_moves_into_its_box(built):
    page = built.html("numbers.html")
    box = page[page.index('<div class="box pitfall"') : page.index("0.567891</p>")]
    assert box.count("<div") - box.count("</div") == 3  # the box, the cell and its output


def test_key_results_are_collected_with_their_numbers_and_a_link(built):
    page = built.html("index.html")
    assert "<mn>0.456789</mn>" in page
    assert 'href="numbers.html#key-a-result"' in page


def test_figures_on_one_page_share_no_id(built):
    ids = re.findall(r' id="([^"]+)"', built.html("figures.html"))
    assert len(ids) == len(set(ids)) > 20


def test_the_notebook_has_numbers_in_place_of_markup(built):
    cells = json.loads(built.html("numbers.ipynb"))["cells"]
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    assert [cell["cell_type"] for cell in cells].count("code") == 2
    assert "shows 0.234567, as in" in prose
    assert "| tabled | 0.345678 |" in prose
    assert "x^2 =  0.456789" in prose
    assert "**Pitfall: A trap**" in prose
    assert not re.search(r"\{(value|book|key)\}", prose)

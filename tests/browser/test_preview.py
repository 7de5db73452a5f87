"""An open page follows each edit, and ends as a fresh load of it would be."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.sphinxext.driver import PROJECT, Site

NUMBERS = "docs/numbers.md"
STYLED = '"sphinx_book_theme"\nhtml_static_path = ["static"]\nhtml_css_files = ["own.css"]'


@pytest.fixture
def site(tmp_path):
    site = Site(shutil.copytree(PROJECT / "tests/sphinxext/site", tmp_path / "site"))
    site.edit("docs/conf.py", '"basic"', STYLED)
    (site.docs / "static").mkdir()
    (site.docs / "static/own.css").write_text("h1 { opacity: 1; }")
    assert site.run("accept").status == 0
    return site


@pytest.fixture
def page(site, browser):
    with site.previewing() as (address, printed):
        next(line for line in printed if line.startswith("Built"))
        # It ends with the browser: closing a page just as it reloads makes Chromium hang.
        page = browser.new_page()
        page.goto(address + "numbers.html")
        yield page


def test_edited_blocks_are_swapped_in_without_a_reload(site, page):
    article = page.locator("article")
    page.evaluate("window.sameLoad = true")
    site.edit(NUMBERS, "The first paragraph", "An edited paragraph")
    expect(article).to_contain_text("An edited paragraph")
    site.edit(NUMBERS, "The end.", "One more.\n\nAnd one more.\n\nThe end.")
    expect(article).to_contain_text("And one more.")
    site.edit(NUMBERS, "One more.\n\n", "")
    expect(article).not_to_contain_text("One more.")
    site.edit(NUMBERS, "0.234567", "0.987654")
    expect(article).to_contain_text("An edited paragraph shows 0.987654")
    expect(page.get_by_text("The build fails")).to_be_visible()
    site.edit(NUMBERS, "0.987654", "0.234567")
    expect(article).to_contain_text("An edited paragraph shows 0.234567")
    expect(page.get_by_text("The build fails")).to_be_hidden()
    assert page.evaluate("window.sameLoad")
    swapped = article.inner_text()
    page.reload()
    assert article.inner_text() == swapped


def test_a_change_around_the_article_reloads_the_page(site, page):
    site.edit("docs/static/own.css", "1; }", "0.5; }")
    expect(page.locator("article h1")).to_have_css("opacity", "0.5")
    site.edit(NUMBERS, "# Numbers", "# Figures and numbers")
    expect(page).to_have_title(re.compile("Figures and numbers"))

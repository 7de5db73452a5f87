import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.launch import chromium
from tests.browser.site import PREFIX, SITE

expect.set_options(timeout=60_000)


class UnderPrefix(SimpleHTTPRequestHandler):
    """Serves the site under a sub-path only, as GitHub Pages does."""

    def translate_path(self, path):
        return super().translate_path(path.removeprefix(PREFIX) if PREFIX in path else "/nowhere")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(UnderPrefix, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, address):
    """Open a page, and note its `problems` and what it `requested`. Stop outside requests."""
    contexts = []

    def open_page(path, width=1280, **options):
        context = browser.new_context(viewport={"width": width, "height": 800}, **options)
        contexts.append(context)
        page = context.new_page()
        problems, requested = page.problems, page.requested = [], []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda note: note.type == "error" and problems.append(note.text))
        page.on("response", lambda reply: reply.ok or problems.append(f"missing: {reply.url}"))
        page.on("request", lambda request: requested.append(request.url))
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address + path)
        return page

    yield open_page
    for context in contexts:
        context.close()

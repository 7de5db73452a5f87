"""An interrupted build leaves the lock alone and no process behind; the preview stays current."""

import os
import shutil
import signal
import sys
import time
import uuid
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import nablabook

STUCK_ON_A_PAGE_WITHOUT_CELLS = """
import time
def setup(app):
    app.connect("source-read", lambda _, name, text: time.sleep(3600 * (name == "page4")))
"""
WAITS_WHILE_HELD = """```{{code-cell}}
import pathlib, time
pathlib.Path({running!r}).touch()
while pathlib.Path({held!r}).exists():
    time.sleep(0.05)
```
"""


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def marked_processes(mark):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark.encode() in environment.read_bytes():
                found.append(environment.parent.name)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
@pytest.mark.parametrize("stock", [{}, {"NABLABOOK_STOCK_KERNELS": "1"}], ids=["forked", "stock"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_accept_changes_no_lock_and_leaves_no_process(site, name, stock):
    before, mark, started = site.locks(), uuid.uuid4().hex, site.root / "started"
    site.edit("docs/figures.md", "0.11", "0.111")
    endless = f"import time\nopen({str(started)!r}, 'w').close()\ntime.sleep(3600)"
    site.edit("docs/numbers.md", "The end.", f"```{{code-cell}}\n{endless}\n```")
    # Sphinx reads in parallel only when there are enough pages.
    for number in range(5):
        (site.docs / f"page{number}.md").write_text("---\norphan: true\n---\n# A page\n")
    with (site.docs / "conf.py").open("a") as file:
        file.write(STUCK_ON_A_PAGE_WITHOUT_CELLS)
    with site.start("accept", BUILD_MARK=mark, **stock) as build:
        wait_for(started.exists)
        assert len(marked_processes(mark)) > 2
        build.send_signal(getattr(signal, name))
        wait_for(lambda: not marked_processes(mark))
    assert build.returncode != 0
    assert site.locks() == before


@pytest.fixture
def shows(site):
    """Preview the site with its own copy of the library, and ask whether a text is shown."""
    library = site.root / "src/nablabook"
    shutil.copytree(Path(nablabook.__file__).parent, library)
    (library / "answer.py").write_text("ANSWER = 'original'\n")
    cell = WAITS_WHILE_HELD.format(running=str(site.root / "running"), held=str(site.root / "held"))
    value = "{value}`__import__('nablabook.answer').answer.ANSWER`"
    site.edit("docs/numbers.md", "The end.", f"{value}\n\n{cell}")
    with site.previewing(PYTHONDONTWRITEBYTECODE="") as (address, _):

        def shows(text):
            with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
                connection.request("GET", "/numbers.html")
                return text.encode() in connection.getresponse().read()

        wait_for(lambda: shows("original"))
        yield shows


def test_the_preview_follows_an_edit_made_while_the_page_runs(site, shows):
    (site.root / "running").unlink()
    (site.root / "held").touch()
    site.edit("docs/numbers.md", "The first paragraph", "An edited paragraph")
    wait_for((site.root / "running").exists)
    site.edit("docs/numbers.md", "An edited paragraph", "A second edit")
    (site.root / "held").unlink()
    wait_for(lambda: shows("A second edit"))


def test_the_preview_follows_a_library_edit_that_keeps_the_files_size_and_second(site, shows):
    answer, draft = site.root / "src/nablabook/answer.py", site.root / "draft.py"
    draft.write_text("ANSWER = 'replaced'\n")
    os.utime(draft, ns=(0, answer.stat().st_mtime_ns + 1000))
    draft.replace(answer)
    wait_for(lambda: shows("replaced"))
    assert not shows("original")

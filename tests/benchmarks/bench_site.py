"""The import, the clean build and the live preview, each as a user starts it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.benchmarks.harness import Row, duration, race, size, timed
from tests.browser.launch import chromium

DOCS = Path(__file__).parents[2] / "docs"
SITE = [sys.executable, "-m", "nablabook.sphinxext"]
HOLDS = """text => {
  const paragraphs = document.querySelector("article")?.getElementsByTagName("p") ?? [];
  return Array.prototype.slice.call(paragraphs, -3).some((p) => p.textContent === text);
}"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def run(*command, **environment):
    subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.DEVNULL)


def rows():
    with TemporaryDirectory() as folder:
        yield from imports(folder)
        yield from clean_build(Path(folder))
        yield from preview(Path(folder))


def imports(folder):
    # An installed package has compiled files, whether or not this checkout does.
    python = partial(
        run, sys.executable, "-c", PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder
    )
    for ours in ("import nablabook", "from nablabook import check_gradient"):
        yield race(
            f"`{ours}`, in a new process",
            partial(python, ours),
            "`import numpy`",
            partial(python, "import numpy"),
            target=1 / 1.5,
            rounds=10,
            memory=False,
        )


def seconds_and_memory(call):
    """A build is many processes that share pages, so watch the whole machine's memory."""
    available = [psutil.virtual_memory().available]
    with ThreadPoolExecutor() as pool:
        seconds = pool.submit(timed, call)
        while wait([seconds], timeout=0.2).not_done:
            available.append(psutil.virtual_memory().available)
    return seconds.result(), available[0] - min(available)


def clean_build(folder):
    ours, our_memory = seconds_and_memory(lambda: run(*SITE, "build", "--output", folder / "ours"))
    sphinx = [sys.executable, "-m", "sphinx", "-qW", "-j", "auto", DOCS, folder / "stock"]
    stock, its_memory = seconds_and_memory(lambda: run(*sphinx, NABLABOOK_STOCK_KERNELS="1"))
    yield Row(
        "Clean gated build of the whole site",
        duration(ours),
        f"stock kernels, `-j auto`: {duration(stock)}",
        f"{stock / ours:.2f}×",
        f"{size(our_memory)} / {size(its_memory)}",
        target="≥ 2×, under 60 s",
        met=stock >= 2 * ours and ours < 60,
    )


def preview(folder):
    docs = shutil.copytree(DOCS, folder / "docs", ignore=shutil.ignore_patterns("_build"))
    pages = [path.relative_to(docs).with_suffix("").as_posix() for path in docs.glob("*/*.md")]
    command = [*SITE, "serve", "--source", docs, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            server.stdout.readline()
            with chromium() as browser:
                tab = browser.new_page()
                times = {page: time_two_edits(tab, address, docs, page) for page in pages}
        finally:
            server.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
    edits = [seconds for pair in times.values() for seconds in pair]
    in_time = sum(seconds <= 3 for seconds in edits)
    yield Row(
        "Preview: single edits shown in Chromium within 3 s",
        f"{in_time} of {len(edits)}, at worst {duration(max(edits))}",
    )
    best = sorted((min(pair), page) for page, pair in times.items())
    for which, (seconds, page) in (("median", best[len(best) // 2]), ("slowest", best[-1])):
        label = f"Preview: the {which} page, `{page}`"
        yield Row(label, duration(seconds), target="≤ 3 s", met=seconds <= 3)


def time_two_edits(tab, address, docs, page):
    """Return the seconds from saving each edit until the frame that holds it has been painted."""
    tab.goto(f"{address}{page}.html")
    times = []
    for sentence in ("A new sentence.", "Another new sentence."):
        time.sleep(1)  # an author's pause, in which the preview collects its garbage
        start = time.perf_counter()
        with (docs / f"{page}.md").open("a", encoding="utf-8") as file:
            file.write(f"\n{sentence}\n")
        tab.wait_for_function(HOLDS, arg=sentence, polling=50)
        tab.evaluate(PAINTED)
        times.append(time.perf_counter() - start)
    return times

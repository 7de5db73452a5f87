"""The import, the clean build and the live preview, each as a user starts it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import psutil

from tests.benchmarks.harness import Row, duration, race, size, timed

DOCS = Path(__file__).parents[2] / "docs"
SITE = [sys.executable, "-m", "nablabook.sphinxext"]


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
            times = sorted((edit_and_wait(docs, page, address), page) for page in pages)
        finally:
            server.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
    in_time = sum(seconds <= 3 for seconds, _ in times)
    yield Row("Preview: pages ready within 3 s of an edit", f"{in_time} of {len(times)}")
    for which, (seconds, page) in (("median", times[len(times) // 2]), ("slowest", times[-1])):
        label = f"Preview: the {which} page, `{page}`"
        yield Row(label, duration(seconds), target="≤ 3 s", met=seconds <= 3)


def edit_and_wait(docs, page, address):
    """Return the seconds from saving an edit until the browser is told to reload."""

    def fetch(path):
        with suppress(OSError), build_opener(ProxyHandler({})).open(address + path) as reply:
            return reply.read().decode()
        return ""

    time.sleep(1)  # an author's pause, in which the preview collects its garbage
    build, start = fetch("preview-state").partition("|")[0], time.perf_counter()
    with (docs / f"{page}.md").open("a", encoding="utf-8") as file:
        file.write("\nA new sentence.\n")
    while fetch("preview-state").partition("|")[0] == build:
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    assert "A new sentence." in fetch(f"{page}.html")
    return seconds

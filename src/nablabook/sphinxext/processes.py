"""Let no process outlive the one that started it, however that one ends."""

import ctypes
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.util import register_after_fork

from sphinx.application import Sphinx

_PR_SET_PDEATHSIG = 1


@contextmanager
def leaving_nothing() -> Iterator[None]:
    """End with no worker and no temporary file, also at Ctrl-C and SIGTERM."""
    folder, owner = tempfile.mkdtemp(), os.getpid()

    def tidy() -> None:
        for worker in multiprocessing.active_children():
            worker.kill()
            worker.join()
        shutil.rmtree(folder, ignore_errors=True)

    # An exception would be lost if it came during a fork.
    def leave(number: int, _: object) -> None:
        try:
            if os.getpid() == owner:
                tidy()
        finally:
            os._exit(128 + number)

    os.environ["TMPDIR"] = tempfile.tempdir = folder
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    try:
        yield
    finally:
        tidy()


def exit_with_parent(*_: object) -> None:
    """In a worker: end when the process that made it ends."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def tie_to_this_process() -> Callable[[], None] | None:
    """Return a `preexec_fn` by which Linux sends a program SIGTERM when this process ends."""
    if sys.platform != "linux":
        return None
    parent, prctl = os.getpid(), ctypes.CDLL(None).prctl

    def tie() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != parent:
            os._exit(1)

    return tie


def setup(app: Sphinx) -> None:
    # Sphinx has no event for the start of a worker.
    register_after_fork(app, exit_with_parent)

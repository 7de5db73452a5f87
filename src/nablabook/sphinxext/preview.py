"""A live preview. One warm process rebuilds edited pages; a change in the library replaces it."""

import gc
import multiprocessing
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import nablabook

from .build import build
from .kernels import warm_kernels
from .preview_server import FAILING, REBUILDING, SCRIPT, PreviewServer
from .processes import exit_with_parent
from .verified import verify_in_advance

_LIBRARY = Path(nablabook.__file__).parent
_PAUSE, _LIBRARY_PAUSE = 0.05, 0.2
_NOT_WATCHED = {"_build", "node_modules", "__pycache__"}


def serve(source: Path, output: Path, port: int) -> NoReturn:
    with PreviewServer(output / "html", port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(f"Building. The preview is at http://127.0.0.1:{server.server_port}/", flush=True)
        while True:
            _relay_until_library_changes(server, source, output)


def _relay_until_library_changes(server: PreviewServer, source: Path, output: Path) -> None:
    loaded = _snapshot(_LIBRARY)
    # Python dates its compiled files in whole seconds, so it can miss a quick second edit.
    for folder in (*_LIBRARY.rglob("__pycache__"), output / "doctrees"):
        shutil.rmtree(folder, ignore_errors=True)
    with warm_kernels(), _builder(source, output) as notices:
        try:
            while _snapshot(_LIBRARY) == loaded:
                if notices.poll(_LIBRARY_PAUSE):
                    server.announce(notices.recv())
        except EOFError, ConnectionError:  # it could not import the library, or was killed
            server.announce(FAILING)
            pages = _snapshot(source)
            while (_snapshot(_LIBRARY), _snapshot(source)) == (loaded, pages):
                time.sleep(_PAUSE)
        server.announce(REBUILDING)


@contextmanager
def _builder(source: Path, output: Path) -> Iterator[Connection]:
    """Keep a new process that follows the pages, and yield the line on which it sends notices."""
    context = multiprocessing.get_context("spawn")
    notices, line = context.Pipe(duplex=False)
    builder = context.Process(target=_follow_pages, args=(source, output, line))
    with line:
        builder.start()
    with notices:
        try:
            yield notices
        finally:
            builder.kill()
            builder.join()


def _follow_pages(source: Path, output: Path, line: Connection) -> NoReturn:
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    verify_in_advance()
    # Garbage is collected between builds, when nobody is waiting.
    gc.disable()
    built = None
    while True:
        if (pages := _snapshot(source)) != built:
            built, start = pages, time.monotonic()
            line.send(REBUILDING)
            try:
                failed = build(source, output, fresh=False, script=SCRIPT).statuscode != 0
            except Exception as error:
                print(f"{type(error).__name__}: {error}")
                failed = True
            line.send(FAILING * failed)
            print(f"Built in {time.monotonic() - start:.1f} s.", FAILING * failed, flush=True)
            gc.collect()
        time.sleep(_PAUSE)


def _snapshot(folder: Path) -> dict[str, tuple[int, int]]:
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _NOT_WATCHED
        for name in (name for name in names if not name.startswith(".")):
            with suppress(FileNotFoundError):
                status = Path(parent, name).stat()
                files[f"{parent}/{name}"] = status.st_mtime_ns, status.st_size
    return files

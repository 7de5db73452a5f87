"""A script that imports the libraries once, then forks a fresh kernel for each connection.

It runs as a file, not as a module, so that no kernel has Sphinx loaded. It ends, with all its
kernels, at the SIGTERM that it gets when the build is gone, however it went.
"""

import gc
import importlib
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ipykernel.kernelapp import IPKernelApp

_LIBRARIES = ["IPython.core.completerlib", "ipykernel.debugger", "scipy.optimize", "sympy"]


def serve(listener: socket.socket) -> NoReturn:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            _become_kernel(connection)
        connection.close()


def warm_up() -> None:
    for library in _LIBRARIES:
        importlib.import_module(library)
    # An error in the library is for the page that imports it to report.
    with suppress(Exception):
        nablabook = importlib.import_module("nablabook")
        root = Path(nablabook.__path__[0])
        for path in sorted(root.glob("*/[a-z]*.py")):
            if path.parent.name != "sphinxext":
                importlib.import_module(f"nablabook.{path.parent.name}.{path.stem}")
        # The first figure loads fonts and builds the parser for tick labels.
        fig, ax = sys.modules["nablabook.plots"].figure("A first figure.")
        ax.loglog([1e-8, 1e4], [1e-8, 1e4])
        fig._repr_mimebundle_()
    gc.freeze()
    gc.set_threshold(100_000)


def _become_kernel(connection: socket.socket) -> NoReturn:
    def exit_when_closed() -> None:
        with suppress(ConnectionError):
            connection.recv(1)
        os._exit(0)

    try:
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        folder, *arguments = connection.makefile(encoding="utf-8").readline()[:-1].split("\0")
        threading.Thread(target=exit_when_closed, daemon=True).start()
        os.chdir(folder)
        IPKernelApp.launch_instance(arguments)
    finally:
        os._exit(0)


if __name__ == "__main__":
    warm_up()
    serve(socket.socket(fileno=int(sys.argv[1])))

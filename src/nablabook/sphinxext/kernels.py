"""Give each page a kernel of its own, forked from one warm process where that is safe."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any

import myst_nb.sphinx_
import zmq
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from myst_nb.core.execute import inline
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from .processes import tie_to_this_process

_SERVER = "NABLABOOK_KERNEL_SERVER"
_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
    "PYTHONUTF8": "1",
}


@contextmanager
def warm_kernels() -> Iterator[None]:
    """Keep a process that forks kernels, for every build within this context.

    macOS's system libraries do not survive a fork and Windows has none, so there, and with
    NABLABOOK_STOCK_KERNELS set, each kernel starts afresh.
    """
    if sys.platform != "linux" or os.environ.keys() & {_SERVER, "NABLABOOK_STOCK_KERNELS"}:
        yield
        return
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address = str(Path(folder, "kernels"))
        listener.bind(address)
        listener.listen()
        script = Path(__file__).with_name("kernel_server.py")
        with subprocess.Popen(
            [sys.executable, "-P", script, str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | _ENVIRONMENT | {"IPYTHONDIR": folder},
            start_new_session=True,
            preexec_fn=tie_to_this_process(),
        ) as server:
            listener.close()
            os.environ[_SERVER] = address
            try:
                yield
            finally:
                del os.environ[_SERVER]
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)


class _ForkedKernel(LocalProvisioner):
    """The kernel lives exactly as long as our connection to it."""

    connection: socket.socket | None = None

    @property
    def has_process(self) -> bool:
        return self.connection is not None

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.connect(os.environ[_SERVER])
        request = [str(kwargs["cwd"]), *cmd[cmd.index("-f") :]]
        self.connection.sendall("\0".join(request).encode() + b"\n")
        self.connection.setblocking(False)
        return self.connection_info

    async def poll(self) -> int | None:
        try:
            return None if self.connection and self.connection.recv(1) else 0
        except BlockingIOError:
            return None
        except ConnectionError:
            return 1

    async def kill(self, restart: bool = False) -> None:
        if self.connection:
            self.connection.close()
            self.connection = None


class _PromptClient(AsyncKernelClient):
    def start_channels(self, *args: Any, **kwargs: Any) -> None:
        # The kernel is not listening yet, and ZeroMQ would try again only after 0.1 s.
        self.context.setsockopt(zmq.RECONNECT_IVL, 10)
        super().start_channels(*args, **kwargs)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Skip the stock wait for 0.2 s of silence: nbclient ignores stray messages anyway."""
        async with asyncio.timeout(timeout):
            while await self.is_alive():
                self.kernel_info()
                with suppress(Empty):
                    await self.get_shell_msg(timeout=1)
                    await self.get_iopub_msg(timeout=0.1)
                    return
        raise RuntimeError("the kernel died as it started")


class _KernelClient(inline.ModifiedNotebookClient):
    def create_kernel_manager(self) -> AsyncKernelManager:
        # With no folders to search, python3 is this interpreter, not one that a user installed.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.shutdown_kernel = "immediate"
        self.extra_arguments = ["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"]
        if sys.platform != "win32":
            # Parallel workers can be handed the same free TCP port; socket files cannot clash.
            manager.transport = "ipc"
            manager.ip = str(Path(self.resources["metadata"]["path"], ".kernel"))
        if _SERVER in os.environ:
            manager.client_factory = _PromptClient
            manager.provisioner = _ForkedKernel(
                kernel_id=str(uuid.uuid4()), kernel_spec=manager.kernel_spec, parent=manager
            )
        return manager

    def start_new_kernel(self, **kwargs: Any) -> None:
        settings = os.environ | _ENVIRONMENT | {"IPYTHONDIR": self.resources["metadata"]["path"]}
        # A stock kernel watches its parent only once it has started up.
        super().start_new_kernel(env=settings, preexec_fn=tie_to_this_process(), **kwargs)


class PageClient(inline.NotebookClientInline):
    """Leaves a cell's failure to the gate, which names its line and reads the other pages too."""

    _cell_error: Exception | None

    def code_cell_outputs(self, cell_index: int) -> tuple[int | None, list[NotebookNode]]:
        try:
            return super().code_cell_outputs(cell_index)
        except DeadKernelError as error:
            self._cell_error = error
            return None, []

    def failure(self) -> str | None:
        error, self._cell_error = self._cell_error, None
        if isinstance(error, CellExecutionError):
            trace = re.sub(r"\x1b\[[\d;]*m", "", error.traceback)
            return f"{error.ename}: {error.evalue}\n{trace[trace.rfind('-' * 70) :]}"
        return None if error is None else str(error)


def _create_client(notebook: NotebookNode, source: str, *settings: Any) -> PageClient:
    config, logger, _ = settings
    config = config.copy(execution_raise_on_error=False)
    return PageClient(notebook, Path(source), config, logger)


def _start(app: Sphinx, _: BuildEnvironment, docnames: list[str]) -> None:
    if docnames:
        stack = ExitStack()
        stack.enter_context(warm_kernels())
        app.connect("env-updated", lambda *_: stack.close())
        app.connect("build-finished", lambda *_: stack.close())


def setup(app: Sphinx) -> None:
    # myst-nb has no hook for its clients; it looks these names up for each page.
    myst_nb.sphinx_.create_client = _create_client  # type: ignore[attr-defined, assignment]
    inline.ModifiedNotebookClient = _KernelClient  # type: ignore[misc]
    app.connect("env-before-read-docs", _start)

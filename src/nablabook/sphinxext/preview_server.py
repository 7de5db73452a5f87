"""Serve the previewed site, and tell its open pages of each build."""

import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

REBUILDING = "Rebuilding: this page may be out of date."
FAILING = "The build fails: the terminal says why."
SCRIPT = Path(__file__).with_name("preview.js").read_text(encoding="utf-8")
_LONGEST_WAIT = 5


class PreviewServer(ThreadingHTTPServer):
    def __init__(self, site: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), partial(_Handler, directory=str(site)))
        self.build_time, self._notice = 0.0, REBUILDING
        self._news = threading.Condition()

    def announce(self, notice: str) -> None:
        """Show a notice in the browser. One that ends a build also updates the page."""
        with self._news:
            self._notice = notice
            if notice != REBUILDING:
                self.build_time = time.monotonic()
            self._news.notify_all()

    def state_after(self, known: str) -> str:
        """Return the build and its notice, as soon as they differ from `known`."""

        def state() -> str:
            return f"{self.build_time}|{self._notice}"

        with self._news:
            self._news.wait_for(lambda: state() != known, _LONGEST_WAIT)
            return state()


class _Handler(SimpleHTTPRequestHandler):
    server: PreviewServer
    _build_time = 0.0

    def handle(self) -> None:
        with suppress(ConnectionError):  # the page was closed while it waited
            super().handle()

    def do_GET(self) -> None:
        # Dates count whole seconds, so a quick second edit would pass for "not modified".
        del self.headers["If-Modified-Since"]
        # A page tells its script this, so that a build which ends while it loads is not missed.
        self._build_time = self.server.build_time
        path, _, known = self.path.partition("?")
        if path != "/preview-state":
            return super().do_GET()
        state = self.server.state_after(unquote(known))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(state.encode())
        return None

    def send_response(self, code: int, message: str | None = None) -> None:
        super().send_response(code, message)
        # No edit changes the fonts, or the theme's files, which a digest names.
        lasting = code == 200 and ("?digest=" in self.path or self.path.endswith(".woff2"))
        self.send_header("Cache-Control", "max-age=3600" if lasting else "no-store")
        self.send_header("Server-Timing", f'build;desc="{self._build_time}"')

    def log_message(self, *_: Any) -> None:
        pass

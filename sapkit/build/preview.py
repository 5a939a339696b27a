"""Serve a report to this machine alone, in a frame that reloads after each build and shows its error."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Condition, Thread
from typing import Any
from urllib.parse import unquote, urlsplit

from sapkit.errors import InputError

_FRAME = Path(__file__).with_name("assets") / "preview.html"
_LONGEST_WAIT = 25


class Preview(ThreadingHTTPServer):
    """`/` is the frame, `/state` says how the build stands, and the report's files are under `/report/`."""

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder: Path | None = None
        self.state: dict[str, Any] = {"change": 0, "builds": 0, "building": True, "error": ""}
        self.changed = Condition()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"

    def announce(self, **state: Any) -> None:
        with self.changed:
            self.state = self.state | state | {"change": self.state["change"] + 1}
            self.changed.notify_all()

    def show(self, folder: Path) -> None:
        self.folder = folder
        self.announce(builds=self.state["builds"] + 1, building=False, error="")


@contextmanager
def serving(port: int) -> Iterator[Preview]:
    """On any free port, if `port` is 0."""
    try:
        preview = Preview(port)
    except (OSError, OverflowError) as error:
        raise InputError(f"--port {port}: it cannot be used ({error}). Choose another, or leave it out.") from None
    with preview:
        Thread(target=preview.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield preview
        finally:
            preview.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    server: Preview

    def do_GET(self) -> None:
        address, folder = urlsplit(self.path), self.server.folder
        with suppress(ConnectionError):
            # Another site's page could point its own name at this machine, and would then send that name.
            if self.headers["Host"] not in {f"{name}:{self.server.server_port}" for name in ("127.0.0.1", "localhost")}:
                self.send_error(HTTPStatus.FORBIDDEN)
            elif address.path == "/":
                self._send(_FRAME.read_bytes(), "text/html; charset=utf-8")
            elif address.path == "/state":  # the query is the last change that the frame saw
                with self.server.changed:
                    self.server.changed.wait_for(
                        lambda: str(self.server.state["change"]) != address.query, _LONGEST_WAIT
                    )
                self._send(json.dumps(self.server.state).encode(), "application/json")
            elif folder and address.path.startswith("/report/") and "/." not in unquote(address.path):
                self.directory, self.path = str(folder), address.path.removeprefix("/report")
                del self.headers["If-Modified-Since"]  # two builds can fall in one second
                super().do_GET()
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the builds."""

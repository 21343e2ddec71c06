"""Serves the page and the API on loopback, to the holder of this launch's token."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from miner.api import Miner, MinerError, NotFound
from miner.store.faults import EXPECTED, explain
from miner.web.routes import routes

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
LARGEST_REQUEST = 100_000


@dataclass(frozen=True)
class Launch:
    server: BaseWSGIServer
    url: str


def launch(miner: Miner, port: int) -> Launch:
    """A server that listens, but answers only once `serve_forever` is called. Port 0 picks a free one."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # its log of requests would hold the token
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise MinerError(
            f"cannot listen on port {port} ({error.strerror}). Leave --port out for a free one."
        ) from error
    with listener:
        port = listener.getsockname()[1]
        server = make_server(HOST, port, create_app(miner, token, port), threaded=True, fd=listener.fileno())
    return Launch(server, f"http://{HOST}:{port}/?token={token}")


def create_app(miner: Miner, token: str, port: int) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.register_blueprint(routes(miner), url_prefix="/api")
    hosts = {f"{HOST}:{port}", f"localhost:{port}"}
    lock = threading.Lock()

    @contextmanager
    def one_at_a_time() -> Iterator[None]:
        """A thread serves each connection, and they share one store."""
        with lock:
            yield

    for endpoint, view in app.view_functions.items():
        app.view_functions[endpoint] = one_at_a_time()(view)

    @app.before_request
    def admit() -> None:
        # Host stops a site that points its own name at 127.0.0.1, and Origin one that posts here from a browser.
        if (host := request.headers.get("Host")) not in hosts:
            abort(403, "the Host header does not name this server.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "requests from other origins are refused.")
        given = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.args.get("token", "")
        if request.endpoint != "static" and not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(401, "the token is missing or wrong. Use the address that `miner ui` printed.")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for kind in (HTTPException, *EXPECTED):
        app.register_error_handler(kind, _failure)
    return app


def _failure(error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 500
    status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, MinerError) else 503
    return jsonify(error=explain(error)), status

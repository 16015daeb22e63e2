"""Runs the service on a socket until it is told to stop."""

import gc
import importlib
import logging
import os
import signal
import socket
import time
from types import FrameType

import uvicorn

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.serving.access import TOKEN_VARIABLE, api_token, is_loopback

log = logging.getLogger(__name__)


def serve(project: Project, host: str, port: int, alias: str | None) -> None:
    token = api_token()
    with _bind(host, port, token) as listener:
        # These take seconds to import, and a wrong address should be refused at once.
        importlib.import_module("dialoop.stores.features")  # before anything else imports prometheus_client
        import torch

        from dialoop.serving.app import create_app
        from dialoop.serving.service import Service

        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(1)  # on batches this small, more threads spend their time waiting for each other
        service = Service(project, alias)
        config = uvicorn.Config(
            create_app(service, token),
            log_config=None,
            access_log=False,  # a path holds the conversation's id, and `forget` cannot reach a log
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=75,  # longer than common load balancers keep an idle connection
            timeout_graceful_shutdown=round(project.settings.serving.bot_timeout_seconds) + 10,
        )

        class Server(uvicorn.Server):
            leave_at = float("inf")

            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                """Readiness fails first, so that traffic is sent elsewhere while the last requests are answered."""
                patient = sig == signal.SIGTERM and not service.draining
                self.leave_at = time.monotonic() + (service.settings.drain_seconds if patient else 0)
                service.draining = True

            async def on_tick(self, counter: int) -> bool:
                return await super().on_tick(counter) or time.monotonic() >= self.leave_at

        gc.collect()
        gc.freeze()  # a full collection over the libraries' objects would stall a turn for 200 ms
        address, port = listener.getsockname()[:2]
        log.info("The chat page is at http://%s:%d/", f"[{address}]" if ":" in address else address, port)
        Server(config).run([listener])


def _bind(host: str, port: int, token: str | None) -> socket.socket:
    """Claims the port without listening, so that nobody connects before a model has been checked."""
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise InputError(f"--host '{host}' is not an address of this machine.") from None
    if not token and not is_loopback(str(address[0])):
        raise InputError(
            f"--host {host} can be reached from other machines, so the server needs an API token. Set one with: "
            f"export {TOKEN_VARIABLE}=$(openssl rand -hex 32)"
        )
    listener = socket.socket(family, kind, protocol)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Give another --host or --port.") from None
    return listener

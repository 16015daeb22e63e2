"""What every guarded route does around its own work: access, limits, errors and timing."""

import asyncio
import logging
import time
import traceback
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from dialoop.serving.access import authorise
from dialoop.serving.messages import MAX_BODY_BYTES, Refusal
from dialoop.serving.metrics import Metrics
from dialoop.stores.journal.connections import Unavailable

_BODY_SECONDS = 30
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 503: {"Retry-After": "1"}}
log = logging.getLogger(__name__)

Handler = Callable[[Request], Awaitable[Response]]


def guarded(handler: Handler, token: str | None, metrics: Metrics) -> Handler:
    route = handler.__name__

    async def endpoint(request: Request) -> Response:
        began = time.perf_counter()
        try:
            authorise(request.headers, token)
            response = await handler(request)
        except Refusal as refusal:
            response = problem(refusal.status, str(refusal))
        except Unavailable as outage:
            response = problem(503, str(outage))
        except Exception as error:
            # An exception's message may quote the user, so only its kind and its place are logged.
            log.error("%s in %s:\n%s", type(error).__name__, route, "".join(traceback.format_tb(error.__traceback__)))
            response = problem(500, "The server failed to answer. Its log says where.")
        metrics.requests.labels(route, response.status_code).observe(time.perf_counter() - began)
        return response

    endpoint.__name__, endpoint.__doc__ = route, handler.__doc__
    return endpoint


def problem(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, _HEADERS.get(status))


async def read_body(request: Request) -> bytes:
    """Stops at the limit, whether or not the length was declared."""
    size, chunks = int(request.headers.get("content-length", 0)), []
    if size <= MAX_BODY_BYTES:
        size = 0
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for chunk in request.stream():
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > MAX_BODY_BYTES:
                        break
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, f"The body did not arrive within {_BODY_SECONDS} seconds.") from None
    if size > MAX_BODY_BYTES:
        raise Refusal(413, f"A body has at most {MAX_BODY_BYTES} bytes.")
    return b"".join(chunks)

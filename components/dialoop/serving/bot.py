"""The user's own bot, or an LLM, behind a URL."""

import os
from urllib.parse import quote

import aiohttp
from pydantic import ValidationError

from dialoop.serving.messages import MAX_BODY_BYTES, BotReply
from dialoop.serving.metrics import Metrics
from dialoop.serving.ticket import Ask

TOKEN_VARIABLE = "DIALOOP_BOT_TOKEN"


class RemoteBot:
    """Make it inside the event loop."""

    def __init__(self, url: str, timeout_seconds: float, metrics: Metrics) -> None:
        headers = {"Content-Type": "application/json"}
        if token := os.environ.get(TOKEN_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {token}"
        self._url, self._failures = url.rstrip("/"), metrics.bot_failures
        self._session = aiohttp.ClientSession(
            headers=headers,
            timeout=aiohttp.ClientTimeout(total=timeout_seconds),
            connector=aiohttp.TCPConnector(limit=0),  # a slow LLM must not make its callers queue for a connection
            cookie_jar=aiohttp.DummyCookieJar(),  # one user's cookie must not travel with another's message
        )

    async def reply(self, ask: Ask) -> BotReply | None:
        """None if it fails or is too slow. A redirect is a failure, so a message goes only where the settings say."""
        url = f"{self._url}/v1/conversations/{quote(ask.conversation_id, safe='')}/turns/{ask.number}"
        body = ask.request.model_dump_json(exclude_unset=True)
        try:
            async with self._session.put(url, data=body.encode(), allow_redirects=False) as response:
                if 200 <= response.status < 300:
                    content = bytearray()
                    while len(content) <= MAX_BODY_BYTES and (chunk := await response.content.readany()):
                        content += chunk
                    return BotReply.model_validate_json(content)
                cause = "status"
        except TimeoutError:
            cause = "timeout"
        except aiohttp.ClientError:
            cause = "connection"
        except ValidationError:
            cause = "body"
        self._failures.labels(cause).inc()
        return None

    async def close(self) -> None:
        await self._session.close()

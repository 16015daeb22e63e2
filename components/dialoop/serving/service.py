"""The service behind the routes: it hands work to the desk, and does the waiting that the desk must not do."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from dialoop.core.settings.project import Project
from dialoop.serving.bot import RemoteBot
from dialoop.serving.desk import Desk, NotLoaded, Overtaken
from dialoop.serving.follower import Follower
from dialoop.serving.messages import Answer
from dialoop.serving.metrics import Metrics
from dialoop.serving.ticket import Ask, Draft
from dialoop.serving.worker import Worker
from dialoop.stores.journal.connections import Unavailable

_LOAD_SECONDS = 20  # that a turn waits for its conversation's version to be loaded
_ATTEMPTS = 4


class Service:
    def __init__(self, project: Project, alias: str | None = None) -> None:
        """Returns once a checked model is loaded and the stores have answered."""
        self.settings, self.metrics, self.draining = project.settings.serving, Metrics(), False
        self.follower = Follower(project, alias, self.metrics)
        self.follower.start()
        self._desk, self._worker = Desk(project, self.follower, self.metrics), Worker()
        self._bot: RemoteBot | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if self.settings.bot_url:
            self._bot = RemoteBot(self.settings.bot_url, self.settings.bot_timeout_seconds, self.metrics)
        sweeper = asyncio.create_task(self._sweep())
        yield
        sweeper.cancel()
        self.follower.stop()
        self._worker.close()
        if self._bot:
            await self._bot.close()

    async def turn(self, ask: Ask) -> Answer:
        for _ in range(_ATTEMPTS):
            try:
                taken: Answer | Draft = await self._worker.submit(self._desk.take, ask)
                if isinstance(taken, Answer):
                    return taken
                taken.bot_reply = await self._bot.reply(ask) if self._bot else None
                return await self._worker.submit(self._desk.finish, taken)
            except Overtaken:
                continue  # the journal now says whether this is a repeat or a conflict
            except NotLoaded as missing:
                await self._wait_for(missing.version)
        raise Unavailable("The conversation kept changing while this turn was answered.")

    async def outcome(self, conversation_id: str, value: float) -> None:
        await self._worker.submit(self._desk.set_outcomes, (conversation_id, value))

    async def check_ready(self) -> None:
        if self.draining:
            raise Unavailable("The server is shutting down.")
        if self.follower.lineup is None and not self.follower.empty:
            raise Unavailable("No model has been loaded yet.")
        await self._worker.submit(self._desk.ping, None)

    async def _wait_for(self, version: str) -> None:
        began = time.monotonic()
        while self.follower.model(version) is None:
            if self.follower.failures.get(version, 0) > began or time.monotonic() - began > _LOAD_SECONDS:
                raise Unavailable(f"This conversation began on version {version}, which cannot be loaded just now.")
            await asyncio.sleep(0.05)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(min(60, self.settings.state_ttl_seconds))
            with suppress(Unavailable):
                while await self._worker.submit(self._desk.expire, None):
                    await asyncio.sleep(0.02)

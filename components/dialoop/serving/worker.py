"""Gathers the requests that are waiting into batches, for one thread that owns the models and the stores."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from dialoop.stores.journal.connections import Unavailable

MAX_BATCH = 128
MAX_WAITING = 4096
log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Call(NamedTuple):
    work: Callable[[Sequence[Any]], Sequence[Any]]
    item: Any
    future: asyncio.Future[Any]


class Worker:
    """No request waits for company: a batch is whatever arrived while the last one was being worked on."""

    def __init__(self) -> None:
        self._waiting: deque[_Call] = deque()
        self._thread = ThreadPoolExecutor(1, "worker")
        self._task: asyncio.Task[None] | None = None
        self._logged = float("-inf")

    def submit(
        self, work: Callable[[Sequence[Item]], Sequence[Result | Exception]], item: Item
    ) -> asyncio.Future[Result]:
        """`work` maps items to results. An exception among the results is raised to that item's caller alone."""
        if len(self._waiting) >= MAX_WAITING:
            raise Unavailable("The server has more requests waiting than it can answer.")
        loop = asyncio.get_running_loop()
        self._waiting.append(call := _Call(work, item, loop.create_future()))
        if self._task is None or self._task.done():
            self._task = loop.create_task(self._work())
        return call.future

    def close(self) -> None:
        self._thread.shutdown()

    async def _work(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(MAX_BATCH, len(self._waiting)))]
            results, outage = await asyncio.get_running_loop().run_in_executor(self._thread, _run, batch)
            if outage and time.monotonic() - self._logged > 10:
                log.error("Answering 503. %s", outage)
                self._logged = time.monotonic()
            while outage and self._waiting:  # or each would wait for a time-out of its own
                results.append((self._waiting.popleft(), Unavailable(*outage.args)))
            for call, result in results:
                if call.future.cancelled():
                    continue
                if isinstance(result, Exception):
                    call.future.set_exception(result)
                else:
                    call.future.set_result(result)


def _run(batch: Sequence[_Call]) -> tuple[list[tuple[_Call, Any]], Unavailable | None]:
    results: list[tuple[_Call, Any]] = []
    outage = None
    for work in dict.fromkeys(call.work for call in batch):
        calls = [call for call in batch if call.work == work]
        try:
            if outage:
                raise outage
            results += list(zip(calls, work([call.item for call in calls]), strict=True))
        except Unavailable as error:
            outage = error
            results += [(call, Unavailable(*error.args)) for call in calls]
        except Exception as error:
            results += [(call, error) for call in calls]
    return results, outage

"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

from dialoop.core.protocols import Progress
from dialoop.pipeline.step import Step

_SECONDS_BETWEEN_LINES = 30


class JobDisplay:
    """One job's bar while it runs, and the line that stays when it has ended."""

    def __init__(self, step: Step, shard: int) -> None:
        self._title = step.name if step.shards == 1 else f"{step.name} {shard + 1}/{step.shards}"
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._last_line = time.monotonic()

    @contextmanager
    def running(self) -> Iterator[Progress]:
        if not self._console.is_terminal:
            yield self._log
            return
        columns = (rich.SpinnerColumn(), rich.TextColumn("{task.description:<16}"), rich.BarColumn())
        times = (rich.TaskProgressColumn(), rich.TimeElapsedColumn(), rich.TimeRemainingColumn())
        with rich.Progress(*columns, *times, console=self._console, transient=True, refresh_per_second=5) as bar:
            task = bar.add_task(self._title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)

    def ended(self, seconds: float, reused: bool) -> None:
        outcome = "reused" if reused else f"done in {seconds:.1f} s"
        self._console.print(f"  {self._title:<16} {outcome}", style="dim" if reused else None)

    def _log(self, done: int, total: int) -> None:
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(f"  {self._title:<16} {done:,} of {total:,}")

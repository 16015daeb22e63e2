"""The local runner: every job of a run, in this process."""

import sys
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from filelock import Timeout

from dialoop.core.settings.project import Project
from dialoop.pipeline.executor import Executor
from dialoop.pipeline.graph import leading_to, upstream
from dialoop.pipeline.manifest import Manifest
from dialoop.pipeline.progress import JobDisplay
from dialoop.pipeline.result import published, summary
from dialoop.pipeline.step import Run, Step
from dialoop.pipeline.store import ArtifactStore


def run_steps(
    project: Project,
    steps: Sequence[Step],
    *,
    until: str | None = None,
    champion: Callable[[], str | None] = lambda: None,
    window_end: datetime | None = None,
    backfill: bool = False,
) -> dict[str, Any]:
    """Run all steps, or those that `until` needs, and give their merged summaries with `run_id` and `artifacts`.

    `champion` is asked once any other run of this project on this machine has ended.
    """
    upstream(steps)
    store = ArtifactStore(project)
    chosen = leading_to(steps, until) if until else steps
    lock = store.lock("run")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another run of this project to end.", file=sys.stderr)
        lock.acquire()
    try:
        executor = Executor(project, store, Run("", window_end, champion(), backfill))
        manifests: list[Manifest] = []
        for step in chosen:
            shards = [run_job(executor, step, shard, manifests) for shard in range(step.shards)]
            if not backfill:
                store.mark_latest(shards)
            manifests += shards
        return {**summary(manifests), "artifacts": published(manifests, store.folder)}
    finally:
        lock.release()


def run_job(executor: Executor, step: Step, shard: int, earlier: Sequence[Manifest]) -> Manifest:
    display = JobDisplay(step, shard)
    with display.running() as progress:
        manifest, reused = executor.execute(step, shard, earlier, progress)
    display.ended(manifest.seconds, reused)
    return manifest

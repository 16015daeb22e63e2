"""A run whose jobs are separate processes, on any machines, that find each other's results in the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project, Settings, check
from dialoop.pipeline.blobs import Blobs
from dialoop.pipeline.digests import digest_value
from dialoop.pipeline.executor import Executor
from dialoop.pipeline.graph import leading_to
from dialoop.pipeline.manifest import Manifest, Record
from dialoop.pipeline.runner import run_job
from dialoop.pipeline.step import Run, Step
from dialoop.pipeline.store import ArtifactStore

_NOT_PINNED = {"stores", "platform", "serving", "experiment"}  # they shape no model, and may hold passwords


class Opening(Record, frozen=True):
    """What is fixed when a run starts, so that an edit or an approval meanwhile cannot split it in two."""

    window_end: datetime | None
    champion: str | None
    backfill: bool
    settings: dict[str, Any]


class Frontier(Record, frozen=True):
    """The latest window of any run that could move an alias."""

    window_end: datetime


@dataclass(frozen=True)
class ScheduledRun:
    project: Project  # with the settings that the run started with
    store: ArtifactStore
    run: Run

    @classmethod
    def start(cls, project: Project, run: Run) -> Self:
        """Starting a run again forgets which jobs it had finished; their results are still reused."""
        store = ArtifactStore(project)
        opening = Opening(
            window_end=run.window_end,
            champion=run.champion,
            backfill=run.backfill or _looks_back(store.data("schedule"), run.window_end),
            settings=project.settings.model_dump(mode="json", exclude=_NOT_PINNED),
        )
        _records(store, run.id).clear()
        _records(store, run.id).put("run.json", opening.encoded())
        return cls.resume(project, run.id)

    @classmethod
    def resume(cls, project: Project, name: str) -> Self:
        store = ArtifactStore(project)
        if (opening := Opening.read(_records(store, name), "run.json")) is None:
            raise InputError(
                f"{store.root.uri} has no run '{name}': it was never started, or data has been erased since. "
                "Begin with `dialoop start`, or clear the whole run in Airflow."
            )
        current = {section: getattr(project.settings, section) for section in _NOT_PINNED}
        settings = check(Settings, opening.settings | current, f"run '{name}'")
        run = Run(name, opening.window_end, opening.champion, opening.backfill)
        return cls(Project(project.root, settings), store, run)

    def execute(self, steps: Sequence[Step], name: str, shard: int) -> None:
        *before, step = leading_to(steps, name)
        if not 0 <= shard < step.shards:
            raise InputError(f"--shard must be from 0 to {step.shards - 1} for the step '{name}', and is {shard}.")
        manifest = run_job(Executor(self.project, self.store, self.run), step, shard, self.manifests(before))
        _records(self.store, self.run.id).put(f"{name}/{shard}.json", manifest.encoded())
        if not self.run.backfill and (shards := self._finished(step)):
            self.store.mark_latest(shards)

    def manifests(self, steps: Sequence[Step]) -> list[Manifest]:
        """Of every job of these steps, all of which must have finished."""
        manifests = []
        for step in steps:
            if (shards := self._finished(step)) is None:
                jobs = "" if step.shards == 1 else f", with each of its {step.shards} shards"
                raise InputError(f"Run '{self.run.id}' has not finished the step '{step.name}'. Run that first{jobs}.")
            manifests += shards
        return manifests

    def _finished(self, step: Step) -> list[Manifest] | None:
        records = _records(self.store, self.run.id)
        found = [Manifest.read(records, f"{step.name}/{shard}.json") for shard in range(step.shards)]
        return None if None in found else [manifest for manifest in found if manifest]


def _records(store: ArtifactStore, name: str) -> Blobs:
    return store.root.under(f"runs/{digest_value(name)}")  # a scheduler's ids may hold any character


def _looks_back(schedule: Blobs, window_end: datetime | None) -> bool:
    """An old run that someone clears is a backfill in all but name: its model must not displace a newer one."""
    if window_end is None:
        return False
    frontier = Frontier.read(schedule, "frontier.json")
    if frontier and window_end < frontier.window_end:
        return True
    # A window in the future, given by hand, must not turn the scheduled runs before it into backfills.
    reached = min(window_end, datetime.now(window_end.tzinfo))
    schedule.put("frontier.json", Frontier(window_end=reached).encoded())
    return False

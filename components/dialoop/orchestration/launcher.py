"""Turns a `dialoop` command into a task, in the way that the project's settings choose."""

import dataclasses
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from dialoop.core.settings.project import Project
from dialoop.orchestration.operators import LocalCommand, PodCommand
from dialoop.orchestration.pods import PULL_SECONDS, SCHEDULE_SECONDS, pod_arguments, pod_template
from dialoop.pipeline.step import Resources

EVERY_TASK = "all"
_SMALL = Resources(cpus=0.5, memory_gib=1, timeout_minutes=15)


class Launcher:
    def __init__(self, project: Project) -> None:
        self._project, self._platform = project, project.settings.platform
        self._template = pod_template(project) if self._platform.launcher == "kubernetes" else None
        self.directory = self._platform.project_path if self._template else str(project.root)

    def task(
        self, name: str, arguments: Sequence[str], resources: Resources = _SMALL, shards: int = 1, alone: bool = False
    ) -> Any:
        """A mapped task if there are several shards. With `alone`, the runs of a backfill take turns at it."""
        resources = self._adjusted(name, resources)
        timeout = timedelta(minutes=resources.timeout_minutes)
        options: dict[str, Any] = {
            "task_id": name,
            "arguments": list(arguments),
            "max_active_tis_per_dag": 1 if alone else None,
            "retries": self._platform.retries,
            "retry_delay": timedelta(seconds=self._platform.retry_seconds),
        }
        operator: type[LocalCommand | PodCommand] = LocalCommand
        if self._template:
            operator, timeout = PodCommand, timeout + timedelta(seconds=SCHEDULE_SECONDS + PULL_SECONDS)
            options |= pod_arguments(self._project, self._template, resources)
            options |= {"name": f"{self._project.settings.name}-{name}"[:50].rstrip(".-"), "do_xcom_push": False}
        if shards == 1:
            return operator(execution_timeout=timeout, **options)
        return operator.partial(execution_timeout=timeout, **options).expand(shard=list(range(shards)))

    def _adjusted(self, name: str, resources: Resources) -> Resources:
        for key in (EVERY_TASK, name.partition(".")[0], name):
            if changes := self._platform.resources.get(key):
                resources = dataclasses.replace(resources, **changes.model_dump(exclude_none=True))
        return resources

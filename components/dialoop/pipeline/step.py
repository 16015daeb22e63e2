"""A step's declaration, and the job that its entry point is handed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from dialoop.core.protocols import Progress
from dialoop.core.settings.project import Project, Settings


@dataclass(frozen=True)
class Resources:
    """What a step's pod asks for."""

    cpus: float = 1
    memory_gib: float = 3
    gpu: bool = False  # can use one, where the platform has them
    timeout_minutes: int = 60


@dataclass(frozen=True)
class Step:
    """One job of the pipeline. Edges follow from artifact names; an artifact is a folder.

    A cached step's key covers the code, `settings`, `parameters`, its inputs' digests, the content of `sources` and,
    if it is `windowed`, the end of the run's window. It must read nothing else.
    """

    name: str
    entry: str  # "module:function"; the function takes a Job
    settings: tuple[str, ...] = ()  # dotted keys or whole sections of dialoop.yaml
    inputs: Mapping[str, str] = field(default_factory=dict)  # the job's name for it -> artifact
    outputs: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)  # JSON values
    sources: tuple[str, ...] = ()  # files, folders or URIs outside the store, as the settings spell them
    shards: int = 1  # fan-out: this many jobs, each with its own copy of the outputs
    windowed: bool = False
    cached: bool = True  # false for whatever reads or moves an alias, or drains a live store
    resources: Resources = Resources()


@dataclass(frozen=True)
class Run:
    """What is fixed when a run starts."""

    id: str
    window_end: datetime | None = None  # a windowed step sees no data from this moment on
    champion: str | None = None  # the model version to beat; None before the first run
    backfill: bool = False  # moves no alias


class Shelf(Protocol):
    """Named bytes that outlive a job, each replaced atomically."""

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, content: bytes) -> None: ...

    def names(self) -> list[str]: ...


@dataclass(frozen=True)
class Job:
    """One shard of one step of one run."""

    project: Project
    run: Run
    step: Step
    shard: int
    inputs: Mapping[str, Sequence[Path]]  # a read-only local folder for each shard of the step that wrote it
    digests: Mapping[str, str]  # of each input, for lineage
    outputs: Mapping[str, Path]  # empty local folders
    checkpoints: Shelf  # this job's own, dropped when it finishes; an evicted job finds them again
    memo: Shelf  # this step's, shared by all runs, for work that need not be redone; never changes a result
    progress: Progress
    summary: dict[str, Any] = field(default_factory=dict)  # JSON values for the run's result; later steps win
    published: dict[str, Path] = field(default_factory=dict)  # files among the outputs to show under "artifacts"

    @property
    def settings(self) -> Settings:
        return self.project.settings

    def input(self, name: str) -> Path:
        """The folder of an input whose step does not fan out."""
        (folder,) = self.inputs[name]
        return folder

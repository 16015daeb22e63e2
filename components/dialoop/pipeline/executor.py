"""Runs one job, unless the store already holds its result."""

import dataclasses
import errno
import functools
import os
import pkgutil
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dialoop.core.protocols import Progress
from dialoop.core.settings.project import Project
from dialoop.pipeline.digests import code_version, digest_value
from dialoop.pipeline.manifest import Artifact, Manifest
from dialoop.pipeline.result import run_id
from dialoop.pipeline.sources import digest_source
from dialoop.pipeline.step import Job, Run, Step
from dialoop.pipeline.store import ArtifactStore

_NEARLY_NO_BYTES = 1 << 20


@dataclass(frozen=True)
class Executor:
    """The jobs of one run."""

    project: Project
    store: ArtifactStore
    run: Run

    def execute(self, step: Step, shard: int, earlier: Sequence[Manifest], progress: Progress) -> tuple[Manifest, bool]:
        """The job's manifest, and whether it was reused. `earlier` has the jobs before it, shards in order."""
        inputs = {
            name: [manifest.outputs[artifact] for manifest in earlier if artifact in manifest.outputs]
            for name, artifact in step.inputs.items()
        }
        with self.store.lock(f"{step.name}.{shard}"):
            generation, key = self.store.generation(), self._key(step, shard, inputs)
            if step.cached and (manifest := self._finished(step, key)):
                return manifest, True
            scratch = self.store.local.under(f"scratch/{step.name}.{shard}")
            scratch.clear()
            job = Job(
                self.project,
                dataclasses.replace(self.run, id=run_id(earlier)),
                step,
                shard,
                inputs={name: [self.store.folder(part) for part in parts] for name, parts in inputs.items()},
                digests=_digests(inputs),
                outputs={name: scratch.folder / name for name in step.outputs},
                checkpoints=(checkpoints := self.store.root.under(f"checkpoints/{step.name}/{key}")),
                memo=(memo := self.store.root.under(f"memo/{step.name}")),
                progress=progress,
            )
            if checkpoints.names():
                print(f"  {step.name:<16} resumes from its checkpoint", file=sys.stderr)
            try:
                seconds = _call(job)
                if self.store.generation() != generation:
                    checkpoints.clear()
                    memo.clear()
                    raise RuntimeError(f"Data was erased while {step.name} ran, so its result is dropped. Run again.")
                manifest = self._save(job, seconds)
            finally:
                scratch.clear()
            # A source that changed meanwhile may have been read in either state, so the result fits neither key.
            if step.cached and key == self._key(step, shard, inputs):
                manifest = self._commit(step, key, manifest)
            checkpoints.clear()
            return manifest, False

    def _key(self, step: Step, shard: int, inputs: Mapping[str, Sequence[Artifact]]) -> str:
        settings = self.project.settings.model_dump(mode="json")
        remembered = self.store.local.under("sources")
        window_end = self.run.window_end if step.windowed else None
        return digest_value(
            {
                "code": code_version(),
                "step": [step.name, step.entry, dict(step.parameters), dict(step.outputs), shard, step.shards],
                "settings": {
                    key: functools.reduce(dict.__getitem__, key.split("."), settings) for key in step.settings
                },
                "inputs": _digests(inputs),
                "sources": [digest_source(self.project, source, remembered) for source in step.sources],
                "window_end": window_end and window_end.timestamp(),
            }
        )

    def _finished(self, step: Step, key: str) -> Manifest | None:
        manifest = Manifest.read(self.store.root, _manifest_name(step, key))
        return manifest if manifest and all(map(self.store.holds, manifest.outputs.values())) else None

    def _save(self, job: Job, seconds: float) -> Manifest:
        folders = {artifact: job.outputs[name] for name, artifact in job.step.outputs.items()}
        return Manifest(
            step=job.step.name,
            shard=job.shard,
            inputs=dict(job.digests),
            outputs={artifact: self.store.save(artifact, folder) for artifact, folder in folders.items()},
            summary=job.summary,
            published={title: _locate(file, folders) for title, file in job.published.items()},
            seconds=round(seconds, 3),
        )

    def _commit(self, step: Step, key: str, manifest: Manifest) -> Manifest:
        """When two machines finish one job, both go on with the result of the first."""
        name = _manifest_name(step, key)
        if not self.store.root.put_if_absent(name, manifest.encoded()):
            if first := self._finished(step, key):
                return first
            self.store.root.put(name, manifest.encoded())
        return Manifest.model_validate_json(manifest.encoded())  # exactly as a later run will find it


def _call(job: Job) -> float:
    for folder in job.outputs.values():
        folder.mkdir(parents=True)
    started = time.perf_counter()
    try:
        pkgutil.resolve_name(job.step.entry)(job)
    except Exception as error:
        # Polars, NumPy, safetensors and SQLite each have an error of their own for this.
        for folder in (*job.outputs.values(), job.project.root):
            if os.access(folder, os.W_OK) and shutil.disk_usage(folder).free < _NEARLY_NO_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder)) from error
        raise
    return time.perf_counter() - started


def _digests(inputs: Mapping[str, Sequence[Artifact]]) -> dict[str, str]:
    return {name: digest_value([part.digest for part in parts]) for name, parts in inputs.items()}


def _manifest_name(step: Step, key: str) -> str:
    return f"jobs/{step.name}/{key}.json"


def _locate(file: Path, folders: Mapping[str, Path]) -> tuple[str, str]:
    for artifact, folder in folders.items():
        if file.is_relative_to(folder):
            return artifact, file.relative_to(folder).as_posix()
    raise ValueError(f"{file} is published, but is not among the job's outputs")

"""What a run reports, gathered from the manifests of its jobs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from dialoop.pipeline.digests import digest_value
from dialoop.pipeline.manifest import Artifact, Manifest

VERDICT = "verdict"


def run_id(manifests: Sequence[Manifest]) -> str:
    """Names a result by its content: the models compared and the verdict, or the last job of a run that stops before.

    So a repeated run has the same id, though the first one changed the registry, and a new champion gives a new id.
    """
    decisive = [manifest for manifest in manifests if VERDICT in manifest.outputs] or manifests[-1:]
    content = [[job.inputs, {name: artifact.digest for name, artifact in job.outputs.items()}] for job in decisive]
    return digest_value(content)[:12]


def summary(manifests: Sequence[Manifest]) -> dict[str, Any]:
    merged = {key: value for manifest in manifests for key, value in manifest.summary.items()}
    return {**merged, "run_id": run_id(manifests)}


def published(manifests: Sequence[Manifest], locate: Callable[[Artifact], Path | str]) -> dict[str, str]:
    """Where each published file is, given where its artifact is; later steps win."""
    files = {title: (job.outputs[name], file) for job in manifests for title, (name, file) in job.published.items()}
    return {title: f"{locate(artifact)}/{file}".removesuffix("/.") for title, (artifact, file) in files.items()}

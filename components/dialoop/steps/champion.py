"""Fetch the bundle that the candidate must beat."""

import shutil
from pathlib import Path

from dialoop.agent.bundle import read_manifest
from dialoop.core.errors import InputError
from dialoop.pipeline.step import Job
from dialoop.stores.registry import Registry
from dialoop.tasks.logs.catalogue import Catalogue


def run(job: Job) -> None:
    folder, baseline = job.outputs["champion"], job.input("baseline")
    if job.run.champion is not None:
        Registry(job.project).download(job.run.champion, folder)
        old, new = read_manifest(folder).family, read_manifest(baseline).family
        if old != new:
            raise InputError(
                f"The champion of '{job.settings.name}' is a {old} model, which no {new} model can be tested against. "
                "Give this project a `name` of its own in dialoop.yaml."
            )
        if not _gives_way(folder, baseline):
            return
        shutil.rmtree(folder)
    shutil.copytree(baseline, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


def _gives_way(champion: Path, baseline: Path) -> bool:
    """A first run on logs comes before any wording is approved, so its models can only ever be previewed."""
    return not _may_be_served(champion) and (read_manifest(champion).role == "baseline" or _may_be_served(baseline))


def _may_be_served(bundle: Path) -> bool:
    return read_manifest(bundle).family != "logs" or Catalogue.read(bundle / "assets").approved

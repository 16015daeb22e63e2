"""Fetch the bundle that the candidate must beat."""

import shutil

from dialoop.pipeline.step import Job
from dialoop.stores.registry import Registry


def run(job: Job) -> None:
    folder = job.outputs["champion"]
    if job.run.champion is None:
        shutil.copytree(job.input("baseline"), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    else:
        Registry(job.project).download(job.run.champion, folder)

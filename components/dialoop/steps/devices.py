"""Runs part of a step under torchrun, with a process for each device."""

import json
import pkgutil
import subprocess
import sys
from pathlib import Path
from typing import cast

import torch

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project, Settings
from dialoop.pipeline.blobs import Blobs, open_blobs
from dialoop.pipeline.progress import JobDisplay
from dialoop.pipeline.step import Job, Run, Step


def on_devices(job: Job, entry: str, devices: int) -> None:
    """Call `entry` ("module:function") with the job, here or in that many processes.

    It hands back files only: the first process writes them into the job's outputs. Check the input before calling this.
    """
    if devices == 1:
        pkgutil.resolve_name(entry)(job)
        return
    if 0 < (gpus := torch.cuda.device_count()) < devices:
        raise InputError(f"The settings ask for {devices} devices, and this machine has {gpus} GPUs.")
    described = {
        "root": str(job.project.root),
        "settings": job.settings.model_dump(mode="json"),
        "step": {"name": job.step.name, "entry": entry, "parameters": dict(job.step.parameters)},
        "shard": job.shard,
        "inputs": {name: list(map(str, folders)) for name, folders in job.inputs.items()},
        "outputs": {name: str(folder) for name, folder in job.outputs.items()},
        "shelves": [cast(Blobs, shelf).uri for shelf in (job.checkpoints, job.memo)],
    }
    # Beside the outputs, and not an argument: settings can hold a store's password.
    file = next(iter(job.outputs.values())).parent / "job.json"
    file.write_text(json.dumps(described), encoding="utf-8")
    torchrun = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={devices}"]
    subprocess.run([sys.executable, "-m", *torchrun, "-m", __name__, str(file)], stdout=2, check=True)


def _work(file: Path) -> None:
    given = json.loads(file.read_bytes())
    step = Step(**given["step"])
    checkpoints, memo = map(open_blobs, given["shelves"])
    with JobDisplay(step, given["shard"]).running() as progress:
        job = Job(
            Project(Path(given["root"]), Settings.model_validate(given["settings"])),
            Run(""),
            step,
            given["shard"],
            inputs={name: list(map(Path, folders)) for name, folders in given["inputs"].items()},
            digests={},
            outputs={name: Path(folder) for name, folder in given["outputs"].items()},
            checkpoints=checkpoints,
            memo=memo,
            progress=progress,
        )
        pkgutil.resolve_name(step.entry)(job)


if __name__ == "__main__":
    _work(Path(sys.argv[1]))

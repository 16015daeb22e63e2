"""The `language` step: GPT-2, fine-tuned on the masked training dialogues with their listings."""

import json

import numpy as np

from dialoop.agent.bargain_replay import fold
from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.learning.finetuning import Tuning, is_first_process
from dialoop.learning.scripts import learn_scripts
from dialoop.pipeline.step import Job
from dialoop.steps.devices import on_devices
from dialoop.tasks.bargain import script

_RATE, _POINTS = 4e-4, 40


def run(job: Job) -> None:
    splits = set(Corpus.read(job.input("corpus")).conversations["split"])
    if missing := [name for name in ("train", "validation", "test") if name not in splits]:
        raise InputError(
            f"No dialogue falls in the {missing[0]} split. Besides the official test set, data.paths needs "
            "dialogues about some dozens of other listings."
        )
    on_devices(job, f"{__name__}:tune", job.settings.bargain.language.devices)


def tune(job: Job) -> None:
    settings, folder = job.settings.bargain.language, job.outputs["language"]
    scripts = [
        (script.heading(each.listing), "".join(each.lines)) for each in fold(Corpus.read(job.input("corpus")), "train")
    ]
    tuning = Tuning(_RATE, settings.minutes * 60)
    language, losses = learn_scripts(
        settings.model, scripts, script.TAGS, settings.epochs, tuning, job.settings.seed, job.checkpoints, job.progress
    )
    if is_first_process():
        language.write(folder / "model")
        stretches = np.array_split(np.array(list(enumerate(losses, 1))), min(_POINTS, len(losses)))
        curve = [[stretch[-1, 0], stretch[:, 1].mean()] for stretch in stretches]
        (folder / "curves.json").write_text(json.dumps({"language model loss": curve}), encoding="utf-8")

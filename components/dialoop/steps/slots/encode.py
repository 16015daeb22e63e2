"""The `encode` step: the table of utterance embeddings that the simulator, log replay and the server look up."""

from pathlib import Path

import numpy as np

from dialoop.pipeline.step import Job
from dialoop.tasks.slots.utterances import EMBEDDINGS, project, renderings
from dialoop.text.encoder import Encoder
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    with reproducible(0):
        vectors = Encoder(model_source(job, job.settings.encoder.model), exact=True).encode(renderings(), job.progress)
        np.save(job.outputs["embeddings"] / EMBEDDINGS, project(vectors))


def model_source(job: Job, name: str) -> Path | str:
    """A folder of the project's, or else a name on Hugging Face."""
    folder = Path(job.project.locate(name))
    return folder if folder.is_dir() else name

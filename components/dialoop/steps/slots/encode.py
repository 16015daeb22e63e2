"""The `encode` step: the table of utterance embeddings that the simulator, log replay and the server look up."""

from pathlib import Path

import numpy as np

from dialoop.pipeline.step import Job
from dialoop.tasks.slots.utterances import EMBEDDINGS, project, renderings
from dialoop.text.encoder import Encoder


def run(job: Job) -> None:
    name = job.settings.encoder.model
    folder = Path(job.project.locate(name))
    vectors = Encoder(folder if folder.is_dir() else name, exact=True).encode(renderings(), job.progress)
    np.save(job.outputs["embeddings"] / EMBEDDINGS, project(vectors))

"""The `goals` step, and the simulated worlds that later steps build from its output."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from dialoop.core.findings import Findings
from dialoop.core.records import SPLITS, Corpus
from dialoop.core.settings.method import SimulatorSettings
from dialoop.pipeline.step import Job
from dialoop.simulators.slots.environment import SlotEnvironment
from dialoop.simulators.slots.goals import draw_goals, read_outlines
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.utterances import EMBEDDINGS

VALIDATION_GOALS, _TRAIN_GOALS = 2000, 20_000
SlotWorld = Callable[[int, int], SlotEnvironment]  # (batch size, seed)


def draw(job: Job) -> None:
    """Each split's goals follow that split's dialogues, and no test goal is trained on."""
    settings, ontology = job.settings, Ontology(Schema.read(job.input("schema")))
    conversations, goals = Corpus.read(job.input("corpus")).conversations, {}
    counts = (_TRAIN_GOALS, VALIDATION_GOALS, settings.evaluation.dialogues)
    for number, (split, count) in enumerate(zip(SPLITS, counts, strict=True), 1):
        outlines = read_outlines(conversations.filter(pl.col("split") == split)["goal"], ontology)
        goals[split] = draw_goals(ontology, outlines, settings.simulator, count, (number << 32) + settings.seed)
    held_out = {goal.tobytes() for goal in goals["test"]}
    unseen = np.array([goal.tobytes() not in held_out for goal in goals["train"]])
    if unseen.mean() > 0.05:
        goals["train"] = goals["train"][unseen]
    else:
        note = "The schema allows so few different goals that those of the test were also met in training."
        Findings(notes=[note]).write(job.outputs["goals"])
    np.savez_compressed(job.outputs["goals"] / "goals.npz", allow_pickle=False, **goals)


def open_world(job: Job, split: str = "train", embeddings: Path | None = None) -> SlotWorld:
    """`embeddings` is another folder with the table, such as a bundle's assets."""
    folders = {"schema": job.input("schema"), "goals": job.input("goals")}
    return world_of({**folders, "embeddings": embeddings or job.input("embeddings")}, job.settings.simulator, split)


def world_of(folders: Mapping[str, Path], settings: SimulatorSettings, split: str) -> SlotWorld:
    db, table = Ontology(Schema.read(folders["schema"])).db, np.load(folders["embeddings"] / EMBEDDINGS)
    with np.load(folders["goals"] / "goals.npz") as stored:
        goals = stored[split]
    return lambda size, seed: SlotEnvironment(db, table, goals, settings, size, seed)

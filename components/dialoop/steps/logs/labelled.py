"""The corpus with each turn's action or intent: what the steps after `catalogue` learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from safetensors import safe_open
from safetensors.numpy import load_file

from dialoop.core.protocols import Ints
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.tasks.logs.catalogue import Menu
from dialoop.tasks.logs.codebook import Reading


@dataclass(frozen=True)
class Labelled:
    corpus: Corpus
    menu: Menu
    reading: Reading  # a row for each of the corpus's turns


def read_labelled(job: Job) -> Labelled:
    """The job's inputs must include `intake.LABELLED`."""
    corpus, menu = Corpus.read(job.input("corpus")), Menu.read(job.input("menu"))
    stored = load_file(job.input("mined") / "readings.safetensors")
    label, phase, content, novel = (stored[name][stored["row"]] for name in ("label", "phase", "content", "novel"))
    agent = (corpus.turns["speaker"] != "user").to_numpy()
    label[agent] = np.array(menu.prototypes)[label[agent]]
    # dialoop's own turns say which action they were, even one that the exports lack.
    numbers = {action.name: number for number, action in enumerate(menu.actions)}
    stated = corpus.turns["action"].replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy()
    return Labelled(corpus, menu, Reading(np.where(agent & (stated >= 0), stated, label), phase, content, novel))


def read_prototypes(mined: Path) -> Ints:
    """For each turn of an agent, its prototype; for each of a customer, its intent."""
    with safe_open(mined / "readings.safetensors", "numpy") as stored:
        labels: Ints = stored.get_tensor("label")[stored.get_tensor("row")]
    return labels

"""Fit the codebook on the train split, and read every turn with it."""

import json
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import save_file

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.discovery.mining import mine
from dialoop.discovery.naming import name_clusters
from dialoop.discovery.speech_acts import Turns
from dialoop.pipeline.step import Job
from dialoop.steps.logs.encode import Embeddings, distinct_inputs
from dialoop.tasks.logs.codebook import CONTENT_SIZE, PHASE_SIZE, grams

_MOST_TURNS = 100_000  # to fit on; more would change little
_BATCH = 20_000


def run(job: Job) -> None:
    corpus, folder = Corpus.read(job.input("corpus")), job.outputs["mined"]
    embeddings = Embeddings.read(job.inputs["embeddings"])
    inputs, keys, where = distinct_inputs(corpus.turns["text"])
    sample = _sample(corpus, job.settings.seed)
    rows, agent = where[sample["index"].to_numpy()], (sample["speaker"] == "agent").to_numpy()
    if min(len(np.unique(rows[side])) for side in (agent, ~agent)) < 2:
        raise InputError(
            f"The train split has {agent.sum():,} turns of agents and {(~agent).sum():,} of customers, which is too "
            "few to mine: each side needs two that differ. Add conversations, or check the roles under 'mapping'."
        )
    bags = {row: grams(inputs[row]) for row in set(rows.tolist())}
    conversation = sample["conversation_id"].rle_id().cast(pl.Int64).to_numpy()
    turns = Turns([bags[row] for row in rows.tolist()], embeddings.of(keys[rows]), conversation, agent)
    codebook = mine(turns, job.settings.actions, job.settings.seed)
    codebook.write(folder)

    user = (corpus.turns["speaker"] == "user").to_numpy()
    readings, row = np.unique(2 * where + user, return_inverse=True)  # each distinct text of each side
    found: dict[str, NDArray[Any]] = {
        "label": np.empty(len(readings), np.int64),
        "phase": np.empty((len(readings), PHASE_SIZE), np.float32),
        "content": np.empty((len(readings), CONTENT_SIZE), np.float32),
        "novel": np.empty(len(readings), bool),
    }
    for start in range(0, len(readings), _BATCH):
        for parity, read in enumerate((codebook.agent.read, codebook.users)):
            batch = start + np.flatnonzero(readings[start : start + _BATCH] % 2 == parity)
            texts = readings[batch] // 2
            for name, values in vars(read(inputs[texts].to_list(), embeddings.of(keys[texts]))).items():
                found[name][batch] = values
        job.progress(min(start + _BATCH, len(readings)), len(readings))
    save_file({**found, "row": row}, folder / "readings.safetensors", metadata={"format": "1"})

    said = sample.with_columns(cluster=found["label"][row[sample["index"].to_numpy()]]).filter(~agent)
    intents = name_clusters(said, range(codebook.user.groups.max() + 1), "intent", job.settings.actions.recurrence)
    (folder / "intents.json").write_text(json.dumps(intents), encoding="utf-8")


def _sample(corpus: Corpus, seed: int) -> pl.DataFrame:
    """Whole conversations of the train split, without the turns of people who took over."""
    train = corpus.conversations.filter(pl.col("split") == "train")
    turns = corpus.turns.with_row_index().filter(pl.col("speaker") != "human", pl.col("text").is_not_null())
    turns = turns.join(train, on="conversation_id", how="semi", maintain_order="left")
    if len(turns) > _MOST_TURNS:
        drawn = train.filter(np.random.default_rng(seed).random(len(train)) < _MOST_TURNS / len(turns))
        turns = turns.join(drawn, on="conversation_id", how="semi", maintain_order="left")
    return turns

"""Embed each distinct text of this shard, unless an earlier run has."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load, save

from dialoop.core.protocols import Floats, Ints
from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project
from dialoop.pipeline.step import Job
from dialoop.tasks.logs.codebook import encoder_input, text_keys
from dialoop.text.coverage import check_coverage

if TYPE_CHECKING:
    from dialoop.text.encoder import Encoder

_PART = 20_000  # texts; each part is kept as soon as it is done, so a killed job loses little
_COVERAGE_SAMPLE = 2000


@dataclass(frozen=True)
class Embeddings:
    """The `embeddings` artifact, mapped from disk."""

    keys: list[Ints]  # for each shard, sorted
    vectors: list[NDArray[np.float16]]

    @classmethod
    def read(cls, folders: Sequence[Path]) -> Self:
        return cls(
            *([np.load(folder / name, mmap_mode="r") for folder in folders] for name in ("keys.npy", "vectors.npy"))
        )

    def of(self, keys: Ints) -> Floats:
        found = np.empty((len(keys), self.vectors[0].shape[1]), np.float32)
        for shard, (known, vectors) in enumerate(zip(self.keys, self.vectors, strict=True)):
            here = keys % len(self.keys) == shard
            found[here] = vectors[np.searchsorted(known, keys[here])]
        return found


def distinct_inputs(texts: pl.Series) -> tuple[pl.Series, Ints, Ints]:
    """The distinct encoder inputs in the order of their keys, those keys, and each text's row among them."""
    spellings = texts.fill_null("").unique(maintain_order=True)
    inputs = [encoder_input(text) for text in spellings]
    keys, first, rows = np.unique(text_keys(inputs), return_index=True, return_inverse=True)
    where = texts.fill_null("").replace_strict(spellings, pl.Series(rows), return_dtype=pl.Int64)
    return pl.Series(inputs, dtype=pl.String)[first], keys, where.to_numpy()


def open_encoder(project: Project) -> "Encoder":
    from dialoop.text.encoder import Encoder

    model = project.settings.encoder.model
    return Encoder(folder if (folder := Path(project.locate(model))).is_dir() else model)


def run(job: Job) -> None:
    inputs, keys, where = distinct_inputs(Corpus.read(job.input("corpus")).turns["text"])
    encoder = open_encoder(job.project)
    sample = where[:: max(1, len(where) // _COVERAGE_SAMPLE)]
    check_coverage(inputs[sample].to_list(), encoder.tokenizer, job.settings.encoder.model)
    mine = np.flatnonzero(keys % job.step.shards == job.shard)
    inputs, keys = inputs[mine], keys[mine]
    vectors, done = np.empty((len(keys), encoder.size), np.float16), np.zeros(len(keys), bool)
    # A model is known by what it computes, because the files behind a name can change.
    model = hashlib.sha256(encoder.encode(["Which model is this?"]).tobytes()).hexdigest()[:16]
    for name in job.memo.names():
        if name.startswith(f"{model}/") and (content := job.memo.get(name)):
            part = load(content)
            wanted = np.isin(part["keys"], keys[~done], assume_unique=True)
            rows = np.searchsorted(keys, part["keys"][wanted])
            vectors[rows], done[rows] = part["vectors"][wanted], True
    new = np.flatnonzero(~done)
    for start in range(0, len(new), _PART):
        rows = new[start : start + _PART]
        vectors[rows] = encoder.encode(inputs[rows].to_list(), lambda n, _, at=start: job.progress(at + n, len(new)))  # type: ignore[misc]
        name = f"{model}/{hashlib.sha256(keys[rows].tobytes()).hexdigest()[:32]}.safetensors"
        job.memo.put(name, save({"keys": keys[rows], "vectors": vectors[rows]}, metadata={"format": "1"}))
    np.save(job.outputs["embeddings"] / "keys.npy", keys)
    np.save(job.outputs["embeddings"] / "vectors.npy", vectors)

"""The `candidates` step: five generated replies for logged states of the training split, made once."""

import json
import random

import polars as pl

from dialoop.agent.bargain_replay import fold
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.tasks.bargain import script
from dialoop.tasks.bargain.menu import kinds_wanted, options
from dialoop.text.causal import CausalModel

CANDIDATES = "candidates.parquet"
_TOKENS = 22  # in a reply
_CHUNK = 250  # states between checkpoints


def run(job: Job) -> None:
    language, seed, states = CausalModel.read(job.input("language") / "model"), job.settings.seed, []
    for each in fold(Corpus.read(job.input("corpus")), "train"):
        for place, (first, *_) in each.runs():
            talks = first.before
            if not first.buyer and talks.deal is None and not talks.left:
                prompt = script.prompt(each.lines[:place], talks, each.listing)
                states.append((prompt, kinds_wanted(options(talks, each.listing)), talks.heard, talks.just_bid))
    states = random.Random(seed).sample(states, min(len(states), job.settings.bargain.states))
    states.sort(key=lambda state: len(state[0]))
    rows = []
    for start in range(0, len(states), _CHUNK):
        chunk = states[start : start + _CHUNK]
        if not (stored := job.checkpoints.get(str(start))):
            openings = [[script.OPENINGS[kind] for kind in kinds] for _, kinds, _, _ in chunk]
            stored = json.dumps(
                language.complete([state[0] for state in chunk], openings, seed + start, _TOKENS)
            ).encode()
            job.checkpoints.put(str(start), stored)
        for (_, kinds, heard, just_bid), texts in zip(chunk, json.loads(stored), strict=True):
            rows += [(heard, just_bid, kind, text) for kind, text in zip(kinds, texts, strict=True)]
        job.progress(start + len(chunk), len(states))
    table = pl.DataFrame(rows, schema=["heard", "just_bid", "kind", "text"], orient="row")
    table.write_parquet(job.outputs["candidates"] / CANDIDATES)

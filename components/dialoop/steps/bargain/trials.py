"""Sellers against simulated buyers on held-out listings, as `bundle` and `evaluate` both need them."""

import json
from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
import polars as pl

from dialoop.core.dialogue import Agent
from dialoop.core.records import Corpus
from dialoop.evaluation.revenue import Sales
from dialoop.pipeline.step import Job
from dialoop.policies.critic import Critic
from dialoop.policies.network import load_network
from dialoop.simulators.bargain.episodes import Buyers, play
from dialoop.tasks.bargain.listing import Listing

SELECTING = ("rule-based", "impatient", "walks away")  # the stingy and the human buyer choose no model


def listings_of(job: Job, corpus: Corpus, split: str) -> list[Listing]:
    contexts = sorted(set(corpus.conversations.filter(pl.col("split") == split)["context"]))
    chosen = Random(job.settings.seed).sample(contexts, min(len(contexts), job.settings.bargain.listings))
    return [Listing.of(json.loads(context)) for context in chosen]


def critics_of(job: Job) -> dict[str, list[Critic]]:
    """By learner, one for each seed."""
    return {
        name.removeprefix("learn."): [load_network(folder, Critic) for folder in folders]
        for name, folders in job.inputs.items()
        if name.startswith("learn.")
    }


def sell(agents: Sequence[Agent], buyers: Mapping[str, Buyers], listings: Sequence[Listing], seed: str) -> Sales:
    """The Nth agent meets the Nth draw of each buyer."""
    records = [
        [
            [
                (it.revenue, len(it.exchanges), len(it.breaches))
                for it in play(agent, make, listings, f"{seed}/{name}/{n}")
            ]
            for n, agent in enumerate(agents)
        ]
        for name, make in buyers.items()
    ]
    return Sales(*np.moveaxis(np.array(records, np.float32), -1, 0))

"""Held-out conversations with their bootstrap weights, and the policies to be judged on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from dialoop.core.protocols import Floats, Ints, Policy
from dialoop.tasks.logs.episodes import Episodes, episodes_of
from dialoop.tasks.logs.exchanges import Exchanges
from dialoop.tasks.logs.task import LogTask
from dialoop.tasks.logs.tracker import by_depth
from dialoop.tasks.logs.utterances import Utterances

_LEAST_PROPENSITY = 1e-3  # of an action that was in fact taken


@dataclass(frozen=True)
class Sample:
    """Each replicate redraws the users, and every model is refitted for each replicate."""

    task: LogTask
    episodes: Episodes
    turns: pl.DataFrame  # the exchanges' table, for the episodes' rows
    conversations: pl.DataFrame  # all with a known outcome, those in which the agent decided nothing included
    user: Ints  # [conversations]
    weights: Floats  # [replicates, conversations]

    @cached_property
    def conversation(self) -> Ints:
        """Each episode's row among the conversations."""
        ids = self.turns["conversation_id"].gather(self.episodes.first)
        return np.asarray(self.conversations["conversation_id"].search_sorted(ids), np.int64)

    @cached_property
    def row_weights(self) -> Floats:
        return np.ascontiguousarray(self.weights[:, self.conversation[self.episodes.dialogue]])

    @cached_property
    def habits(self) -> Floats:
        return self.task.habits(self.episodes.features)

    @cached_property
    def propensity(self) -> Floats:
        """Of each logged action: as logged by the server, else as the imitation of the agents has it."""
        estimated = self.habits[np.arange(len(self.episodes)), self.episodes.action]
        known = self.turns["propensity"].fill_null(pl.Series(estimated)).to_numpy()
        return np.asarray(known.clip(min=_LEAST_PROPENSITY), np.float32)

    def mean(self, values: Floats, episodes: Ints | slice = slice(None)) -> Floats:
        """Each replicate's mean of a value for each episode, or for each of `episodes`."""
        weights = self.weights[:, self.conversation[episodes]] + 1e-9
        means: Floats = (weights * values).sum(1) / weights.sum(1)
        return means

    def overall(self, means: Floats) -> Floats:
        """From means over episodes, scaled, to means over all conversations, in the outcome's own unit."""
        outcomes = np.tile(self.conversations["outcome"].to_numpy(), (len(means), 1))
        outcomes[:, self.conversation] = self.episodes.floor + self.episodes.span * means[:, None]
        overall: Floats = (self.weights * outcomes).sum(1) / self.weights.sum(1).clip(min=1)
        return overall


def sample_of(
    task: LogTask,
    exchanges: Exchanges,
    features: Floats,
    conversations: pl.DataFrame,
    split: str,
    replicates: int,
    seed: int,
) -> Sample:
    known = conversations.filter((pl.col("split") == split) & pl.col("outcome").is_not_null()).sort("conversation_id")
    user = (
        known.select(pl.coalesce("user_id", "conversation_id").rank("dense") - 1)
        .to_series()
        .to_numpy()
        .astype(np.int64)
    )
    weights = np.random.default_rng(seed).poisson(size=(replicates, len(known))).astype(np.float32)[:, user]
    episodes = episodes_of(exchanges, features, split)
    return Sample(task, episodes, exchanges.table[episodes.rows], known, user, weights)


@dataclass(frozen=True)
class Contender:
    """A policy with its own view of a sample. A champion from an earlier run has another tracker and another menu."""

    task: LogTask
    policy: Policy
    features: Floats  # for each row of the sample's episodes
    heard: Utterances  # likewise
    common: Ints  # for each of its actions, that of the sample's task
    choices: Ints  # for each row, what it would have said there, as an action of the sample's task


def contender(sample: Sample, policy: Policy, task: LogTask | None = None) -> Contender:
    """A policy over the sample's own tracker and menu."""
    task, episodes = task or sample.task, sample.episodes
    return _seated(sample, task, policy, episodes.features, episodes.heard, np.arange(task.spaces.actions))


def outsider(sample: Sample, policy: Policy, task: LogTask, heard: Utterances, common: Ints, own: Ints) -> Contender:
    """`own` gives, for each action of the sample's task, the one that `task` has for it."""
    features = task.tracker.replay(heard, own[sample.episodes.action], sample.episodes.last)
    return _seated(sample, task, policy, features, heard, common)


def _seated(
    sample: Sample, task: LogTask, policy: Policy, features: Floats, heard: Utterances, common: Ints
) -> Contender:
    # Neither a closing line nor a hand-off can earn anything, so the estimators need know only the latter.
    common = np.where(sample.task.closing[common], sample.task.spaces.actions - 1, common)
    choices, memory = np.empty(len(features), np.int64), np.zeros((len(features), policy.memory_size), np.float32)
    for depth, rows in enumerate(by_depth(sample.episodes.last)):
        choice = policy.decide(task.observe(features[rows]), memory[rows - (depth > 0)])
        choices[rows], memory[rows] = common[choice.action], choice.memory
    return Contender(task, policy, features, heard, common, choices)

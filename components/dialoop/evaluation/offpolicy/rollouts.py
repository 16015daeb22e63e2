"""Conversations played out in a customer model that was fitted on the held-out sample, one for each replicate."""

from dataclasses import dataclass

import numpy as np
import torch

from dialoop.core.protocols import Floats, Ints
from dialoop.evaluation.offpolicy.sample import Contender, Sample
from dialoop.simulators.customer import Phrasebook
from dialoop.simulators.drawing import draw
from dialoop.tasks.logs.customers import ABANDONED, ENDINGS, WON, CustomerModel

_OPENINGS = (192, 768)  # the fewest and the most conversations that a replicate plays
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class Played:
    """Expectations, [replicates, openings] each. No ending is drawn: each turn counts by the chance of reaching it."""

    episodes: Ints  # [openings]: the logged episode whose opening it was
    outcome: Floats
    abandoned: Floats
    cost: Floats
    turns: Floats
    requests: Floats
    unsupported: Floats  # turns on which the agents would hardly ever have said that


def play(sample: Sample, model: CustomerModel, player: Contender | None, least: float, seed: int) -> Played:
    """Without a player, the imitation of the agents speaks. An action is unsupported below a propensity of `least`."""
    task, episodes, random = sample.task, sample.episodes, np.random.default_rng(seed)
    openings = np.resize(random.permutation(len(episodes.first)), np.clip(len(episodes.first), *_OPENINGS))
    shape, phrasebook = (len(sample.weights), len(openings)), Phrasebook.of(episodes)
    rows = np.tile(episodes.first[openings], shape[0])
    state, alive, totals = episodes.features[rows], np.ones(len(rows)), np.zeros((6, len(rows)), np.float32)
    requests = np.array([*(action.contact_request for action in task.terms.menu.actions), False])
    if player:
        own, memory = player.features[rows], np.zeros((len(rows), player.policy.memory_size), np.float32)
    for _ in range(task.terms.horizon):
        habits = task.habits(state)
        if player:
            choice = player.policy.decide(player.task.observe(own), memory)
            action, memory = player.common[choice.action], choice.memory
        else:
            action = draw(habits, random)
        alive *= action != task.spaces.actions - 1
        with torch.inference_mode():
            logits = model(torch.from_numpy(state).unflatten(0, shape), torch.from_numpy(action).view(shape))
            chances = phrasebook.chances(logits.flatten(0, 1))
        rare = habits[np.arange(len(action)), action] < least
        each = (chances[:, WON], chances[:, ABANDONED], task.costs[action], np.ones_like(alive), requests[action], rare)
        totals += alive * np.stack(each)
        alive *= 1 - chances[:, -ENDINGS:].sum(1)
        if alive.mean() < _NEGLIGIBLE:
            break
        replies = phrasebook.reply(chances, random)
        state = task.tracker.hear(task.tracker.say(state, action), episodes.heard.take(replies))
        if player and player.features is episodes.features:
            own = state
        elif player:
            own = player.task.tracker.hear(player.task.tracker.say(own, choice.action), player.heard.take(replies))
    totals[1] += alive  # nobody in the logs stayed longer
    return Played(openings, *totals.reshape(-1, *shape))

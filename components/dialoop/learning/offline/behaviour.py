"""Supervised models of the logs: the tracker's belief, the agents' habits, and the customers' reactions."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from dialoop.core.protocols import Flags, Floats, Ints, Spaces
from dialoop.learning.offline.descent import Schedule, fit, folds
from dialoop.policies.flat import FlatPolicy
from dialoop.tasks.logs.belief import BELIEF_SIZE, Belief
from dialoop.tasks.logs.customers import ABANDONED, ENDINGS, LOST, WON, CustomerModel
from dialoop.tasks.logs.episodes import Episodes
from dialoop.tasks.logs.exchanges import dialogue_of
from dialoop.tasks.logs.rapport import Rapport
from dialoop.tasks.logs.task import LogTask
from dialoop.tasks.logs.tracker import Tracker

_LONGEST = 40  # the turns of an episode that the belief is trained on
_AGENT_WEIGHT = 0.5
_PRIOR = 3.0  # the precision of each weight of the rapport model
_RAPPORT_ROWS = 300_000


def learn_belief(tracker: Tracker, episodes: Episodes, seed: int) -> Belief:
    """Train the summary to predict both what the agent says and how the customer takes it."""
    torch.manual_seed(seed)
    belief, actions, intents = Belief(tracker.layout.belief_inputs), len(tracker.action_phases), _intents(tracker)
    if not len(episodes):
        return belief.eval()
    action = torch.from_numpy(episodes.action)
    inputs = torch.from_numpy(tracker.belief_inputs(episodes.features, episodes.heard))
    heads = CustomerModel.over(BELIEF_SIZE, tracker.codes, intents, members=1), nn.Linear(BELIEF_SIZE, actions)
    first, length = torch.from_numpy(episodes.first), torch.from_numpy(np.bincount(episodes.dialogue))
    reactions = _reactions(episodes, intents)

    def losses(networks: nn.ModuleList, dialogues: Tensor) -> Tensor:
        summarise, customer, agent = networks
        depth = torch.arange(min(int(length[dialogues].max()), _LONGEST))[:, None]
        real = depth < length[dialogues]  # [turns, batch]
        rows = (first[dialogues] + depth) * real
        summaries, rows = summarise(inputs[rows])[real], rows[real]
        each = cross_entropy(customer(summaries, action[rows])[0], reactions[rows], reduction="none")
        each = each + _AGENT_WEIGHT * cross_entropy(agent(summaries).float(), action[rows], reduction="none")
        return each.new_zeros(real.shape).masked_scatter(real, each).sum(0)[None]

    weights = folds(np.arange(len(first)), 1)
    schedule = Schedule(
        int(np.clip(len(first) / 24, 300, 1500)), batch=96, rate=1e-2, check=_check(len(episodes)), precision="fp32"
    )
    trained = fit(nn.ModuleList([belief, *heads]), losses, weights, schedule, seed)
    belief.load_state_dict(trained[0].state_dict())
    return belief.eval()


def learn_rapport(tracker: Tracker, episodes: Episodes) -> Rapport:
    """The likeliest weights under a normal prior. The problem is convex, so it needs no seed and no held-out turns."""
    rapport = Rapport(len(tracker.action_phases), len(tracker.layout.standing))
    rapport.codes.copy_(tracker.codes[:-1])
    if not len(episodes):
        return rapport
    rows = np.flatnonzero(episodes.dialogue % math.ceil(len(episodes) / _RAPPORT_ROWS) == 0)
    situation, action = tracker.situation(episodes.features[rows]), torch.from_numpy(episodes.action[rows, None])
    last, outcome = episodes.last[rows], torch.from_numpy(episodes.outcome[rows])
    opened = torch.from_numpy(np.flatnonzero(np.roll(last, 1))[dialogue_of(last)])
    optimiser = torch.optim.LBFGS(rapport.parameters(), max_iter=50, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        odds, gains = (each[:, 0] for each in rapport(situation, action))
        before = gains.double().cumsum(0) - gains
        total = binary_cross_entropy_with_logits(odds + (before - before[opened]).float(), outcome, reduction="sum")
        total = total + _PRIOR / 2 * sum(weights.square().sum() for weights in rapport.parameters())
        optimiser.zero_grad()
        total.backward()
        return total.detach()

    optimiser.step(loss)
    return rapport.eval()


def learn_habits(features: Floats, action: Ints, last: Flags, spaces: Spaces, seed: int) -> FlatPolicy:
    """The imitation of the agents. It is stopped on held-out turns, because its chances serve as propensities."""
    torch.manual_seed(seed)
    inputs, targets = torch.from_numpy(features), torch.from_numpy(action)
    return fit(
        FlatPolicy(spaces.features, spaces.actions),
        lambda policy, rows: cross_entropy(policy.layers(inputs[rows]).float(), targets[rows], reduction="none")[None],
        folds(dialogue_of(last), 1),
        Schedule(int(np.clip(len(action) / 96, 400, 1500)), decay=0.3, check=_check(len(action))),
        seed,
    )


def learn_customers(task: LogTask, episodes: Episodes, weights: Floats, seed: int) -> CustomerModel:
    """`weights` is [members, rows]."""
    torch.manual_seed(seed)
    intents = _intents(task.tracker)
    features, action = torch.from_numpy(episodes.features), torch.from_numpy(episodes.action)
    reactions = _reactions(episodes, intents)
    chances = task.tracker.layout.chances.start
    model = CustomerModel.over(task.spaces.features, task.tracker.codes, intents, len(weights), chances)
    model.centre(features[torch.arange(len(action)), chances + action], action)
    return fit(
        model,
        lambda model, rows: -(model(features[rows], action[rows]).log_softmax(-1) * reactions[rows]).sum(-1),
        weights,
        Schedule(int(np.clip(len(episodes) / 64, 400, 2000)), rate=5e-3, decay=0.3, check=_check(len(episodes))),
        seed,
    )


def _reactions(episodes: Episodes, intents: int) -> Tensor:
    """What followed each action, as a distribution over a CustomerModel's outputs."""
    reactions = np.zeros((len(episodes), intents + ENDINGS), np.float32)
    reactions[np.arange(len(episodes)), episodes.heard.intent[episodes.following]] = ~episodes.last
    reactions[:, ABANDONED], reactions[:, WON] = episodes.abandoned, episodes.outcome
    reactions[:, LOST] = 1 - reactions.sum(1)
    return torch.from_numpy(reactions)


def _check(rows: int) -> int:
    return int(np.clip(rows // 256, 20, 150))


def _intents(tracker: Tracker) -> int:
    return int(tracker.layout.intent.stop - tracker.layout.intent.start)

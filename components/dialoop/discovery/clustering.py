"""From the graph to skills: soft clusters of nodes, the options between them, and a model that needs no graph."""

import numpy as np
import torch
from scipy.special import softmax
from sklearn.cluster import KMeans

from dialoop.core.protocols import Floats
from dialoop.discovery.graph import DialogueGraph
from dialoop.policies.skills import SkillModel

_LEAST_FLOW = 0.05  # of a skill's outflow must lead to another, for an option to join them
_UPDATES, _BATCH = 400, 256


def soft_clusters(graph: DialogueGraph, embeddings: Floats, count: int, seed: int) -> Floats:
    """Memberships, [nodes, skills]. Nodes count by their curiosity-weighted visits; skills come in dialogue order."""
    count = min(count, len(np.unique(embeddings.round(4), axis=0)))
    means = KMeans(count, n_init=20, random_state=seed).fit(embeddings, sample_weight=graph.visits)
    spread = max(means.inertia_ / graph.visits.sum(), 1e-6)
    memberships = softmax(-2 * means.transform(embeddings) ** 2 / spread, axis=1)
    depth = (graph.visits * graph.depth) @ memberships / (graph.visits @ memberships)
    ordered: Floats = memberships[:, np.argsort(depth)].astype(np.float32)
    return ordered


def skill_flows(graph: DialogueGraph, memberships: Floats) -> Floats:
    """[skills, skills]: the weight of the edges from each skill to each."""
    return memberships.T @ graph.weights @ memberships


def find_options(flows: Floats) -> list[tuple[int, int]]:
    """The connected pairs. A skill that leads nowhere else has one option, to stay."""
    options = []
    for source, flow in enumerate(flows):
        targets = [target for target in np.flatnonzero(flow > _LEAST_FLOW * flow.sum()).tolist() if target != source]
        options += [(source, target) for target in targets or [source]]
    return options


def distil(graph: DialogueGraph, memberships: Floats, states: Floats) -> SkillModel:
    """Teach a network the memberships of the nodes, and of the nodes nearest to `states`."""
    names = [str(skill) for skill in range(memberships.shape[1])]
    model = SkillModel(graph.centres.shape[1], names, find_options(skill_flows(graph, memberships)))
    states = np.concatenate([graph.centres, states])
    inputs, targets = torch.from_numpy(states), torch.from_numpy(memberships[graph.locate(states)])
    optimiser = torch.optim.Adam(model.parameters(), 1e-2, fused=True)
    for _ in range(_UPDATES):
        # A quarter of each batch is nodes, so that what only exploration has reached is learned too.
        batch = torch.cat([torch.randint(len(graph.centres), (_BATCH // 4,)), torch.randint(len(states), (_BATCH,))])
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs[batch]), targets[batch]).backward()
        optimiser.step()
    weights = memberships * graph.visits[:, None]
    model.centres.copy_(torch.from_numpy(weights.T @ graph.centres / weights.sum(0)[:, None]))
    return model.eval()

"""One round of discovery: dialogues into the graph, and the graph into skills."""

import numpy as np

from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats
from dialoop.core.settings.method import DiscoverySettings
from dialoop.core.trajectories import UNKNOWN_ACTION, Trajectories
from dialoop.discovery.clustering import distil, soft_clusters
from dialoop.discovery.graph import DialogueGraph, grow
from dialoop.discovery.novelty import curiosity, fit_forward_model
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.skills import SkillModel
from dialoop.text.hardware import reproducible


def with_known_replies(dialogues: Trajectories) -> Trajectories:
    """A dialogue whose agent cannot be heard at all passes through states that never occur."""
    return dialogues.take(np.isin(dialogues.dialogue, dialogues.dialogue[dialogues.action != UNKNOWN_ACTION]))


def extend_graph(
    graph: DialogueGraph | None, model: ForwardModel, dialogues: Trajectories, settings: DiscoverySettings, seed: int
) -> DialogueGraph:
    """Also fits `model` to the dialogues."""
    if not len(dialogues):
        if graph is None:
            raise InputError("No training conversation has an agent turn that can be read as an action. Add more data.")
        return graph
    with reproducible(seed):
        fit_forward_model(model, dialogues)
        weight = 1 + settings.curiosity * curiosity(model, dialogues)
        return grow(graph, dialogues.features[:, : model.phase_features], dialogues.last, weight, settings.nodes, seed)


def discover_skills(graph: DialogueGraph, states: Floats, settings: DiscoverySettings, seed: int) -> SkillModel:
    """`states` are phase features like those that the model will be asked about."""
    from dialoop.discovery.sage import embed_nodes  # PyTorch Geometric takes seconds to import

    with reproducible(seed):
        embeddings = embed_nodes(graph) if settings.gnn else graph.centres
        return distil(graph, soft_clusters(graph, embeddings, settings.skills, seed), states)

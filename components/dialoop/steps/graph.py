"""The `graph` step: the logs in the first round, and in later ones what the policy has explored since."""

import numpy as np

from dialoop.agent.replay import Replay
from dialoop.core.errors import InputError
from dialoop.core.trajectories import UNKNOWN_ACTION, Trajectories
from dialoop.discovery.graph import DialogueGraph, grow
from dialoop.discovery.novelty import curiosity, fit_forward_model
from dialoop.pipeline.step import Job
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.network import load_network
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    settings = job.settings
    with reproducible(settings.seed):
        if "graph" in job.inputs:
            graph, model = DialogueGraph.read(job.input("graph")), load_network(job.input("graph"), ForwardModel)
            parts = [Trajectories.read(folder / "explored.safetensors") for folder in job.inputs["policy"]]
            dialogues = Trajectories.join(parts)
        else:
            replay = Replay.read(job.input("replay"))
            graph, model = None, ForwardModel(replay.spaces.phase_features, replay.spaces.actions)
            dialogues = _with_known_replies(replay.split("train"))
        fit_forward_model(model, dialogues)
        if len(dialogues):
            weight = 1 + settings.discovery.curiosity * curiosity(model, dialogues)
            states = dialogues.features[:, : model.phase_features]
            graph = grow(graph, states, dialogues.last, weight, settings.discovery.nodes, settings.seed)
    if graph is None:
        raise InputError("No training conversation has an agent turn that can be read as an action. Add more data.")
    graph.write(job.outputs["graph"])
    model.save(job.outputs["graph"])


def _with_known_replies(dialogues: Trajectories) -> Trajectories:
    """A dialogue whose agent cannot be heard at all passes through states that never occur."""
    return dialogues.take(np.isin(dialogues.dialogue, dialogues.dialogue[dialogues.action != UNKNOWN_ACTION]))

"""The `graph` step: the logs in the first round, and in later ones what the policy has explored since."""

from dialoop.agent.replay import Replay
from dialoop.core.trajectories import Trajectories
from dialoop.discovery.graph import DialogueGraph
from dialoop.discovery.skills import extend_graph, with_known_replies
from dialoop.pipeline.step import Job
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.network import load_network
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    settings = job.settings
    if "graph" in job.inputs:
        graph, model = DialogueGraph.read(job.input("graph")), load_network(job.input("graph"), ForwardModel)
        parts = [Trajectories.read(folder / "explored.safetensors") for folder in job.inputs["policy"]]
        dialogues = Trajectories.join(parts)
    else:
        replay = Replay.read(job.input("replay"))
        with reproducible(settings.seed):
            graph, model = None, ForwardModel(replay.spaces.phase_features, replay.spaces.actions)
        dialogues = with_known_replies(replay.split("train"))
    extend_graph(graph, model, dialogues, settings.discovery, settings.seed).write(job.outputs["graph"])
    model.save(job.outputs["graph"])

"""The `pick` step: keep one learner's policy, or their committee, with the task as that policy sees it."""

from typing import cast

from dialoop.core.protocols import Policy
from dialoop.evaluation.offpolicy.picking import REPLICATES, pick
from dialoop.evaluation.offpolicy.sample import contender, sample_of
from dialoop.learning.offline.preparation import training_episodes
from dialoop.learning.offline.qlearners import task_for
from dialoop.pipeline.step import Job
from dialoop.policies.committee import Committee
from dialoop.policies.network import Network, load_network
from dialoop.steps.logs.features import read_tracked
from dialoop.tasks.logs.task import LogTask
from dialoop.text.hardware import reproducible

_VOTES = {"cql": 1.0, "supported_dqn": 0.3, "supported_double_dqn": 0.3}  # beside the customer model's 1
_AMPLE_TURNS = 50_000  # with fewer, the Q-learners overfit sooner than the customer model, and count for less


def run(job: Job) -> None:
    tracked = read_tracked(job)
    sample = sample_of(*tracked, "validation", REPLICATES, job.settings.seed)
    ample = min(len(training_episodes(tracked.exchanges, tracked.features)) / _AMPLE_TURNS, 1)
    entries: dict[str, tuple[Network, LogTask]] = {}
    members, weights = [], []
    for learner in job.step.parameters["learners"]:
        for shard, folder in enumerate(job.inputs[learner]):
            network, task = load_network(folder, Network), task_for(learner, sample.task)
            entries[f"{learner}, seed {shard + 1}" if shard else learner] = network, task
            if task is sample.task:
                members.append(network)
                weights.append((_VOTES[learner] * ample if learner in _VOTES else 1) / len(job.inputs[learner]))
    if len(members) > 1:
        entries = {"committee": (Committee.of(members, weights), sample.task), **entries}
    with reproducible(job.settings.seed):
        players = {name: contender(sample, cast(Policy, network), task) for name, (network, task) in entries.items()}
        name, findings = pick(sample, players, job.settings.seed)
    (network, task), folder = entries[name], job.outputs["picked"]
    network.save(folder / "policy")
    task.write(folder / "task")
    findings.write(folder)
    job.summary["learner"] = name

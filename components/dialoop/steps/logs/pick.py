"""The `pick` step: keep one learner's policy, with the task as that learner sees it."""

from typing import cast

from dialoop.core.protocols import Policy
from dialoop.evaluation.offpolicy.picking import REPLICATES, pick
from dialoop.evaluation.offpolicy.sample import contender, sample_of
from dialoop.learning.offline.qlearners import task_for
from dialoop.pipeline.step import Job
from dialoop.policies.network import Network, load_network
from dialoop.steps.logs.features import read_tracked
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    sample = sample_of(*read_tracked(job), "validation", REPLICATES, job.settings.seed)
    networks, players = {}, {}
    for learner in job.step.parameters["learners"]:
        for shard, folder in enumerate(job.inputs[learner]):
            name = f"{learner}, seed {shard + 1}" if shard else learner
            networks[name] = load_network(folder, Network)
            players[name] = contender(sample, cast(Policy, networks[name]), task_for(learner, sample.task))
    with reproducible(job.settings.seed):
        name, findings = pick(sample, players, job.settings.seed)
    folder = job.outputs["picked"]
    networks[name].save(folder / "policy")
    players[name].task.write(folder / "task")
    findings.write(folder)
    job.summary["learner"] = name

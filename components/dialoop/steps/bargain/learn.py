"""The `learn.NAME` steps: one learner's critic, for one seed."""

import json

from dialoop.agent.bargain_transitions import Transitions
from dialoop.learning.critics import TERMS, learn_critic
from dialoop.learning.offline.descent import Keeper
from dialoop.pipeline.step import Job


def run(job: Job) -> None:
    transitions, folder = Transitions.read(job.input("transitions")), job.outputs["policy"]
    terms, seed = TERMS[job.step.parameters["learner"]], job.settings.seed * 64 + job.shard
    keeper = Keeper(job.checkpoints, job.progress)
    critic, curve = learn_critic(transitions, terms, job.settings.bargain.critic, seed, keeper)
    critic.save(folder)
    (folder / "curves.json").write_text(json.dumps({"critic loss": curve}), encoding="utf-8")

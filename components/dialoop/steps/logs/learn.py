"""A `learn` step: one Q-learner on the training conversations."""

import json

from dialoop.learning.offline.descent import Keeper
from dialoop.learning.offline.preparation import training_episodes
from dialoop.learning.offline.qlearners import learn_values
from dialoop.pipeline.step import Job
from dialoop.steps.logs.features import read_tracked
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    task, exchanges, features, _ = read_tracked(job)
    learner, settings, keeper = job.step.parameters["learner"], job.settings, Keeper(job.checkpoints, job.progress)
    episodes = training_episodes(exchanges, features)
    with reproducible(job.settings.seed):
        policy, curve = learn_values(learner, task, episodes, settings.offline, settings.seed, keeper)
    policy.save(job.outputs["policy"])
    (job.outputs["policy"] / "curves.json").write_text(json.dumps({f"{learner} loss": curve}), encoding="utf-8")

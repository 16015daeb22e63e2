"""The `imitate` step: the policy that copies the logs."""

from dialoop.agent.replay import Replay
from dialoop.learning.imitation import imitate
from dialoop.pipeline.step import Job


def run(job: Job) -> None:
    replay = Replay.read(job.input("replay"))
    policy = imitate(replay.split("train"), replay.split("validation"), replay.spaces, job.settings.seed)
    policy.save(job.outputs["imitation"])

"""The `evaluate` step of the logs task: the off-policy verdict on the candidate's bundle."""

from typing import cast

import numpy as np

from dialoop.agent.bundle import Bundle, load_bundle
from dialoop.agent.logs import LogAgent
from dialoop.core.protocols import Ints
from dialoop.core.trajectories import UNKNOWN_ACTION
from dialoop.evaluation.offpolicy.judgement import REPLICATES, judge
from dialoop.evaluation.offpolicy.sample import Contender, Sample, contender, outsider, sample_of
from dialoop.pipeline.step import Job
from dialoop.steps.logs.features import read_tracked
from dialoop.text.hardware import reproducible


def run(job: Job) -> None:
    sample = sample_of(*read_tracked(job), "test", REPLICATES, job.settings.seed)
    candidate, champion = (load_bundle(job.input(role), preview=True) for role in ("candidate", "champion"))
    agent = cast(LogAgent, candidate.agent)
    with reproducible(job.settings.seed):
        rival = (
            _seat(sample, champion, agent) if champion.manifest.role == "candidate" and len(sample.episodes) else None
        )
        verdict, findings = judge(sample, contender(sample, candidate.policy, agent.task), rival, job.settings.seed)
    verdict.write(job.outputs["verdict"])
    findings.write(job.outputs["verdict"])


def _seat(sample: Sample, champion: Bundle, current: LogAgent) -> Contender:
    """The champion reads the test conversations with its own encoder, tracker and menu."""
    old = cast(LogAgent, champion.agent)
    heard = old.listener.hear(sample.turns["heard"].fill_null("").to_list())
    common = np.append(_translation(old, current), len(current.actions) - 1)
    common[common == UNKNOWN_ACTION] = common[-1]
    return outsider(sample, champion.policy, old.task, heard, common, _translation(current, old))


def _translation(source: LogAgent, target: LogAgent) -> Ints:
    """For each of the source's actions, the target's with the same id, else the one that its wording is nearest to."""
    ids = {action.id: number for number, action in enumerate(target.catalogue.menu.actions)}
    numbers = []
    for number, action in enumerate(source.catalogue.menu.actions):
        texts = source.catalogue.replies(number, preview=True)[:1]
        if action.id in ids or not texts:
            numbers.append(ids.get(action.id, UNKNOWN_ACTION))
        else:
            numbers.append(
                target.listener.codebook.agents(texts, target.listener.embed(texts), target.catalogue.menu).label[0]
            )
    return np.array(numbers, np.int64)

"""The `tune` and `trial` steps: one run of one algorithm, scored as it learns."""

from itertools import product

import numpy as np
from scipy.stats import entropy

from dialoop.agent.replay import Replay
from dialoop.core.protocols import Policy
from dialoop.evaluation.comparison import Result
from dialoop.pipeline.step import Job
from dialoop.policies import hierarchical
from dialoop.simulators.slots.episodes import play
from dialoop.steps.compare.contenders import Trial
from dialoop.steps.slots.world import open_world
from dialoop.steps.transfer import imported_skills

_CURVE_DIALOGUES = 500
_CHECKS = (0, 2, 4, 7, 10, 13, 16, 20, 25, 30, 36, 43, 50, 60, 70, 85)  # in percent of the budget


def tune(job: Job) -> None:
    spare = job.settings.seed * 128 + 127
    _attempt(job, "validation", spare, *_choices(job)[job.shard]).write(job.outputs["result"])


def run(job: Job) -> None:
    tried = [Result.read(folder) for folder in job.inputs.get("tuning", ())]
    best = max(range(len(tried)), key=lambda number: tried[number].area(), default=0)
    _attempt(job, "test", job.settings.seed * 128 + job.shard, *_choices(job)[best]).write(job.outputs["result"])


def _choices(job: Job) -> list[tuple[float, int]]:
    return list(product(job.settings.comparison.rates, job.settings.comparison.batches))


def _attempt(job: Job, split: str, seed: int, rate: float, batch: int) -> Result:
    """The score is that of the last policy, never of the best point on the curve."""
    settings, judge, budget = job.settings, open_world(job, split), job.settings.comparison.turns
    due, curve = [budget * percent // 100 for percent in _CHECKS], list[tuple[int, float]]()

    def watch(policy: Policy, turns: int) -> None:
        if due and turns >= due[0]:
            due[:] = [later for later in due if later > turns]
            curve.append((turns, float(play(judge(_CURVE_DIALOGUES, seed), policy)[0]["success"].mean())))
            job.progress(turns, budget)

    replay = Replay.read(job.input("replay"))
    trial = Trial(settings, replay, open_world(job), imported_skills(job), seed, rate, batch, watch)
    policy, count = trial.run(job.step.parameters["algorithm"]), settings.evaluation.dialogues
    outcomes, exchanges = play(judge(count, seed), policy, keep=_CURVE_DIALOGUES)
    spread = None
    if isinstance(policy, hierarchical.HierarchicalPolicy):
        lengths = outcomes["turns"][:_CURVE_DIALOGUES]
        memory = np.concatenate([exchange.memory[lengths > turn] for turn, exchange in enumerate(exchanges)])
        started = memory[memory[:, hierarchical.AGE] == 1, hierarchical.OPTION]
        spread = float(entropy(np.bincount(started.astype(int)), base=2))
    success = float(outcomes["success"].mean())
    return Result(
        rate=rate,
        batch=batch,
        curve=[*(curve or [(0, success)]), (budget, success)],
        turns=outcomes["turns"].mean(),
        acts=outcomes["acts"].sum() / outcomes["turns"].sum(),
        precision=outcomes["told_wanted"].sum() / max(outcomes["told"].sum(), 1),
        option_entropy=spread,
    )

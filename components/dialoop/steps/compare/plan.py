"""The steps of a comparison: the task's own up to its world, then a tuning and a trial step for each algorithm."""

from dataclasses import replace

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Settings
from dialoop.pipeline.graph import leading_to
from dialoop.pipeline.step import Step
from dialoop.steps.plan import plan as task_plan
from dialoop.steps.slots.plan import WORLD, named

UNTRAINED = ("imitation", "rules", "random")
HARD = ("simulator.domains_per_goal=3", "simulator.misunderstanding=0.15", "simulator.patience=3")
_READS: tuple[str, ...] = ("seed", "simulator", "discovery", "training", "evaluation.dialogues")
_READS += ("comparison.turns", "comparison.rates", "comparison.batches")


def plan(settings: Settings) -> list[Step]:
    comparison, transfer = settings.comparison, settings.training.transfer
    if not transfer and {"transfer", "transfer-frozen"} & {*comparison.algorithms}:
        raise InputError("The transfer algorithms need training.transfer, the skills of another project.")
    if comparison.turns // settings.training.rounds < max(comparison.batches):
        raise InputError("comparison.turns must hold the largest of comparison.batches in each of training.rounds.")
    # Comparisons learn from annotated acts alone, so they never wait for model-labelled ones.
    annotated, trials = named("corpus", "validation", "schema", "embeddings"), dict[str, str]()
    steps = [replace(step, inputs=annotated) if step.name == "features" else step for step in task_plan(settings)]
    for algorithm in dict.fromkeys((*comparison.algorithms, "rules")):
        inputs, parameters, sources = named(*WORLD, "replay"), {"algorithm": algorithm}, (transfer,) if transfer else ()
        tune, trials[algorithm] = f"tune.{algorithm}", f"trial.{algorithm}"
        if algorithm not in UNTRAINED and (shards := len(comparison.rates) * len(comparison.batches)) > 1:
            entry = "dialoop.steps.compare.trial:tune"
            steps.append(Step(tune, entry, _READS, inputs, {"result": tune}, parameters, sources, shards))
            inputs = {**inputs, "tuning": tune}
        entry, outputs = "dialoop.steps.compare.trial:run", {"result": trials[algorithm]}
        steps.append(Step(trials[algorithm], entry, _READS, inputs, outputs, parameters, sources, comparison.seeds))
    reads = ("name", "task", *_READS)
    steps += [
        Step("comparison", "dialoop.steps.compare.summary:run", reads, trials, named("comparison")),
        Step("record", "dialoop.steps.compare.summary:record", inputs=named("comparison"), cached=False),
    ]
    return list(leading_to(steps, "record"))

"""The steps of the logs task."""

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Resources, Step
from dialoop.steps.logs.intake import LABELLED, intake_steps
from dialoop.steps.release import champion_step, release_steps
from dialoop.steps.rounds import round_name, rounds

_LARGE = Resources(cpus=2, memory_gib=8, timeout_minutes=180)
_TRACKED = {**LABELLED, "task": "task", "replay": "replay"}  # the inputs of a step that calls `features.read_tracked`
# The customer model is dear in small batches, and its chance endings make returns noisy, so PPO leans on its critic.
_PPO = {"environments": 256, "turns": 16, "minibatch": 512, "epochs": 2, "carry": 0.3, "entropy": 0.02, "barrier": 0.01}
_Q_SETTINGS = tuple(f"offline.{name}" for name in ("updates", "theta", "shaping", "conservatism"))


def plan(settings: Settings) -> list[Step]:
    """Each learner leaves a policy, `pick` keeps one, and `evaluate` judges it on the test conversations."""
    learners = list(dict.fromkeys(settings.offline.learners))
    last = settings.training.rounds if "customer_model" in learners else 1
    graph, first_skills, *training = rounds(
        settings,
        world="dialoop.steps.logs.customers:world",
        world_inputs={"task": "task", "customers": "customers"},
        ppo=_PPO,
    )
    skills = round_name("skills", last)
    policies: dict[str, str] = {}
    steps = [
        *intake_steps(settings),
        Step(
            "features",
            "dialoop.steps.logs.features:run",
            settings=("seed", "rules", "offline.support"),
            inputs=LABELLED,
            outputs={name: name for name in ("task", "replay", "imitation", "features")},
            resources=_LARGE,
        ),
        graph,
        first_skills,
    ]
    for learner in learners:
        if learner == "customer_model":
            policies[learner] = round_name("policy", last)
            outputs = {"customers": "customers"}
            steps += [
                Step("customers", "dialoop.steps.logs.customers:run", ("seed",), _TRACKED, outputs, resources=_LARGE)
            ]
            steps += training
        else:
            name = policies[learner] = f"learn.{learner.replace('_', '-')}"
            entry, parameters = "dialoop.steps.logs.learn:run", {"learner": learner}
            steps += [
                Step(name, entry, ("seed", *_Q_SETTINGS), _TRACKED, {"policy": name}, parameters, resources=_LARGE)
            ]
    return [
        *steps,
        Step(
            "pick",
            "dialoop.steps.logs.pick:run",
            settings=("seed",),
            inputs={**_TRACKED, **policies},
            outputs={"picked": "picked"},
            parameters={"learners": learners},
            resources=_LARGE,
        ),
        Step(
            "bundle",
            "dialoop.steps.logs.bundle:run",
            settings=("seed", "encoder.model"),
            inputs={"skills": skills, **{name: name for name in ("corpus", "mined", "catalogue", "task", "picked")}},
            outputs={"baseline": "baseline", "candidate": "candidate"},
        ),
        champion_step(),
        Step(
            "evaluate",
            "dialoop.steps.logs.evaluate:run",
            settings=("seed",),
            inputs={**_TRACKED, "candidate": "candidate", "champion": "champion"},
            outputs={"verdict": "verdict"},
            resources=_LARGE,
        ),
        *release_steps(skills, curves=list(policies.values()), findings=("corpus", "catalogue", "picked")),
    ]

"""The steps of the bargain task."""

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Resources, Step
from dialoop.steps.checks import validate_step
from dialoop.steps.release import champion_step, drain_step, release_steps
from dialoop.steps.rounds import rounds
from dialoop.steps.slots.plan import named

_HERE = "dialoop.steps.bargain"
_HEAVY = Resources(cpus=2, memory_gib=8, gpu=True, timeout_minutes=180)


def plan(settings: Settings) -> list[Step]:
    """Each learner leaves a critic for each seed, `bundle` keeps one, and `evaluate` judges all on test listings."""
    learners = list(dict.fromkeys(settings.bargain.critic.learners))
    critics = [f"learn.{learner}" for learner in learners]
    return [
        drain_step(),
        Step(
            "ingest",
            f"{_HERE}.ingest:run",
            settings=("data.paths",),
            inputs=named("served", "erasures"),
            outputs=named("corpus"),
            sources=settings.data.paths,
        ),
        validate_step(),
        Step("features", f"{_HERE}.features:run", inputs=named("corpus", "validation"), outputs=named("replay")),
        *rounds(settings, world="", world_inputs={})[:2],  # `graph` and `skills`
        Step(
            "language",
            f"{_HERE}.language:run",
            settings=("seed", "bargain.language"),
            inputs=named("corpus", "validation"),
            outputs=named("language"),
            sources=(settings.bargain.language.model,),  # if it is a folder
            resources=_HEAVY,
        ),
        Step(
            "candidates",
            f"{_HERE}.candidates:run",
            settings=("seed", "bargain.states"),
            inputs=named("corpus", "language"),
            outputs=named("candidates"),
            resources=_HEAVY,
        ),
        Step(
            "encode",
            f"{_HERE}.encode:run",
            settings=("encoder.model",),
            inputs=named("corpus", "candidates"),
            outputs=named("bank", "transitions"),
            sources=(settings.encoder.model,),
            resources=Resources(gpu=True),
        ),
        *(
            Step(
                name,
                f"{_HERE}.learn:run",
                settings=(
                    "seed",
                    *(f"bargain.critic.{key}" for key in ("updates", "hidden", "discount", "no_deal_penalty")),
                ),
                inputs=named("transitions"),
                outputs={"policy": name},
                parameters={"learner": learner},
                shards=settings.bargain.critic.seeds,
            )
            for learner, name in zip(learners, critics, strict=True)
        ),
        Step(
            "bundle",
            f"{_HERE}.bundle:run",
            settings=("seed", "encoder.model", "bargain"),
            inputs=named("corpus", "language", "bank", "skills", *critics),
            outputs=named("baseline", "candidate", "picked"),
            resources=Resources(memory_gib=4),
        ),
        champion_step(),
        Step(
            "evaluate",
            f"{_HERE}.evaluate:run",
            settings=("seed", "bargain"),
            inputs=named("corpus", "baseline", "champion", "candidate", *critics),
            outputs=named("verdict"),
            resources=_HEAVY,
        ),
        *release_steps("skills", curves=["language", *critics], findings=("corpus", "bank", "picked")),
    ]

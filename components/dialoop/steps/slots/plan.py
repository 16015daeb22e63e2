"""The steps of a slot-filling task."""

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Resources, Step
from dialoop.steps.checks import validate_step
from dialoop.steps.release import champion_step, drain_step, release_steps
from dialoop.steps.rounds import round_name, rounds

_HERE = "dialoop.steps.slots"
WORLD = ("schema", "embeddings", "goals")


def plan(settings: Settings) -> list[Step]:
    data, last = settings.data, settings.training.rounds
    policies = [round_name("policy", number) for number in range(1, last + 1)]
    generated = not data.paths and settings.task != "multiwoz"
    return [
        drain_step(),
        Step(
            "schema",
            f"{_HERE}.schema:run",
            settings=("task", "data.schema_file", "data.database", "data.paths"),
            outputs=named("schema"),
            sources=tuple(filter(None, (data.schema_file, data.database))),
        ),
        Step(
            "ingest",
            f"{_HERE}.ingest:run",
            settings=("task", "data.paths", *(("seed", "data.dialogues", "simulator") if generated else ())),
            inputs=named("served", "erasures", *(("schema",) if generated else ())),
            outputs=named("corpus"),
            sources=data.paths,
        ),
        validate_step(),
        Step(
            "encode",
            f"{_HERE}.encode:run",
            settings=("encoder.model",),
            outputs=named("embeddings"),
            sources=(settings.encoder.model,),  # if it is a folder
            resources=Resources(gpu=True),
        ),
        Step(
            "features",
            f"{_HERE}.features:run",
            inputs=named("corpus", "validation", "schema", "embeddings"),
            outputs=named("replay"),
        ),
        Step(
            "goals",
            f"{_HERE}.world:draw",
            settings=("seed", "simulator.domains", "simulator.domains_per_goal", "evaluation.dialogues"),
            inputs=named("corpus", "validation", "schema"),
            outputs=named("goals"),
        ),
        Step("imitate", f"{_HERE}.imitate:run", ("seed",), named("replay"), named("imitation")),
        *rounds(settings, world=f"{_HERE}.world:open_world", world_inputs=named(*WORLD), world_settings=("simulator",)),
        Step(
            "bundle",
            f"{_HERE}.bundle:run",
            settings=("task", "seed", "simulator", "encoder.model"),
            inputs={**named(*WORLD, "corpus", "imitation", "skills"), "policy": policies[-1]},
            outputs=named("baseline", "candidate"),
        ),
        champion_step(),
        Step(
            "evaluate",
            f"{_HERE}.evaluate:run",
            settings=("seed", "simulator", "evaluation"),
            inputs=named("schema", "goals", "champion", "candidate"),
            outputs=named("verdict"),
        ),
        *release_steps(round_name("skills", last), policies),
    ]


def named(*artifacts: str) -> dict[str, str]:
    return {name: name for name in artifacts}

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
    reading, writing = settings.understanding.enabled, settings.generation.enabled
    language = ("understanding",) * reading + ("generator", "phrasebook") * writing
    return [
        drain_step(),
        Step(
            "schema",
            f"{_HERE}.schema:run",
            outputs=named("schema"),
            cached=False,  # only the schema says which tables it reads; what follows is keyed by their content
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
            "label",
            f"{_HERE}.label:run",
            settings=("seed", "encoder.model"),
            inputs=named("corpus", "validation", "schema"),
            outputs=named("labelled"),
            sources=(settings.encoder.model,),
        ),
        Step(
            "features",
            f"{_HERE}.features:run",
            inputs={"corpus": "labelled", **named("schema", "embeddings")},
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
        *_understanding(settings) * reading,
        *_generation(settings, round_name("skills", last), policies[-1]) * writing,
        Step(
            "bundle",
            f"{_HERE}.bundle:run",
            settings=("task", "seed", "simulator", "encoder.model", "generation.live"),
            inputs={**named(*WORLD, "corpus", "imitation", "skills", *language), "policy": policies[-1]},
            outputs=named("baseline", "candidate"),
        ),
        champion_step(),
        Step(
            "evaluate",
            f"{_HERE}.evaluate:run",
            settings=("seed", "simulator", "evaluation", "understanding.dialogues"),
            inputs=named("schema", "goals", "labelled", "champion", "candidate"),
            outputs=named("verdict"),
        ),
        *[Step("predict", f"{_HERE}.predict:run", ("seed",), named("labelled", "candidate"), named("predictions"))]
        * (reading and settings.task == "multiwoz"),
        *release_steps(round_name("skills", last), policies, ("corpus", "labelled", *language)),
    ]


def _understanding(settings: Settings) -> list[Step]:
    return [
        Step(
            "understand",
            f"{_HERE}.understand:run",
            settings=(
                "seed",
                "encoder.model",
                *(f"understanding.{key}" for key in ("lessons", "epochs", "confidence")),
            ),
            inputs=named("schema", "labelled"),
            outputs=named("understanding"),
            sources=(settings.encoder.model,),
            resources=Resources(memory_gib=4, gpu=True),
        )
    ]


def _generation(settings: Settings, skills: str, policy: str) -> list[Step]:
    generation = settings.generation
    return [
        Step(
            "generate",
            f"{_HERE}.generate:run",
            settings=("seed", *(f"generation.{key}" for key in ("model", "minutes", "epochs", "devices"))),
            inputs={**named("schema", "labelled", "replay"), "skills": skills},
            outputs=named("generator"),
            sources=(generation.model,),
            resources=Resources(2 * generation.devices, 8, gpu=True, timeout_minutes=int(generation.minutes) + 30),
        ),
        Step(
            "phrasebook",
            f"{_HERE}.phrasebook:run",
            settings=("seed", "simulator"),
            inputs={**named(*WORLD, "generator"), "policy": policy},
            outputs=named("phrasebook"),
            resources=Resources(gpu=True),
        ),
    ]


def named(*artifacts: str) -> dict[str, str]:
    return {name: name for name in artifacts}

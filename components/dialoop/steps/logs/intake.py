"""The declarations of the steps that lead from chat exports to a catalogue of actions."""

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Resources, Step
from dialoop.steps.checks import validate_step
from dialoop.steps.release import drain_step

# The inputs of a step that calls `labelled.read_labelled`.
LABELLED = {"corpus": "corpus", "mined": "mined", "menu": "menu"}


def intake_steps(settings: Settings) -> list[Step]:
    """`drain`, `ingest`, `validate`, `encode`, `mine` and `catalogue`."""
    outcomes = settings.mapping.outcome_file
    return [
        drain_step(),
        Step(
            "ingest",
            "dialoop.steps.logs.ingest:run",
            settings=("data.paths", "mapping"),
            inputs={"served": "served", "erasures": "erasures"},
            outputs={"corpus": "corpus"},
            sources=(*settings.data.paths, *([outcomes] if outcomes else [])),
            windowed=True,
            resources=Resources(memory_gib=6),
        ),
        validate_step(),
        Step(
            "encode",
            "dialoop.steps.logs.encode:run",
            settings=("encoder",),
            inputs={"corpus": "corpus", "validation": "validation"},
            outputs={"embeddings": "embeddings"},
            sources=(settings.encoder.model,),  # if it is a folder
            shards=settings.encoder.shards,
            resources=Resources(cpus=2, memory_gib=6, gpu=True, timeout_minutes=360),
        ),
        Step(
            "mine",
            "dialoop.steps.logs.mine:run",
            settings=("seed", "actions"),
            inputs={"corpus": "corpus", "embeddings": "embeddings"},
            outputs={"mined": "mined"},
            resources=Resources(cpus=2, memory_gib=6),
        ),
        Step(
            "catalogue",
            "dialoop.steps.logs.catalogue:run",
            settings=("encoder.model", "actions"),
            inputs={"corpus": "corpus", "mined": "mined"},
            outputs={"menu": "menu", "catalogue": "catalogue"},
            cached=False,  # it reads and extends the user's catalogue.yaml
        ),
    ]

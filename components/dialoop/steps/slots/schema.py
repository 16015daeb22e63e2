"""The `schema` step: the task's schema, with its database taken in."""

from contextlib import ExitStack

from dialoop.core.errors import InputError
from dialoop.ingest.slot_schema import load_schema
from dialoop.pipeline.sources import local_source
from dialoop.pipeline.step import Job
from dialoop.tasks.slots.schema import BUILTIN


def run(job: Job) -> None:
    task, data = job.settings.task, job.settings.data
    if task == "slots" and not data.schema_file:
        raise InputError("data.schema_file is not set. It names the schema of your domain.")
    if task == "multiwoz" and not data.database:
        raise InputError("data.database is not set. It names the folder that holds hotel_db.json and the others.")
    with ExitStack() as stack:
        path, database = (
            stack.enter_context(local_source(job.project, source)) if source else None
            for source in (data.schema_file, data.database)
        )
        schema = load_schema(path or BUILTIN / f"{task}.yaml", database or (None if task == "slots" else BUILTIN))
    schema.write(job.outputs["schema"])

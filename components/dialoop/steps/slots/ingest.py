"""The `ingest` step: the corpus, or generated dialogues where there is none, with served traffic added."""

from contextlib import ExitStack

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.findings import Findings
from dialoop.core.records import Corpus, assign_splits
from dialoop.pipeline.sources import local_source
from dialoop.pipeline.step import Job
from dialoop.stores.erasures import Erasures


def run(job: Job) -> None:
    corpus, findings = _generate(job) if "schema" in job.inputs else _read(job)
    served = Corpus.read(job.input("served"))
    served = served.where(~pl.col("conversation_id").is_in(corpus.conversations["conversation_id"].implode()))
    units = served.conversations.select(pl.coalesce("user_id", "conversation_id")).to_series()
    split = served.conversations.with_columns(split=pl.Series(assign_splits(units), dtype=pl.String))
    corpus = Corpus.of(pl.concat([corpus.conversations, split]), pl.concat([corpus.turns, served.turns]))
    Erasures.read(job.input("erasures")).apply(corpus).write(job.outputs["corpus"])
    findings.write(job.outputs["corpus"])


def _read(job: Job) -> tuple[Corpus, Findings]:
    from dialoop.ingest.multiwoz import read_multiwoz

    if not job.settings.data.paths:
        raise InputError("data.paths is empty. It lists MultiWOZ's folders or files.")
    with ExitStack() as stack:
        return read_multiwoz(stack.enter_context(local_source(job.project, path)) for path in job.settings.data.paths)


def _generate(job: Job) -> tuple[Corpus, Findings]:
    from dialoop.simulators.slots.logs import generate_logs
    from dialoop.tasks.slots.ontology import Ontology
    from dialoop.tasks.slots.schema import Schema

    settings = job.settings
    ontology = Ontology(Schema.read(job.input("schema")))
    corpus = generate_logs(ontology, settings.simulator, settings.data.dialogues, settings.seed)
    rate = corpus.conversations["outcome"].to_numpy().mean()
    note = f"The {settings.data.dialogues:,} logged dialogues are synthetic. Their agent succeeded in {rate:.0%}."
    return corpus, Findings(notes=[note])

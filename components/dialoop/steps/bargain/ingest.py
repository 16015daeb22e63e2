"""The `ingest` step: CraigslistBargain, with served negotiations added."""

from contextlib import ExitStack

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.ingest.craigslist import read_craigslist
from dialoop.pipeline.sources import local_source
from dialoop.pipeline.step import Job
from dialoop.stores.erasures import Erasures

_LISTING = pl.format("{}\n{}", *(pl.col("context").str.json_path_match(f"$.{key}") for key in ("title", "list_price")))


def run(job: Job) -> None:
    if not (paths := job.settings.data.paths):
        raise InputError("data.paths is empty. It lists CraigslistBargain's folders or files.")
    with ExitStack() as stack:
        logs, findings = read_craigslist(stack.enter_context(local_source(job.project, path)) for path in paths)
    # Served traffic only ever trains, so that the held-out listings stay unseen and their dialogues human.
    held_out = logs.conversations.filter(pl.col("split") != "train").select(_LISTING).to_series()
    known = pl.col("conversation_id").is_in(logs.conversations["conversation_id"].implode())
    served = Corpus.read(job.input("served")).where(~known & ~_LISTING.is_in(held_out.implode()))
    conversations = pl.concat([logs.conversations, served.conversations.with_columns(split=pl.lit("train"))])
    corpus = Corpus.of(conversations, pl.concat([logs.turns, served.turns]))
    Erasures.read(job.input("erasures")).apply(corpus).write(job.outputs["corpus"])
    findings.write(job.outputs["corpus"])

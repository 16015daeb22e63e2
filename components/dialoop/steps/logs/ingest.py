"""Read the chat exports and the served traffic into one redacted corpus."""

import polars as pl

from dialoop.core.records import Corpus
from dialoop.ingest.exports.assembly import read_exports
from dialoop.pipeline.step import Job
from dialoop.stores.erasures import CONCEALED, Erasures, fingerprint


def run(job: Job) -> None:
    erasures = Erasures.read(job.input("erasures"))
    served = erasures.apply(Corpus.read(job.input("served")))
    intake = read_exports(job.project, served=served, erased=erasures.covers, window_end=job.run.window_end)
    # Many tools use a phone number, an e-mail address or a name as the customer's id.
    conversations = intake.corpus.conversations
    users = [user and CONCEALED + fingerprint(user) for user in conversations["user_id"]]
    Corpus(conversations.with_columns(user_id=pl.Series(users, dtype=pl.String)), intake.corpus.turns).write(
        job.outputs["corpus"]
    )
    intake.findings.write(job.outputs["corpus"])

"""Bring served traffic into the conversation tables, and hand the run what lies within its window."""

from dataclasses import replace
from datetime import UTC, datetime

from dialoop.evaluation.outcomes import settle_outcomes
from dialoop.pipeline.step import Job
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores.archive import Archive
from dialoop.stores.erasures import Erasures


def run(job: Job) -> None:
    now, folder = datetime.now(UTC), job.outputs["served"]
    traffic = Archive(job.project).drain(until=job.run.window_end)
    settled = settle_outcomes(traffic.conversations, job.settings.experiment, min(job.run.window_end or now, now))
    served = replace(traffic, conversations=settled).corpus()
    # Parquet's bytes depend on how a table is chunked, and equal traffic must have an equal digest.
    replace(served, conversations=served.conversations.rechunk(), turns=served.turns.rechunk()).write(folder)
    traffic.exchanges.select("conversation_id", "skill").rechunk().write_parquet(folder / "skills.parquet")
    Erasures.load(ArtifactStore(job.project)).write(job.outputs["erasures"])

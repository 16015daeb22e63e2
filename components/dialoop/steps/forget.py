"""Erase users, conversations or old data from every store. It can be repeated, and then finishes what was left."""

from dataclasses import dataclass

import polars as pl

from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores import provenance
from dialoop.stores.archive import Archive
from dialoop.stores.erasures import Erasures, fingerprints
from dialoop.stores.journal.traffic import read_traffic, remove_traffic
from dialoop.stores.registry import Registry


@dataclass(frozen=True)
class Model:
    version: str
    aliases: list[str]


@dataclass(frozen=True)
class Erased:
    conversations: int
    undated: int  # conversations that a date cannot reach, because their start is unknown
    models: list[Model]  # made from data that is now forgotten


def forget(project: Project, request: Erasures) -> Erased:
    store, archive = ArtifactStore(project), Archive(project)
    request.save(store)  # first, so that whatever fails below, no run reads this data again
    learned = [Corpus.read(folder) for folder in store.latest("corpus") or ()]
    journal = read_traffic(project, previews=True)
    holders = [*learned, journal.corpus(), *(traffic.corpus() for traffic in archive.find(request))]
    found = [holder.where(pl.lit(request.covers(holder.conversations))) for holder in holders]
    ids = pl.concat(corpus.conversations for corpus in found)
    traces = fingerprints(ids).filter(pl.col("user_id").is_in(request.users))["conversation_id"]
    request = Erasures.merge([request, Erasures(traces=tuple(traces))])
    request.save(store)

    if project.settings.task == "logs":
        from dialoop.tasks.logs.catalogue_file import drop_examples

        drop_examples(project.root, {text for corpus in found for text in corpus.turns["text"].drop_nulls()})
    if listed := journal.conversations.filter(request.covers(journal.conversations))["conversation_id"].to_list():
        remove_traffic(project, listed)
    archive.scrub()
    store.purge()
    undated = sum(corpus.conversations["started_at"].null_count() for corpus in learned) if request.before else 0
    return Erased(ids["conversation_id"].n_unique(), undated, _models(Registry(project), request))


def _models(registry: Registry, request: Erasures) -> list[Model]:
    aliases, models = registry.standing().aliases, []
    for version in registry.versions():
        with registry.files(version, provenance.FILE_NAME) as path:
            if provenance.was_trained_on(path, request):
                models.append(
                    Model(version.number, sorted(alias for alias, to in aliases.items() if to == version.number))
                )
    return models

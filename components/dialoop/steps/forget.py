"""Erase users, conversations or old data from every store. It can be repeated, and then finishes what was left."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project
from dialoop.ingest.exports.assembly import read_exports
from dialoop.pipeline.store import ArtifactStore
from dialoop.stores import provenance
from dialoop.stores.archive import Archive
from dialoop.stores.erasures import Erasures, fingerprints
from dialoop.stores.journal.traffic import read_traffic, remove_traffic
from dialoop.stores.registry import Registry
from dialoop.tasks.logs.catalogue_file import drop_examples


@dataclass(frozen=True)
class Model:
    version: str
    aliases: list[str]


@dataclass(frozen=True)
class Erased:
    conversations: int
    models: list[Model]  # made from data that is now forgotten
    notes: list[str]  # on what could not be reached


def forget(project: Project, request: Erasures) -> Erased:
    store, archive, notes = ArtifactStore(project), Archive(project), list[str]()
    request.save(store)  # first, so that whatever fails below, no run reads this data again
    imported, journal = _imported(project, store, notes), read_traffic(project, previews=True)
    holders = [*imported, journal.corpus(), *(traffic.corpus() for traffic in archive.find(request))]
    found = [holder.where(pl.lit(request.covers(holder.conversations))) for holder in holders]
    ids = pl.concat(corpus.conversations for corpus in found)
    traces = fingerprints(ids).filter(pl.col("user_id").is_in(request.users))["conversation_id"]
    request = Erasures.merge([request, Erasures(traces=tuple(traces))])
    request.save(store)

    if project.settings.task == "logs":
        kept = list(map(Erasures.load(store).apply, imported))
        drop_examples(project.root, _texts(found) - _texts(kept))  # what others were also told is nobody's
    listed = journal.conversations.filter(request.covers(journal.conversations))
    remove_traffic(project, listed["conversation_id"].to_list())
    archive.scrub()
    store.purge()
    if request.before and (undated := sum(corpus.conversations["started_at"].null_count() for corpus in imported)):
        notes.append(f"{undated:,} conversations have no time, so --before cannot reach them.")
    return Erased(ids["conversation_id"].n_unique(), _models(Registry(project), request), notes)


def _imported(project: Project, store: ArtifactStore, notes: list[str]) -> list[Corpus]:
    """The last run's corpus. An earlier erasure may have purged it, and then the exports are read again."""
    if folders := store.latest("corpus"):
        return list(map(Corpus.read, folders))
    if project.settings.task != "logs":
        return []
    try:
        return [read_exports(project).corpus]
    except InputError as error:
        notes.append(f"The examples in catalogue.yaml were not checked, because the exports cannot be read: {error}")
        return []


def _texts(corpora: Sequence[Corpus]) -> set[str]:
    return {text for corpus in corpora for text in corpus.turns["text"].drop_nulls().unique()}


def _models(registry: Registry, request: Erasures) -> list[Model]:
    aliases, models = sorted(registry.standing().aliases.items()), []
    for version in registry.versions():
        with registry.files(version, provenance.FILE_NAME) as path:
            if provenance.was_trained_on(path, request):
                models.append(Model(version.number, [alias for alias, to in aliases if to == version.number]))
    return models

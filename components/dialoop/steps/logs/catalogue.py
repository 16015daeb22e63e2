"""Match the mined clusters to catalogue.yaml, add those that are new, and apply the user's edits."""

import errno
import json

import numpy as np
import polars as pl

from dialoop.core.findings import Findings, Table
from dialoop.core.protocols import Ints
from dialoop.core.records import Corpus
from dialoop.discovery import drafting
from dialoop.discovery.anchoring import UNCLAIMED, claim_prototypes
from dialoop.discovery.naming import name_clusters
from dialoop.pipeline.step import Job
from dialoop.steps.logs.encode import open_encoder
from dialoop.steps.logs.labelled import read_prototypes
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.tasks.logs.catalogue_file import CatalogueFile, Entries, Entry
from dialoop.tasks.logs.catalogue_flags import flags
from dialoop.tasks.logs.codebook import Codebook, Side, encoder_input

_MOST_TURNS = 200_000  # to draft from


def run(job: Job) -> None:
    side, file = Codebook.read(job.input("mined")).agent, CatalogueFile(job.project.root)
    turns = _training_turns(job)
    owners = claim_prototypes(side, _anchors(job, side, turns, file.entries))
    unclaimed = owners == UNCLAIMED
    new, numbers = np.unique(side.groups[unclaimed], return_inverse=True)
    owners[unclaimed] = len(file.entries.actions) + numbers
    turns = turns.with_columns(cluster=owners[turns["prototype"].to_numpy()])
    _draft(file, turns, len(new), job.settings.actions.recurrence)
    notes = []
    try:
        file.save()
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise
        notes.append("catalogue.yaml is read-only here. To get the new actions, run: dialoop catalogue pull DIR")
    catalogue = file.entries.catalogue(owners.tolist(), json.loads((job.input("mined") / "intents.json").read_bytes()))
    catalogue.menu.write(job.outputs["menu"])
    catalogue.write(job.outputs["catalogue"])
    (job.outputs["catalogue"] / "entries.json").write_text(file.entries.model_dump_json(), encoding="utf-8")
    _findings(catalogue, file.entries, owners, side, notes, job.settings.actions.count).write(job.outputs["catalogue"])


def _training_turns(job: Job) -> pl.DataFrame:
    corpus = Corpus.read(job.input("corpus"))
    turns = drafting.agent_turns(corpus.turns.with_columns(prototype=read_prototypes(job.input("mined"))))
    train = corpus.conversations.filter(pl.col("split") == "train")
    customers = train.select("conversation_id", customer=pl.coalesce("user_id", "conversation_id"))
    turns = turns.join(customers, on="conversation_id", maintain_order="left")
    return turns.sample(_MOST_TURNS, seed=0) if len(turns) > _MOST_TURNS else turns


def _anchors(job: Job, side: Side, turns: pl.DataFrame, entries: Entries) -> list[list[int]]:
    """The encoder is loaded only for examples that the logs no longer hold."""
    examples = {example for entry in entries.actions for example in entry.examples}
    known = dict(turns.filter(pl.col("text").is_in(list(examples))).select("text", "prototype").iter_rows())
    if absent := sorted(examples - known.keys()):
        vectors = open_encoder(job.project).encode([encoder_input(text) for text in absent])
        reading = side.read(absent, vectors)
        known |= {
            text: int(at) for text, at, novel in zip(absent, reading.label, reading.novel, strict=True) if not novel
        }
    return [[known[example] for example in entry.examples if example in known] for entry in entries.actions]


def _draft(file: CatalogueFile, turns: pl.DataFrame, new: int, recurrence: int) -> None:
    """Add the new clusters, and propose wordings for older actions that have none yet."""
    entries = file.entries.actions
    silent = [at for at, entry in enumerate(entries) if not (entry.wordings or entry.banned or entry.merge_into)]
    if not (new or silent):
        return
    listed = {text for entry in entries for text in entry.wordings}
    proposals = {
        cluster: [text for text in texts if text not in listed]
        for cluster, texts in drafting.propose_wordings(turns, recurrence).items()
    }
    for number in silent:
        if proposals.get(number):
            file.fill(number, "proposed", proposals[number])
    clusters = range(len(entries), len(entries) + new)
    taken = {"handoff", *(entry.name or entry.id for entry in entries)}
    names = name_clusters(turns, clusters, "action", recurrence, taken) if new else []
    for cluster, name in zip(clusters, names, strict=True):
        own, wordings = turns.filter(pl.col("cluster") == cluster), proposals.get(cluster, [])
        entry = Entry(
            id=file.unused_id(name),
            name=name,
            contact_request=drafting.is_contact_request(own, wordings),
            closing=drafting.is_closing(own, wordings),
            examples=tuple(drafting.pick_examples(own)),
            proposed=tuple(wordings),
        )
        file.add(entry)


def _findings(
    catalogue: Catalogue, entries: Entries, owners: Ints, side: Side, notes: list[str], count: int | None
) -> Findings:
    actions = catalogue.menu.actions
    shares = np.bincount(catalogue.menu.prototypes, side.sizes, len(actions)) / side.sizes.sum()
    by_id, rows = {entry.id: entry for entry in entries.actions}, []
    for action, wordings, share in zip(actions, catalogue.wordings, shares, strict=True):
        entry, texts = by_id[action.id], [wording.text for wording in wordings]
        approved = sum(wording.approved for wording in wordings)
        status = "banned" if entry.banned else f"{approved} of {len(texts)} approved" if texts else "no wording"
        marks = ["contact request"] * action.contact_request + sorted({flag for text in texts for flag in flags(text)})
        rows.append([action.name, f"{share:.1%}", status, ", ".join(marks), next(iter((*texts, *entry.examples)), "")])
    if silent := sum(not action.usable and not by_id[action.id].banned for action in actions):
        lack = "approved wording" if catalogue.approved else "wording that recurs across customers"
        notes.append(f"{silent} actions have no {lack}, so the bot cannot use them. See catalogue.yaml.")
    if count and len(set(owners.tolist())) > count:
        notes.append("catalogue.yaml keeps more actions than actions.count. Merge some, or delete it to mine afresh.")
    columns = ["Action", "Share of turns", "Wordings", "Flags", "Example"]
    return Findings(notes=notes, tables=[Table(title="Actions", columns=columns, rows=rows)])

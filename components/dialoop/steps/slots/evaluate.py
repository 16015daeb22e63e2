"""The `evaluate` step: champion and candidate, loaded as a server loads them, on the same unseen goals.

A candidate that reads text is judged on text. Its success on acts is shown beside that.
"""

import random
from typing import cast

import numpy as np
import polars as pl

from dialoop.agent.bundle import Bundle, load_bundle
from dialoop.agent.slots import SlotAgent
from dialoop.core.findings import Findings, Line, Transcript
from dialoop.core.records import Corpus
from dialoop.core.verdict import Measure
from dialoop.evaluation.paired import judge
from dialoop.pipeline.step import Job
from dialoop.simulators.slots.environment import VERSION
from dialoop.simulators.slots.episodes import Exchange, play
from dialoop.simulators.slots.spoken.dialogues import converse
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.simulators.slots.spoken.quoting import Quoting
from dialoop.steps.slots.world import open_world
from dialoop.tasks.slots.batch import Records
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.menu import ACTIONS
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.understanding.lessons import HUMAN, corpus_lessons
from dialoop.tasks.slots.wording import word
from dialoop.text.hardware import reproducible

_WATCHED = 200  # dialogues from which the report's samples are taken
_METHOD = "Simulated A/B {}on {:,} paired, unseen goals, with a bootstrap; simulator version {}."


def run(job: Job) -> None:
    settings, count = job.settings, job.settings.evaluation.dialogues
    ontology, notes = Ontology(Schema.read(job.input("schema"))), Findings.read(job.input("goals")).notes
    bundles = [load_bundle(job.input(arm)) for arm in ("champion", "candidate")]
    worlds = [open_world(job, "test", bundle.folder / "assets") for bundle in bundles]
    (before, _), (after, exchanges) = (
        play(world(count, settings.seed), bundle.policy, keep=_WATCHED)
        for world, bundle in zip(worlds, bundles, strict=True)
    )
    verdict = judge(before, after, settings.evaluation, _METHOD.format("", count, VERSION), settings.seed)
    if cast(SlotAgent, bundles[1].agent).ears is None:
        lengths = enumerate(after["turns"][:_WATCHED].astype(int))
        transcripts = [_lines(exchanges[:length], row, ontology, bundles[1]) for row, length in lengths]
    else:
        on_acts = Measure(name="success when users send acts", baseline=verdict.baseline, candidate=verdict.candidate)
        count, listening = min(count, settings.understanding.dialogues), Listening(ontology)
        held_out = Corpus.read(job.input("labelled")).where(HUMAN & (pl.col("split") == "test"))
        speaker = Quoting(ontology, corpus_lessons(held_out.turns, "user"))
        with reproducible(settings.seed):
            (before, _), (after, transcripts) = (
                converse(world(count, settings.seed), bundle.agent, speaker, listening, settings.seed)
                for world, bundle in zip(worlds, bundles, strict=True)
            )
        method = f"{_METHOD.format('in text, ', count, VERSION)} {speaker.describe()}"
        verdict = judge(before, after, settings.evaluation, method, settings.seed)
        verdict = verdict.model_copy(update={"measures": (on_acts, *verdict.measures)})
    verdict.write(job.outputs["verdict"])
    Findings(notes=notes, dialogues=_samples(before, after, transcripts)).write(job.outputs["verdict"])


def _samples(before: Records, after: Records, transcripts: list[list[Line]]) -> list[Transcript]:
    won, had = after["success"] > 0, before["success"] > 0
    kinds = {
        "Only the candidate succeeds": (won & ~had, 3),
        "Both succeed": (won & had, 2),
        "The candidate fails": (~won, 1),
    }
    return [
        Transcript(title=title, turns=transcripts[row])
        for title, (rows, most) in kinds.items()
        for row in np.flatnonzero(rows[:_WATCHED])[:most].tolist()
    ]


def _lines(exchanges: list[Exchange], row: int, ontology: Ontology, bundle: Bundle) -> list[Line]:
    """A dialogue in acts, put into words for the report."""
    lines, domain, phrasing = [], "", Phrasing(ontology, random.Random(row))
    for exchange in exchanges:
        heard, said = ontology.decode(exchange.user[row]), ontology.decode(exchange.agent[row])
        skill, action = bundle.skills.name(exchange.features[row : row + 1])[0], ACTIONS[exchange.action[row]]
        lines.append(Line(speaker="user", text=phrasing.say(heard, domain)))
        lines.append(Line(speaker="agent", text=word(said, ontology), skill=skill, action=action))
        domain = heard[-1][1]
    return lines

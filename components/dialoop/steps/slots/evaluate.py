"""The `evaluate` step: champion and candidate, loaded as a server loads them, on the same unseen goals."""

import random

import numpy as np

from dialoop.agent.bundle import Bundle, load_bundle
from dialoop.core.findings import Findings, Line, Transcript
from dialoop.evaluation.paired import judge
from dialoop.pipeline.step import Job
from dialoop.simulators.slots.environment import VERSION
from dialoop.simulators.slots.episodes import Exchange, play
from dialoop.simulators.slots.phrasing import speak_aloud
from dialoop.steps.slots.world import open_world
from dialoop.tasks.slots.menu import ACTIONS
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.wording import word

_WATCHED = 200  # dialogues from which the report's samples are taken


def run(job: Job) -> None:
    settings, count = job.settings, job.settings.evaluation.dialogues
    bundles, played = [load_bundle(job.input(arm)) for arm in ("champion", "candidate")], []
    for bundle in bundles:
        world = open_world(job, "test", bundle.folder / "assets")
        played.append(play(world(count, settings.seed), bundle.policy, keep=_WATCHED))
    (before, _), (after, exchanges) = played
    method = f"Simulated A/B on {count:,} paired, unseen goals, with a bootstrap; simulator version {VERSION}."
    judge(before, after, settings.evaluation, method, settings.seed).write(job.outputs["verdict"])

    ontology, won, had = Ontology(Schema.read(job.input("schema"))), after["success"] > 0, before["success"] > 0
    kinds = {
        "Only the candidate succeeds": (won & ~had, 3),
        "Both succeed": (won & had, 2),
        "The candidate fails": (~won, 1),
    }
    samples = [
        Transcript(title=title, turns=_lines(exchanges[: int(after["turns"][row])], row, ontology, bundles[1]))
        for title, (rows, most) in kinds.items()
        for row in np.flatnonzero(rows[:_WATCHED])[:most].tolist()
    ]
    Findings(notes=Findings.read(job.input("goals")).notes, dialogues=samples).write(job.outputs["verdict"])


def _lines(exchanges: list[Exchange], row: int, ontology: Ontology, bundle: Bundle) -> list[Line]:
    lines, opened, rng = [], set[str](), random.Random(row)
    for exchange in exchanges:
        heard, said = ontology.decode(exchange.user[row]), ontology.decode(exchange.agent[row])
        skill, action = bundle.skills.name(exchange.features[row : row + 1])[0], ACTIONS[exchange.action[row]]
        lines.append(Line(speaker="user", text=speak_aloud(heard, ontology.schema, opened, rng)))
        lines.append(Line(speaker="agent", text=word(said, ontology.schema), skill=skill, action=action))
    return lines

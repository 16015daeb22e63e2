"""The `phrasebook` step: a checked wording for each skill and pattern of acts that the trained policy uses."""

import json
from collections import defaultdict

import torch

from dialoop.core.dialogue import Act
from dialoop.core.findings import Findings
from dialoop.pipeline.step import Job
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import load_network
from dialoop.simulators.slots.episodes import play
from dialoop.steps.slots.world import open_world
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.generation.patterns import Pattern, prompt
from dialoop.tasks.slots.generation.voice import PHRASEBOOK, faithful
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.text.writer import Writer

_DIALOGUES, _MOST_ENTRIES, _CHECKS = 2000, 500, 5
_TEMPERATURES = (0, 0.7, 0.7, 0.9)  # of the tries at one entry
Use = tuple[list[Act], list[Act]]  # said, and heard before


def run(job: Job) -> None:
    ontology = Ontology(Schema.read(job.input("schema")))
    listening, writer, uses = Listening(ontology), Writer.load(job.input("generator") / "model"), _uses(job, ontology)
    wanted = sorted(uses, key=lambda entry: -len(uses[entry]))[:_MOST_ENTRIES]
    book: dict[str, dict[str, str]] = defaultdict(dict)
    torch.manual_seed(job.settings.seed)
    for done, temperature in enumerate(_TEMPERATURES, 1):
        wanted = [(key, skill) for key, skill in wanted if skill not in book.get(key, ())]
        asked = [prompt(Pattern(key, ()), skill, uses[key, skill][0][1]) for key, skill in wanted]
        for (key, skill), wording in zip(wanted, writer.write(asked, temperature) if asked else (), strict=True):
            if all(faithful(wording, said, listening) for said, _ in uses[key, skill][:_CHECKS]):
                book[key][skill] = wording
        job.progress(done, len(_TEMPERATURES))
    (job.outputs["phrasebook"] / PHRASEBOOK).write_text(json.dumps(book, indent=1), encoding="utf-8")
    covered = sum(len(each) for (key, _), each in uses.items() if key in book) / sum(map(len, uses.values()))
    note = f"{sum(map(len, book.values())):,} generated wordings passed the check. They cover {covered:.0%} of replies."
    Findings(notes=[note]).write(job.outputs["phrasebook"])


def _uses(job: Job, ontology: Ontology) -> dict[tuple[str, str], list[Use]]:
    policy, uses = load_network(job.inputs["policy"][0], HierarchicalPolicy), defaultdict(list)
    outcomes, exchanges = play(open_world(job)(_DIALOGUES, job.settings.seed), policy, keep=_DIALOGUES)
    for turn, exchange in enumerate(exchanges):
        for row, skill in enumerate(policy.skills.name(exchange.features)):
            if turn < outcomes["turns"][row]:
                said = ontology.decode(exchange.agent[row])
                uses[Pattern.of(said, ontology).key, skill].append((said, ontology.decode(exchange.user[row])))
    return uses

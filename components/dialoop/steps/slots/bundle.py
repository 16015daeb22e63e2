"""The `bundle` step: the imitation as `baseline`, and the best seed on validation goals as `candidate`."""

import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dialoop.agent.bundle import Role, write_bundle
from dialoop.agent.slots_text import FOLDER
from dialoop.core.dialogue import Act, Message
from dialoop.pipeline.step import Job
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import load_network
from dialoop.policies.skills import SkillModel
from dialoop.simulators.slots.environment import VERSION
from dialoop.simulators.slots.episodes import play
from dialoop.simulators.slots.spoken.phrasing import Phrasing
from dialoop.steps.slots.world import VALIDATION_GOALS, open_world
from dialoop.tasks.slots.generation.voice import GENERATOR
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema


def run(job: Job) -> None:
    settings, world = job.settings, open_world(job, "validation")
    policies = [load_network(folder, HierarchicalPolicy) for folder in job.inputs["policy"]]

    def merit(policy: FlatPolicy) -> tuple[float, float]:
        outcomes = play(world(VALIDATION_GOALS, settings.seed), policy)[0]
        return outcomes["success"].mean(), -outcomes["turns"].mean()

    lineage = {"task": settings.task, "seed": settings.seed, "encoder": settings.encoder.model}
    lineage |= {name: job.digests[name] for name in ("corpus", "schema")}
    imitation, best = load_network(job.input("imitation"), FlatPolicy), max(policies, key=merit)
    models: dict[Role, tuple[FlatPolicy, SkillModel, dict[str, object]]] = {
        "baseline": (imitation, load_network(job.input("skills"), SkillModel), {"method": "imitation"}),
        "candidate": (best, best.skills, {"method": "hierarchical PPO", "simulator": VERSION}),
    }
    job.published["skills"] = job.outputs["candidate"]
    with TemporaryDirectory() as assets:
        for name in ("schema", "embeddings"):
            _copy(job.input(name), Path(assets))
        if "understanding" in job.inputs:
            _copy(job.input("understanding"), Path(assets, FOLDER))
        for role, (policy, skills, own) in models.items():
            if role == "candidate" and "generator" in job.inputs:  # the baseline keeps to the templates
                _copy(job.input("phrasebook"), Path(assets))
                if settings.generation.live:
                    _copy(job.input("generator") / "model", Path(assets, GENERATOR))
            write_bundle(
                job.outputs[role],
                family="slots",
                role=role,
                assets=Path(assets),
                policy=policy,
                skills=skills,
                lineage=lineage | own,
                probe=_probe(Ontology(Schema.read(job.input("schema"))), "understanding" in job.inputs),
            )


def _copy(source: Path, target: Path) -> None:
    """Not `copytree`, which would carry over the store's read-only modes."""
    for file in (file for file in source.rglob("*") if file.is_file() and file.name != "findings.json"):
        (copy := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _probe(ontology: Ontology, worded: bool) -> list[Message]:
    """A user who describes the first row of the first two domains, asks about it, and leaves.

    The words are only for showing, as examples: a message's acts come before its text.
    """
    turns: list[list[Act]] = []
    for name, domain in list(ontology.schema.domains.items())[:2]:
        row, slots = domain.rows[0], domain.slots.items()
        turns.append([("inform", name, slot, row[slot]) for slot, kind in slots if kind.searchable and slot in row][:2])
        facts = [slot for slot, kind in slots if "attribute" in kind.roles and slot not in {a[2] for a in turns[-1]}]
        turns.append([("request", name, slot, "") for slot in facts[:2]])
    turns, phrasing = [*filter(None, turns), [("bye", "general", "", "")]], Phrasing(ontology, _Plain())
    domains = ["", *(acts[0][1] for acts in turns)]
    return [Message(phrasing.say(acts, at) if worded else "", acts) for acts, at in zip(turns, domains, strict=False)]


class _Plain(random.Random):
    """Takes the first wording of each list, and no unusual spelling."""

    def random(self) -> float:
        return 0.5

    def choice(self, seq: Any) -> Any:
        return seq[0]

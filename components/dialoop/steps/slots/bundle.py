"""The `bundle` step: the imitation as `baseline`, and the best seed on validation goals as `candidate`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from dialoop.agent.bundle import Role, write_bundle
from dialoop.core.dialogue import Act, Message
from dialoop.pipeline.step import Job
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import load_network
from dialoop.policies.skills import SkillModel
from dialoop.simulators.slots.environment import VERSION
from dialoop.simulators.slots.episodes import play
from dialoop.steps.slots.world import VALIDATION_GOALS, open_world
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
            for file in job.input(name).iterdir():
                shutil.copyfile(file, Path(assets, file.name))
        for role, (policy, skills, own) in models.items():
            write_bundle(
                job.outputs[role],
                family="slots",
                role=role,
                assets=Path(assets),
                policy=policy,
                skills=skills,
                lineage=lineage | own,
                probe=_probe(Schema.read(job.input("schema"))),
            )


def _probe(schema: Schema) -> list[Message]:
    """A user who describes the first row of the first two domains, asks about it, and leaves."""
    turns: list[list[Act]] = []
    for name, domain in list(schema.domains.items())[:2]:
        row, slots = domain.rows[0], domain.slots.items()
        turns.append([("inform", name, slot, row[slot]) for slot, kind in slots if kind.searchable and slot in row])
        turns.append([("request", name, slot, "") for slot, kind in slots if "attribute" in kind.roles][:2])
    return [Message(acts=acts) for acts in (*turns, [("bye", "general", "", "")])]

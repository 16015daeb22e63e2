"""The `bundle` step: the imitation of the logs and the picked policy, each with all that a server needs."""

import tempfile
from pathlib import Path

import numpy as np

from dialoop.agent.bundle import Role, write_bundle
from dialoop.core.dialogue import Message
from dialoop.pipeline.step import Job
from dialoop.policies.network import Network, load_network
from dialoop.policies.skills import SkillModel
from dialoop.steps.logs.encode import open_encoder
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.tasks.logs.codebook import Codebook, encoder_input
from dialoop.tasks.logs.task import LogTask
from dialoop.text.encoder import Encoder

_PROBES = ("Hello, I need some help.", "How much does it cost?", "When can you do it?", "Okay.", "No, thank you.")
_ROUNDING = 0.05  # well above the distance between one text's embeddings on two processors


def run(job: Job) -> None:
    codebook, encoder = Codebook.read(job.input("mined")), open_encoder(job.project)
    skills, imitated = load_network(job.input("skills"), SkillModel), LogTask.read(job.input("task"))
    picked = job.input("picked")
    arms: dict[Role, tuple[LogTask, Network]] = {
        "baseline": (imitated, imitated.imitation),
        "candidate": (LogTask.read(picked / "task"), load_network(picked / "policy", Network)),
    }
    lineage = {"task": "logs", "seed": job.settings.seed, "encoder": job.settings.encoder.model}
    lineage["corpus"] = job.digests["corpus"]
    probe = [Message(), *(Message(text) for text in _PROBES if _is_clear(text, encoder, codebook))]
    with tempfile.TemporaryDirectory() as scratch:
        assets = Path(scratch)
        encoder.save(assets / "encoder")
        codebook.write(assets)
        Catalogue.read(job.input("catalogue")).write(assets)
        for role, (task, policy) in arms.items():
            task.write(assets)
            write_bundle(
                job.outputs[role],
                family="logs",
                role=role,
                assets=assets,
                policy=policy,
                skills=skills,
                lineage=lineage,
                probe=probe,
            )


def _is_clear(text: str, encoder: Encoder, codebook: Codebook) -> bool:
    """A text on the border between two intents would get a sound bundle refused on another machine."""
    noise = np.random.default_rng(0).normal(0, _ROUNDING / np.sqrt(encoder.size), (32, encoder.size))
    reading = codebook.users([text] * len(noise), (encoder.encode([encoder_input(text)]) + noise).astype(np.float32))
    return len(set(zip(reading.label, reading.novel, strict=True))) == 1

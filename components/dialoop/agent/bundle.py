"""The model bundle: all that is needed to reproduce a decision, checked before it is trusted.

manifest.json   format, lineage, every file's digest, and reference decisions
policy/         the network
skills/         the skill model
assets/         the task's own files
"""

import hashlib
import pkgutil
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from pydantic import BaseModel, ValidationError

from dialoop.core.dialogue import Agent, Deliberation, Message
from dialoop.core.errors import InputError
from dialoop.core.protocols import Policy

if TYPE_CHECKING:  # the registry reads manifests, and should not wait for torch
    from dialoop.policies.network import Network
    from dialoop.policies.skills import SkillModel

FORMAT = 1
Family = Literal["slots", "logs", "bargain"]
Role = Literal["baseline", "candidate"]
# Each is called as (assets: Path, policy: Policy, skills: SkillModel, preview: bool) and gives an Agent.
_AGENTS = {
    "slots": "dialoop.agent.slots:SlotAgent",
    "logs": "dialoop.agent.logs:LogAgent",
    "bargain": "dialoop.agent.bargain:open_agent",
}
_TOLERANCE = 0.05  # on a preference; wide enough for an encoder that runs in bf16 on one machine only


class Reference(BaseModel, frozen=True):
    """One turn of a synthetic conversation, and what the bot made of it."""

    message: Message
    action: int
    preferences: list[float]


class Manifest(BaseModel, frozen=True):
    format: int
    family: Family
    role: Role
    lineage: dict[str, Any]  # holds no time or run id, so that equal models have equal digests
    files: dict[str, str]
    references: list[Reference]


class _Header(BaseModel):
    format: int


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    digest: str
    policy: Policy
    skills: "SkillModel"
    agent: Agent


def write_bundle(
    folder: Path,
    *,
    family: Family,
    role: Role,
    assets: Path,
    policy: "Network",
    skills: "SkillModel",
    lineage: Mapping[str, Any],
    probe: Sequence[Message],
) -> None:
    """`probe` is one made-up conversation, whose decisions are recorded and checked at every load."""
    shutil.copytree(assets, folder / "assets", copy_function=shutil.copyfile)
    policy.save(folder / "policy")
    skills.save(folder / "skills")
    agent, memory, references = _assemble(folder, family, preview=True)[2], None, []
    for message in probe:
        deliberation = agent.consider([memory], [message])[0]
        preferences = [round(share, 4) for share in deliberation.preferences.tolist()]
        references.append(Reference(message=message, action=deliberation.action, preferences=preferences))
        memory = agent.say(deliberation, deliberation.action).memory
    manifest = Manifest(
        format=FORMAT, family=family, role=role, lineage=dict(lineage), files=_digests(folder), references=references
    )
    (folder / "manifest.json").write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def load_bundle(folder: Path, *, preview: bool = False) -> Bundle:
    """Check the files and the reference decisions. A preview may use wordings that nobody has approved."""
    manifest = check_files(folder)
    policy, skills, agent = _assemble(folder, manifest.family, preview=True)
    memory = None
    for turn, reference in enumerate(manifest.references):
        deliberation = agent.consider([memory], [reference.message])[0]
        if not _agrees(deliberation, reference):
            raise InputError(f"The bundle in {folder} is refused: it does not reproduce reference decision {turn}.")
        memory = agent.say(deliberation, reference.action).memory
    if not preview:
        agent = pkgutil.resolve_name(_AGENTS[manifest.family])(folder / "assets", policy, skills, False)
    return Bundle(folder, manifest, bundle_digest(folder), policy, skills, agent)


def check_files(folder: Path) -> Manifest:
    """Refuse a bundle whose files are not exactly those that its manifest lists."""
    manifest, found = read_manifest(folder), _digests(folder)
    for name in sorted(manifest.files.keys() | found.keys()):
        if manifest.files.get(name) != found.get(name):
            fault = "missing" if name not in found else "altered" if name in manifest.files else "not part of it"
            raise InputError(f"The bundle in {folder} is refused: {name} is {fault}.")
    return manifest


def read_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    try:
        content = path.read_bytes()
        if (stored := _Header.model_validate_json(content).format) > FORMAT:
            raise InputError(f"{path} has bundle format {stored}, and this dialoop reads up to {FORMAT}. Upgrade it.")
        return Manifest.model_validate_json(content)
    except (OSError, ValidationError) as error:
        raise InputError(f"The bundle in {folder} is refused: manifest.json is missing or damaged.") from error


def bundle_digest(folder: Path) -> str:
    """Identifies the whole bundle, because the manifest holds the digest of every other file."""
    return _digest(folder / "manifest.json")


def _assemble(folder: Path, family: Family, preview: bool) -> tuple[Policy, "SkillModel", Agent]:
    from dialoop.policies.network import Network, load_network
    from dialoop.policies.skills import SkillModel

    try:
        policy = cast(Policy, load_network(folder / "policy", Network))
        skills = load_network(folder / "skills", SkillModel)
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"The bundle in {folder} is refused: this dialoop cannot build its networks.") from error
    return policy, skills, pkgutil.resolve_name(_AGENTS[family])(folder / "assets", policy, skills, preview)


def _agrees(deliberation: Deliberation, reference: Reference) -> bool:
    expected = np.array(reference.preferences)
    found = deliberation.preferences
    return expected.shape == found.shape and bool(np.abs(found - expected).max() <= _TOLERANCE)


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / "manifest.json")
    return {path.relative_to(folder).as_posix(): _digest(path) for path in files}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

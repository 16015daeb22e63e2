"""A model's version, as the registry takes it in and lists it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

BUNDLE = "model/bundle"  # among a version's files


@dataclass(frozen=True)
class Version:
    number: str
    role: str
    digest: str
    created_at: datetime
    run_id: str  # MLflow's


@dataclass(frozen=True)
class Record:
    """What is kept beside a bundle."""

    parameters: Mapping[str, Any] = field(default_factory=dict)
    curves: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # series -> [[x, y], ...]
    tags: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()


def embedded_files(folder: Path, run_id: str) -> Path:
    """Found from the registry's folder, not from the absolute path that MLflow keeps, so that a project can move."""
    return folder / "runs" / run_id / "artifacts"

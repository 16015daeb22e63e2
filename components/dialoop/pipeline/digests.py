"""The digests that cache keys are made of."""

import functools
import hashlib
import json
import os
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_NEVER_RUN_BY_STEPS = {"cli", "orchestration", "serving"}


def digest_value(value: object) -> str:
    """Of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def code_version() -> str:
    """Of the package's files. DIALOOP_CODE_VERSION pins it, to keep finished steps while working on later ones."""
    if pinned := os.environ.get("DIALOOP_CODE_VERSION"):
        return pinned
    files = (path.relative_to(_PACKAGE) for path in _PACKAGE.rglob("*") if path.is_file())
    kept = (file for file in files if file.parts[0] not in _NEVER_RUN_BY_STEPS and "__pycache__" not in file.parts)
    return digest_value({file.as_posix(): digest_file(_PACKAGE / file) for file in kept})

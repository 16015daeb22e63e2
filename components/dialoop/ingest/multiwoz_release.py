"""Downloads the official MultiWOZ release: 2.2, 2.1 for its goals, and the databases."""

import os
from pathlib import Path

from dialoop.ingest.downloads import download_files

ADDRESS = "https://raw.githubusercontent.com/budzianowski/multiwoz/master"
_SHARDS = {"train": 17, "dev": 2, "test": 2}
_NEWER, _OLDER = "data/MultiWOZ_2.2", "data/MultiWOZ_2.1.zip"
FILES = (
    *(f"{_NEWER}/{split}/dialogues_{n:03}.json" for split, count in _SHARDS.items() for n in range(1, count + 1)),
    f"{_NEWER}/dialog_acts.json",
    _OLDER,
    *(f"db/{name}_db.json" for name in ("attraction", "hospital", "hotel", "police", "restaurant", "train")),
)


def download(folder: Path) -> tuple[list[Path], Path]:
    """Returns the data paths and the database folder. DIALOOP_MULTIWOZ_URL names a mirror; whole files are kept."""
    address = os.environ.get("DIALOOP_MULTIWOZ_URL", ADDRESS).rstrip("/")
    download_files({_local(folder, name): f"{address}/{name}" for name in FILES}, "MultiWOZ")
    return [_local(folder, _NEWER), _local(folder, _OLDER)], folder / "db"


def _local(folder: Path, name: str) -> Path:
    return folder / name.removeprefix("data/")

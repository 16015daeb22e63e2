"""Downloads the official MultiWOZ release: 2.2, 2.1 for its goals, and the databases."""

import os
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import track

from dialoop.core.errors import InputError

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
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        for name in track(FILES, "Downloading MultiWOZ", console=Console(stderr=True), transient=True):
            if not (target := _local(folder, name)).exists():
                _fetch(client, f"{address}/{name}", target)
    return [_local(folder, _NEWER), _local(folder, _OLDER)], folder / "db"


def _local(folder: Path, name: str) -> Path:
    return folder / name.removeprefix("data/")


def _fetch(client: httpx.Client, address: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    try:
        with client.stream("GET", address) as response, partial.open("wb") as file:
            file.writelines(response.raise_for_status().iter_bytes())
        partial.replace(target)
    except httpx.HTTPError as error:
        cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else repr(error)
        raise InputError(
            f"{address} could not be downloaded ({cause}). Run the command again to resume, or pass --data."
        ) from None
    finally:
        partial.unlink(missing_ok=True)

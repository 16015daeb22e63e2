"""Fetches the files of a public corpus. A file is either whole or absent, so a broken download resumes."""

from collections.abc import Mapping
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import track

from dialoop.core.errors import InputError


def download_files(addresses: Mapping[Path, str], corpus: str) -> None:
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        for target in track(addresses, f"Downloading {corpus}", console=Console(stderr=True), transient=True):
            if not target.exists():
                _fetch(client, addresses[target], target)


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

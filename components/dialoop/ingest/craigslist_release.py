"""Downloads the official CraigslistBargain release from its makers' CodaLab worksheet."""

import os
from pathlib import Path

from dialoop.ingest.craigslist import TEST_FILE
from dialoop.ingest.downloads import download_files

ADDRESS = "https://worksheets.codalab.org/rest/bundles"
BUNDLES = {
    "train.json": "0xda2bae7241044dbaa4e8ebb02c280d8f",
    "dev.json": "0xb0fe71ca124e43f6a783324734918d2c",
    "test.json": "0x54d325bbcfb2463583995725ed8ca42b",
}


def download(folder: Path) -> Path:
    """Returns the folder of the three files. DIALOOP_CRAIGSLIST_URL names a mirror."""
    address, target = os.environ.get("DIALOOP_CRAIGSLIST_URL", ADDRESS).rstrip("/"), folder / TEST_FILE[0]
    wanted = {target / name: f"{address}/{bundle}/contents/blob/" for name, bundle in BUNDLES.items()}
    download_files(wanted, "CraigslistBargain")
    return target

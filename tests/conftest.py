import os
from pathlib import Path

import pytest

os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora, which is not part of the repository."""
    folder = Path(os.environ.get("DIALOOP_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"no public corpora in {folder}; set DIALOOP_SHARED")
    return folder.resolve()

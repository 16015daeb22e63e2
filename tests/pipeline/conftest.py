import pytest

from dialoop.core.settings.project import open_project
from dialoop.core.settings.template import write_project


@pytest.fixture
def project(tmp_path):
    write_project(tmp_path / "toy", {"task": "slots", "data": {"paths": ["numbers.txt"]}})
    (tmp_path / "toy" / "numbers.txt").write_text("1 2 3 4 5 6")
    return open_project(tmp_path / "toy")


@pytest.fixture(params=["folder", "s3"])
def project_on_each_store(project, request):
    if request.param == "folder":
        return project
    return open_project(project.root, [f"stores.artifacts={request.getfixturevalue('s3_bucket')}/team"])

import json
import os
import shutil
from pathlib import Path

import pytest
from tests.pipeline import toy

from dialoop.core.errors import InputError
from dialoop.core.settings.project import open_project
from dialoop.pipeline.blobs import FolderBlobs
from dialoop.pipeline.manifest import Latest, Manifest
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.scheduled import Frontier, Opening
from dialoop.pipeline.store import ArtifactStore


def run(project, **options):
    return run_steps(project, toy.plan(project.settings), **options)


def latest_shards(project):
    return [json.loads((folder / "scaled.json").read_text()) for folder in ArtifactStore(project).latest("scaled")]


def test_the_latest_artifact_is_that_of_the_last_run_that_was_no_backfill(project):
    assert ArtifactStore(project).latest("scaled") is None
    run(open_project(project.root, ["seed=1"]))
    assert latest_shards(project) == [[2, 6, 10], [4, 8, 12]]
    run(project)
    run(open_project(project.root, ["seed=2"]), backfill=True)
    assert latest_shards(project) == [[1, 3, 5], [2, 4, 6]]


def test_a_purge_leaves_only_durable_data(project_on_each_store):
    project, store = project_on_each_store, ArtifactStore(project_on_each_store)
    store.data("traffic").put("day", b"kept")
    first = run(project)
    assert store.root.under("memo/scale").names()
    store.purge()
    assert (store.root.names(), store.local.names()) == (["data/traffic/day", "generation"], ["generation"])
    assert store.latest("scaled") is None
    assert run(project) == first


def test_a_purge_elsewhere_reaches_this_machines_copies(project, s3_bucket, tmp_path):
    shutil.copytree(project.root, tmp_path / "other")
    here, other = (open_project(root, [f"stores.artifacts={s3_bucket}"]) for root in (project.root, tmp_path / "other"))
    report = Path(run(here)["artifacts"]["report"])
    ArtifactStore(other).purge()
    run(here, until="read")
    assert not report.exists()


def test_a_job_that_overlaps_a_purge_saves_nothing(project, tmp_path, monkeypatch):
    shutil.copytree(project.root, tmp_path / "other")
    shared = [f"stores.artifacts={tmp_path}/shared"]
    here, other = (open_project(root, shared) for root in (project.root, tmp_path / "other"))

    def judge(job):
        ArtifactStore(other).purge()
        job.memo.put("seen", b"erased text")
        (job.outputs["out"] / "derived").write_text("erased text")

    monkeypatch.setattr(toy, "judge", judge)
    with pytest.raises(RuntimeError, match="Data was erased while judge ran"):
        run(here)
    assert ArtifactStore(here).root.names() == ["generation"]


def test_a_file_altered_on_s3_is_refused_by_name(project, s3_bucket):
    project = open_project(project.root, [f"stores.artifacts={s3_bucket}"])
    run(project)
    store = ArtifactStore(project)
    (name,) = (name for name in store.root.names() if name.endswith("report.html"))
    store.root.put(name, b"<p>99")
    store.local.clear()
    with pytest.raises(InputError, match=r"report\.html has been altered"):
        store.latest("verdict")


def test_a_read_only_project_is_not_written_to(project, tmp_path, monkeypatch):
    project = open_project(project.root, [f"stores.artifacts={tmp_path}/shared"])
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(os, "access", lambda path, mode: path != project.root)  # modes do not bind root
    assert run(project)["total"] == 21
    assert sorted(path.name for path in project.root.iterdir()) == ["calls.log", "dialoop.yaml", "numbers.txt"]


def test_a_newer_format_is_refused_by_name(project):
    ArtifactStore(project).root.put("latest/scaled.json", b'{"format": 2, "other": "fields"}')
    with pytest.raises(InputError, match=r"latest/scaled\.json has format 2, and this dialoop reads up to 1"):
        ArtifactStore(project).latest("scaled")


def test_records_of_format_1_still_open():
    samples = FolderBlobs(Path(__file__).parents[1] / "formats/1/store")
    manifest = Manifest.read(samples, "manifest.json")
    assert manifest.outputs["verdict"].place == "artifacts/verdict/3bc402fbcad17bed6d002c1574ece3c8"
    assert Latest.read(samples, "latest.json").shards == [manifest.outputs["verdict"]]
    assert Opening.read(samples, "run.json").window_end == Frontier.read(samples, "frontier.json").window_end

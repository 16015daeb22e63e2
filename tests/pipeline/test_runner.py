import dataclasses
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from tests.pipeline import toy

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project, open_project
from dialoop.pipeline import executor
from dialoop.pipeline.blobs import FolderBlobs
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import ArtifactStore

EVERY_JOB = ["read", "side", "scale", "scale", "judge", "announce"]
SCRIPT = """
import json, sys, pathlib
from dialoop.core.settings.project import open_project
from dialoop.pipeline.runner import run_steps
from tests.pipeline import toy
project = open_project(pathlib.Path(sys.argv[1]))
result = run_steps(project, toy.plan(project.settings))
print(json.dumps({**result, "heavy": sorted({"torch", "mlflow", "feast", "boto3"} & sys.modules.keys())}))
"""


def run(project, *overrides, **options):
    project = open_project(project.root, overrides) if overrides else project
    return run_steps(project, toy.plan(project.settings), **options)


def launch(project, **variables):
    command, repository = [sys.executable, "-c", SCRIPT, project.root], Path(__file__).parents[2]
    return subprocess.Popen(command, cwd=repository, env=os.environ | variables, stdout=subprocess.PIPE, text=True)


def result_of(process):
    return json.loads(process.communicate()[0].splitlines()[-1])


def test_a_second_run_reuses_every_cached_step_and_reports_the_same(project_on_each_store):
    first = run(project_on_each_store)
    assert (first["total"], toy.calls(project_on_each_store)) == (21, EVERY_JOB)
    assert Path(first["artifacts"]["report"]).read_text() == "<p>21"
    assert run(project_on_each_store) == first
    assert toy.calls(project_on_each_store) == ["announce"]


def test_another_machine_reuses_what_is_on_s3(project, s3_bucket, tmp_path):
    first = run(project, f"stores.artifacts={s3_bucket}")
    toy.calls(project)
    shutil.copytree(project.root, tmp_path / "other", ignore=shutil.ignore_patterns(".cache"))
    other = open_project(tmp_path / "other", [f"stores.artifacts={s3_bucket}"])
    second = run(other)
    assert (second["run_id"], toy.calls(other)) == (first["run_id"], ["announce"])
    assert Path(second["artifacts"]["report"]).read_text() == "<p>21"
    assert not (project.root / "store").exists()


def test_the_run_id_follows_the_result_and_not_the_registry(project):
    first, second = run(project), run(project, champion=lambda: "1")
    assert (first["champion"], second["champion"]) == (None, "1")
    assert first["run_id"] == second["run_id"] == second["announced"] != run(project, "seed=1")["run_id"]


@pytest.mark.parametrize(
    ("override", "rerun"),
    [("seed=1", ["scale", "scale", "judge"]), ("discovery.nodes=9", ["side"]), ("discovery.skills=3", [])],
)
def test_a_changed_setting_reruns_only_what_depends_on_it(project, override, rerun):
    run(project)
    toy.calls(project)
    run(project, override)
    assert toy.calls(project) == [*rerun, "announce"]


def test_a_source_counts_by_its_content(project):
    run(project)
    toy.calls(project)
    source = project.root / "numbers.txt"
    for text, rerun in [("1 2 3 4 5 6", []), ("1  2 3 4 5 6\n", ["read"]), ("1 2 3 4 5 7", EVERY_JOB[:-1])]:
        source.write_text(text)
        run(project)
        assert toy.calls(project) == [*rerun, "announce"]


def test_a_source_that_changes_while_it_is_read_is_not_cached(project, monkeypatch):
    source, read = project.root / "numbers.txt", toy.read
    with monkeypatch.context() as patch:
        patch.setattr(toy, "read", lambda job: (source.write_text("7"), read(job)))
        assert run(project)["total"] == 7
    source.write_text("1 2 3 4 5 6")
    assert run(project)["total"] == 21


def test_new_code_reruns_everything(project, monkeypatch):
    run(project)
    toy.calls(project)
    monkeypatch.setattr(executor, "code_version", lambda: "newer")
    run(project)
    assert toy.calls(project) == EVERY_JOB


def test_a_window_hides_later_data_and_reaches_only_windowed_steps(project):
    totals = [run(project, window_end=datetime(2026, 1, day, tzinfo=UTC))["total"] for day in (4, 20)]
    toy.calls(project)
    run(project, window_end=datetime(2026, 1, 21, tzinfo=UTC))
    assert (totals, toy.calls(project)) == ([6, 21], ["read", "announce"])


def test_until_runs_a_step_and_what_it_needs(project):
    run(project, until="scale")
    assert toy.calls(project) == ["read", "scale", "scale"]
    with pytest.raises(InputError, match=r"no step 'scael'\. Did you mean 'scale'"):
        run(project, until="scael")


def test_a_killed_run_resumes_from_its_checkpoint(project, tmp_path):
    shutil.copytree(project.root, tmp_path / "undisturbed")
    expected = run(open_project(tmp_path / "undisturbed"))
    assert launch(project, TOY_DIES_AT="4").wait() == -signal.SIGKILL
    assert toy.calls(project) == ["read", "side", "scale", "scale"]
    # A job that began again from nothing would reach 4, and die, once more.
    resumed = result_of(launch(project, TOY_DIES_AT="4"))
    assert toy.calls(project) == ["scale", "judge", "announce"]
    assert (resumed["run_id"], resumed["total"], resumed["heavy"]) == (expected["run_id"], 21, [])
    assert ArtifactStore(project).root.under("checkpoints").names() == []
    assert not list(project.root.rglob("*.tmp"))


def test_two_runs_at_once_do_the_work_once(project):
    first, second = map(result_of, [launch(project), launch(project)])
    assert first == second
    assert toy.calls(project) == [*EVERY_JOB, "announce"]


def test_a_full_disk_at_any_write_leaves_a_store_that_the_next_run_finishes(project, tmp_path, monkeypatch):
    writes, place, limit = 0, FolderBlobs._place, None

    def failing(self, name, fill, commit):
        nonlocal writes
        writes += 1

        def half(partial):
            partial.write_bytes(b"{")
            raise OSError(errno.ENOSPC, "No space left on device")

        place(self, name, half if writes == limit else fill, commit)

    monkeypatch.setattr(FolderBlobs, "_place", failing)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    expected = run(project)["run_id"]
    for limit in range(1, writes + 1):  # noqa: B007
        ArtifactStore(project).root.clear()
        writes = 0
        with pytest.raises(OSError, match="No space"):
            run(project)
        assert run(project)["run_id"] == expected


def test_a_librarys_own_error_on_a_full_disk_is_named_for_its_cause(project, monkeypatch):
    monkeypatch.setattr(toy, "judge", lambda job: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(project)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=4096))
    with pytest.raises(OSError, match="No space left"):
        run(project)


def test_a_job_that_two_machines_finish_has_the_first_ones_result(project, tmp_path, monkeypatch):
    shutil.copytree(project.root, tmp_path / "other")
    here, other = (
        open_project(root, [f"stores.artifacts={tmp_path}/shared"]) for root in (project.root, tmp_path / "other")
    )
    results = []

    def judge(job):
        if job.project is here:
            results.append(run(other))
        job.summary["total"] = job.project.root.name

    monkeypatch.setattr(toy, "judge", judge)
    assert run(here)["total"] == results[0]["total"] == "other"


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:3])])
@pytest.mark.parametrize("pattern", ["artifacts/verdict/*/pages/report.html", "jobs/judge/*.json"])
def test_a_lost_or_cut_file_is_made_again(project, damage, pattern):
    first = run(project)
    toy.calls(project)
    damage(*(project.root / "store").glob(pattern))
    assert (run(project), toy.calls(project)) == (first, ["judge", "announce"])
    assert Path(first["artifacts"]["report"]).read_text() == "<p>21"
    run(project)
    assert toy.calls(project) == ["announce"]


def test_a_moved_project_keeps_its_finished_steps(project, tmp_path):
    run(project)
    toy.calls(project)
    moved = Project(project.root.rename(tmp_path / "moved"), project.settings)
    assert Path(run(moved)["artifacts"]["report"]).is_relative_to(moved.root)
    assert toy.calls(moved) == ["announce"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"inputs": {"in": "news"}}, "no earlier step writes"),
        ({"outputs": {"out": "numbers"}}, "as an earlier step"),
        ({"name": "read"}, "two steps"),
    ],
)
def test_a_plan_that_cannot_run_is_refused_before_any_work(project, change, fault):
    steps = toy.plan(project.settings)
    steps[1] = dataclasses.replace(steps[1], **change)
    with pytest.raises(ValueError, match=fault):
        run_steps(project, steps)
    assert toy.calls(project) == []

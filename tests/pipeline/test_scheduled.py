import shutil
from datetime import UTC, datetime

import pytest
from tests.pipeline import toy

from dialoop.core.errors import InputError
from dialoop.core.settings.project import open_project
from dialoop.pipeline.result import summary
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.scheduled import ScheduledRun
from dialoop.pipeline.step import Run
from dialoop.pipeline.store import ArtifactStore

NAME = "manual__2026-01-04T00:00:00+00:00/../x"


def day(number, year=2026):
    return datetime(year, 1, number, tzinfo=UTC)


def finish(project, name=NAME):
    """As a scheduler does: each job finds the run anew, and shards come in any order."""
    steps = toy.plan(project.settings)
    for step in steps:
        for shard in reversed(range(step.shards)):
            ScheduledRun.resume(project, name).execute(steps, step.name, shard)
    return summary(ScheduledRun.resume(project, name).manifests(steps))


def test_separate_jobs_give_the_result_of_the_local_runner(project_on_each_store, tmp_path):
    project = project_on_each_store
    shutil.copytree(project.root, tmp_path / "alone")
    alone = open_project(tmp_path / "alone")
    expected = run_steps(alone, toy.plan(alone.settings), champion=lambda: "3", window_end=day(4))
    ScheduledRun.start(project, Run(NAME, day(4), "3"))
    assert {**finish(project), "artifacts": expected["artifacts"]} == expected
    assert len(ArtifactStore(project).latest("scaled")) == 2


def test_a_run_keeps_the_settings_that_it_started_with_until_it_is_started_again(project):
    ScheduledRun.start(open_project(project.root, ["seed=1"]), Run(NAME))
    assert finish(project)["total"] == 42
    ScheduledRun.start(project, Run(NAME))
    with pytest.raises(InputError, match="has not finished the step 'read'"):
        ScheduledRun.resume(project, NAME).execute(toy.plan(project.settings), "side", 0)
    assert finish(project)["total"] == 21


def test_no_password_is_written_to_the_store(project):
    ScheduledRun.start(open_project(project.root, ["stores.redis=redis://:hunter2@127.0.0.1"]), Run(NAME))
    root = ArtifactStore(project).root
    assert root.names()
    assert not any(b"hunter2" in root.get(name) for name in root.names())


def test_jobs_out_of_order_are_refused(project):
    steps = toy.plan(project.settings)
    with pytest.raises(InputError, match="it was never started"):
        ScheduledRun.resume(project, NAME)
    run = ScheduledRun.start(project, Run(NAME))
    run.execute(steps, "read", 0)
    run.execute(steps, "scale", 0)
    with pytest.raises(InputError, match=r"'scale'\. Run that first, with each of its 2 shards"):
        run.execute(steps, "judge", 0)
    with pytest.raises(InputError, match="--shard must be from 0 to 1"):
        run.execute(steps, "scale", 2)


def test_a_backfill_is_idempotent_sees_no_later_data_and_is_never_the_latest(project):
    results = []
    for _ in range(2):
        toy.calls(project)
        ScheduledRun.start(project, Run(NAME, day(3), backfill=True))
        results.append(finish(project))
    assert results[0] == results[1]
    assert (results[0]["total"], toy.calls(project)) == (3, ["announce"])
    assert ArtifactStore(project).latest("verdict") is None


def test_a_run_that_looks_back_counts_as_a_backfill(project):
    def is_backfill(end, backfill=False):
        return ScheduledRun.start(project, Run(NAME, end, backfill=backfill)).run.backfill

    assert is_backfill(day(9), backfill=True)
    assert [is_backfill(end) for end in (day(5), day(5), day(4), day(6), None)] == [False, False, True, False, False]
    assert [is_backfill(day(1, year)) for year in (2300, 2200)] == [False, False]

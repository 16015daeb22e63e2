"""`dialoop start`, `step` and `finish`: a run cut into one process for each job, as a scheduler launches it."""

import os
import signal
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from dialoop.cli.output import AsJson, Directory, Overrides, chatter_to_stderr, print_json
from dialoop.cli.run import Backfill, WindowEnd, champion, print_run, run_object, run_pipeline
from dialoop.core.errors import InputError

if TYPE_CHECKING:
    from dialoop.core.settings.project import Project

RunName = Annotated[str, typer.Option("--run", metavar="ID", help="The scheduler's name for the run.")]


def start(
    directory: Directory,
    name: RunName,
    window_end: WindowEnd = None,
    backfill: Backfill = False,
    overrides: Overrides = None,
) -> None:
    """Open a scheduled run: fix its window, settings and champion."""
    from dialoop.core.settings.project import open_project
    from dialoop.pipeline.scheduled import ScheduledRun
    from dialoop.pipeline.step import Run

    project = open_project(directory, overrides or ())
    _require_shared_stores(project)
    run = ScheduledRun.start(project, Run(name, window_end, champion(project), backfill)).run
    window = f"the data before {run.window_end.isoformat()}" if run.window_end else "all the data"
    rival = f"version {run.champion}" if run.champion else "the baseline"
    print(f"Run {name} reads {window}, and competes with {rival}.{' It moves no alias.' if run.backfill else ''}")


def step(
    step: Annotated[str, typer.Argument(metavar="NAME", help="The step.", show_default=False)],
    directory: Directory,
    name: Annotated[
        str | None,
        typer.Option("--run", metavar="ID", help="A run opened by `start`. Without it, what the step needs runs too."),
    ] = None,
    shard: Annotated[int | None, typer.Option(metavar="N", help="Which of the step's jobs, from 0.")] = None,
) -> None:
    """Run one step: what a pod runs."""
    if name is None:
        if shard is not None:
            raise InputError("--shard needs --run. Open a run with: dialoop start DIR --run ID")
        print_run(run_pipeline(directory, (), step))
        return

    from dialoop.core.settings.project import open_project
    from dialoop.pipeline.graph import leading_to
    from dialoop.pipeline.scheduled import ScheduledRun
    from dialoop.steps.plan import plan

    # A container's first process ignores a signal that it does not handle, and would hold up a node's drain.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run = ScheduledRun.resume(open_project(directory), name)
    steps = leading_to(plan(run.project.settings), step)
    for one in range(steps[-1].shards) if shard is None else [shard]:
        run.execute(steps, step, one)


def finish(directory: Directory, name: RunName, as_json: AsJson = False) -> None:
    """Report a scheduled run whose steps have all ended."""
    with chatter_to_stderr():
        from dialoop.core.settings.project import open_project
        from dialoop.core.verdict import Verdict
        from dialoop.pipeline.result import VERDICT, published, summary
        from dialoop.pipeline.scheduled import ScheduledRun
        from dialoop.steps.plan import plan

        run = ScheduledRun.resume(open_project(directory), name)
        manifests = run.manifests(plan(run.project.settings))
        result = {**summary(manifests), "artifacts": published(manifests, run.store.address)}
        judged = next(manifest.outputs[VERDICT] for manifest in manifests if VERDICT in manifest.outputs)
        verdict = Verdict.read(run.store.folder(judged))
        awaits_approval = not run.run.backfill and _may_be_approved(run.project, result["model_version"])
    if not as_json:
        print_run(result)
        return
    standing = {"champion_version": result["champion_version"], "awaits_approval": awaits_approval}
    print_json({**run_object(result), **verdict.model_dump(mode="json"), **standing})


def _may_be_approved(project: "Project", version: str) -> bool:
    from dialoop.stores.registry import Registry

    standing = Registry(project).standing()
    return version in (standing.challenger, standing.waiting) and standing.objection(version) is None


def _require_shared_stores(project: "Project") -> None:
    stores = project.settings.stores
    if not os.access(project.root, os.W_OK) and not (stores.artifacts and stores.mlflow):
        raise InputError(
            f"{project.root} is read-only, so it cannot hold embedded stores. Set stores.artifacts and stores.mlflow."
        )

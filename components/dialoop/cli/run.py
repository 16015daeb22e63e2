"""`dialoop run` and `dialoop validate`: the pipeline, in this process."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialoop.cli.output import AsJson, Directory, Overrides, chatter_to_stderr, print_json

if TYPE_CHECKING:
    from dialoop.core.settings.project import Project

_RUN_KEYS = ("run_id", "verdict", "model_version", "baseline", "candidate", "artifacts")
_VALIDATE_KEYS = ("conversations", "turns", "outcome_mean")


def run(
    directory: Directory,
    until: Annotated[str | None, typer.Option(metavar="STEP", help="Run only this step and those it needs.")] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run the pipeline, reusing finished steps."""
    result = run_pipeline(directory, overrides or (), until)
    if as_json:
        print_json(run_object(result))
    else:
        print_run(result)


def validate(directory: Directory, overrides: Overrides = None, as_json: AsJson = False) -> None:
    """Read and check the data."""
    result = run_pipeline(directory, overrides or (), "validate")
    if as_json:
        print_json({key: result[key] for key in _VALIDATE_KEYS})
        return
    outcomes = "no outcomes" if result["outcome_mean"] is None else f"mean outcome {result['outcome_mean']:.3f}"
    print(f"The data passed: {result['conversations']:,} conversations, {result['turns']:,} turns, {outcomes}.")
    _print_artifacts(result)


def run_pipeline(
    directory: Path, overrides: Sequence[str], until: str | None, window_end: datetime | None = None
) -> dict[str, Any]:
    with chatter_to_stderr():
        from dialoop.core.settings.project import open_project
        from dialoop.pipeline.graph import leading_to
        from dialoop.pipeline.runner import run_steps
        from dialoop.steps.plan import plan

        project = open_project(directory, overrides)
        steps = plan(project.settings)
        steps = leading_to(steps, until) if until is not None else steps
        contested = any(step.name == "champion" for step in steps)
        return run_steps(
            project, steps, champion=lambda: champion(project) if contested else None, window_end=window_end
        )


def champion(project: "Project") -> str | None:
    from dialoop.stores.registry import Registry

    return Registry(project).champion()


def run_object(result: Mapping[str, Any]) -> dict[str, Any]:
    """The public part of a run's merged summaries."""
    return {key: result[key] for key in _RUN_KEYS if key in result}


def print_run(result: Mapping[str, Any]) -> None:
    if "verdict" in result:
        print(f"Run {result['run_id']}, model version {result['model_version']}: {result['verdict']}.")
        for arm in ("baseline", "candidate"):
            print("  {:<10} {value:.3f}  ({low:.3f} to {high:.3f})  {}".format(arm, result["metric"], **result[arm]))
        print(result["reason"], result["release"], sep="\n")
    else:
        print(f"Run {result['run_id']} is done.")
    _print_artifacts(result)


def _print_artifacts(result: Mapping[str, Any]) -> None:
    for title, path in result["artifacts"].items():
        print(f"  {title}: {path}")

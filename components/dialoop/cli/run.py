"""`dialoop run` and `dialoop validate`: the pipeline, in this process."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialoop.cli.output import AsJson, Directory, Overrides, chatter_to_stderr, print_json
from dialoop.core.errors import InputError

if TYPE_CHECKING:
    from dialoop.core.settings.project import Project

_RUN_KEYS = ("run_id", "verdict", "model_version", "baseline", "candidate", "artifacts")
_VALIDATE_KEYS = ("conversations", "turns", "outcome_mean")


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--window-end '{text}' is not a time such as 2026-03-01 or 2026-03-01T06:00Z.") from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


WindowEnd = Annotated[
    datetime | None,
    typer.Option(parser=_moment, metavar="TIME", help="Read only data from before this ISO time (UTC)."),
]
Backfill = Annotated[bool, typer.Option(help="Register the model, and move no alias.")]


def run(
    directory: Directory,
    until: Annotated[str | None, typer.Option(metavar="STEP", help="Run only this step and those it needs.")] = None,
    window_end: WindowEnd = None,
    backfill: Backfill = False,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run the pipeline, reusing finished steps."""
    result = run_pipeline(directory, overrides or (), until, window_end, backfill)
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
    directory: Path,
    overrides: Sequence[str],
    until: str | None,
    window_end: datetime | None = None,
    backfill: bool = False,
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
            project,
            steps,
            champion=lambda: champion(project) if contested else None,
            window_end=window_end,
            backfill=backfill,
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

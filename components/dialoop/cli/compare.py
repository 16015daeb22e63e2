"""`dialoop compare`: algorithms side by side."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialoop.cli.output import AsJson, Directory, Overrides, chatter_to_stderr, print_json

if TYPE_CHECKING:
    from dialoop.core.settings.project import Project


def compare(
    directory: Directory,
    algorithm: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Compare only these; may be repeated.")
    ] = None,
    hard: Annotated[bool, typer.Option(help="Three domains a goal, 15% misunderstanding, impatient users.")] = False,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Train the algorithms with equal budgets over several seeds, and tabulate them."""
    with chatter_to_stderr():
        import json

        from dialoop.core.settings.project import open_project
        from dialoop.steps.compare.plan import HARD

        chosen = [f"comparison.algorithms={json.dumps(algorithm)}"] if algorithm else []
        project = open_project(directory, [*(HARD if hard else ()), *chosen, *(overrides or ())])
        result = (
            _compare_learners(project, hard or bool(algorithm))
            if project.settings.task in ("logs", "bargain")
            else _simulate(project)
        )
    if as_json:
        print_json({key: result[key] for key in ("comparison", "tables", "artifacts") if key in result})
        return
    from rich.console import Console
    from rich.table import Table

    for found in result["tables"]:
        table = Table(*found["columns"], title=found["title"])
        for row in found["rows"]:
            table.add_row(
                *(f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell) for cell in row)
            )
        Console(markup=False).print(table)
    if "report" in result["artifacts"]:
        print(f"  report: {result['artifacts']['report']}")


def _simulate(project: "Project") -> dict[str, Any]:
    from dialoop.pipeline.runner import run_steps
    from dialoop.steps.compare.plan import plan

    return run_steps(project, plan(project.settings))


def _compare_learners(project: "Project", simulated_options: bool) -> dict[str, Any]:
    """Logs' learners are compared on the validation conversations, and bargaining's against the simulated buyers."""
    from dialoop.core.errors import InputError
    from dialoop.core.findings import Findings
    from dialoop.pipeline.runner import run_steps
    from dialoop.pipeline.store import ArtifactStore
    from dialoop.steps.plan import plan

    if simulated_options:
        raise InputError(
            "--hard and --algorithm are for slot filling. Set offline.learners, or bargain.critic.learners."
        )
    until, artifact = ("pick", "picked") if project.settings.task == "logs" else ("evaluate", "verdict")
    result = run_steps(project, plan(project.settings), until=until)
    folders = ArtifactStore(project).latest(artifact) or []
    return {**result, "tables": [table.model_dump() for each in folders for table in Findings.read(each).tables]}

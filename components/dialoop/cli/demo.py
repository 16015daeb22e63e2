"""`dialoop demo`: the whole loop on the built-in e-commerce task."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from dialoop.cli.output import AsJson, Overrides, print_json
from dialoop.cli.run import print_run, run_object, run_pipeline
from dialoop.core.errors import InputError


def demo(
    directory: Annotated[Path | None, typer.Argument(metavar="DIR", help="By default, ./dialoop-demo.")] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run the whole loop on the built-in e-commerce task."""
    from dialoop.core.settings.project import FILE_NAME, open_project
    from dialoop.core.settings.template import DEMO_FOLDER, write_project

    directory = directory or DEMO_FOLDER
    if not (directory / FILE_NAME).exists():
        write_project(directory, {"task": "ecommerce"})
    elif (task := open_project(directory).settings.task) != "ecommerce":
        raise InputError(f"{directory} holds a project of the task '{task}'. Give the demo a folder of its own.")
    result = run_pipeline(directory, overrides or (), None)
    if as_json:
        print_json(run_object(result))
    else:
        print_run(result)
    typer.echo(f"\nTalk to the new model:\n  dialoop chat {shlex.quote(str(directory))} --alias candidate", err=as_json)

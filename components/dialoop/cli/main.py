"""The `dialoop` command: its table of subcommands, and its exit codes."""

import errno
import pkgutil
import sys
from typing import Annotated

import typer

import dialoop
from dialoop.core.errors import InputError
from dialoop.core.exits import WRONG_INPUT

# In the order of --help. Each names a function or a Typer group in a module of dialoop.cli that imports nothing heavy.
COMMANDS = {
    "demo": "demo:demo",
    "init": "init:init",
    "validate": "run:validate",
    "run": "run:run",
    "catalogue": "catalogue:app",
    "serve": "serve:serve",
    "chat": "chat:chat",
    "compare": "compare:compare",
    "status": "registry:status",
    "approve": "registry:approve",
    "rollback": "registry:rollback",
    "trial": "registry:trial",
    "experiment": "experiment:experiment",
    "forget": "forget:forget",
    "example-logs": "examples:example_logs",
    "start": "step:start",
    "step": "step:step",
    "finish": "step:finish",
}


def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"dialoop {installed('dialoop')}")
        raise typer.Exit


def build_app() -> typer.Typer:
    app = typer.Typer(
        help=dialoop.__doc__,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print local variables, and with them users' text
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback(invoke_without_command=True)(_options)
    for name, target in COMMANDS.items():
        command = pkgutil.resolve_name(f"dialoop.cli.{target}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 2 when the user's input or settings are wrong, and 1 for anything else."""
    try:
        build_app()(arguments, prog_name="dialoop")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(WRONG_INPUT)
    except OSError as error:
        if not isinstance(error, ConnectionError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        print(f"Error: {error}. Finished steps are kept; mend this and run the command again.", file=sys.stderr)
        sys.exit(1)

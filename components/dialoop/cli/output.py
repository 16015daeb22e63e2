"""Standard output, kept for a command's result."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from dialoop.core.exits import RESULT_FILE, pack_result

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The project folder.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting, as in training.rounds=3.")
]


@contextmanager
def chatter_to_stderr() -> Iterator[None]:
    """Send to standard error whatever libraries print meanwhile, from Python, from C or from a child process."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result))
    if file := os.environ.get(RESULT_FILE):
        Path(file).write_bytes(pack_result(result))

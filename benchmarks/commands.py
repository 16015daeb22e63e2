"""Runs dialoop's commands in this process, so that a benchmark of many pays for the imports once."""

import io
import json
from contextlib import redirect_stdout

from dialoop.cli.main import build_app


def dialoop(*arguments):
    """What the command prints with --json."""
    with redirect_stdout(io.StringIO()) as printed:
        build_app()([str(argument) for argument in arguments], standalone_mode=False)
    return json.loads(printed.getvalue()) if "--json" in arguments else None

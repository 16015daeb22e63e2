"""dialoop serve."""

import logging
from typing import Annotated

import typer

from dialoop.cli.output import Directory


def serve(
    folder: Directory,
    host: Annotated[str, typer.Option(help="Any address but loopback needs DIALOOP_API_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    alias: Annotated[
        str | None, typer.Option(help="Preview this model alone: candidate, challenger or champion.")
    ] = None,
) -> None:
    """Serve the champion over HTTP, and any challenger beside it."""
    from dialoop.core.settings.project import open_project
    from dialoop.serving import server

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("dialoop").setLevel(logging.INFO)
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it warns of every retry while MLflow is down
    try:
        server.serve(open_project(folder), host, port, alias)
    except ConnectionError as outage:
        raise SystemExit(f"Error: {outage}") from None

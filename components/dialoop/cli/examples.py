"""`dialoop example-logs`: chat exports to try dialoop on."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from dialoop.core.errors import InputError


def example_logs(
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    conversations: Annotated[int, typer.Option(min=1, max=1_000_000)] = 5000,
    world: Annotated[str, typer.Option(help="Which built-in world the customers come from.")] = "local",
    agents: Annotated[Literal["people", "rules"], typer.Option(help="rules is a deterministic bot.")] = "people",
    varied: Annotated[bool, typer.Option(help="Make most messages unique, with fillers and typos.")] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Write made-up lead-capture chats, from a world whose true conversion rates are known."""
    from dialoop.simulators.leads import logs, values
    from dialoop.simulators.leads.worlds import WORLDS

    if world not in WORLDS:
        raise InputError(f"--world: there is no world '{world}'. The worlds are {', '.join(WORLDS)}.")
    table = logs.example_logs(WORLDS[world], conversations, seed, agents=agents, varied=varied)
    try:
        with file.open("xb") as output:
            table.write_csv(output)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written: {error.strerror}. Name a new file in an existing folder."
        ) from None
    rate = table.unique("conversation_id")["converted"].sum() / conversations
    best = values.best_value(WORLDS[world])
    typer.echo(
        f"Wrote {conversations:,} conversations to {file}. {rate:.1%} converted; the best bot converts {best:.1%}."
    )

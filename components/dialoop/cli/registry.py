"""`status`, `approve`, `rollback` and `trial`: a person's view of the registry, and a person's decisions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialoop.cli.output import AsJson, Directory, print_json

if TYPE_CHECKING:
    from dialoop.stores.registry import Registry
    from dialoop.stores.standing import Entry, Standing

By = Annotated[str | None, typer.Option(help="Who decided, for the ledger. By default, this account.")]
Reason = Annotated[str | None, typer.Option(help="Why, for the ledger.")]
_RECENT = 12  # ledger entries that `status` prints


def status(directory: Directory, as_json: AsJson = False) -> None:
    """Show the aliases, the live test, and who moved what and why."""
    registry = _open(directory)
    standing = registry.standing()
    if as_json:
        print_json(_describe(registry, standing))
    elif standing.champion is None:
        typer.echo(f"The registry has no champion yet. Train one with: dialoop run {directory}")
    else:
        _print_standing(standing)
        _print_ledger(standing)


def approve(
    directory: Directory,
    version: Annotated[str | None, typer.Option(help="The version to approve. By default, the challenger.")] = None,
    against: Annotated[str | None, typer.Option(help="Refuse unless this version is still the champion.")] = None,
    by: By = None,
    reason: Reason = None,
) -> None:
    """Make the challenger the champion. It must have passed its gate or won a live test."""
    from dialoop.stores import decisions

    _decide(directory, partial(decisions.approve, version=version, against=against), by, reason or "dialoop approve")


def rollback(
    directory: Directory,
    to: Annotated[str | None, typer.Option(help="A former champion. By default, the one before this.")] = None,
    by: By = None,
    reason: Reason = None,
) -> None:
    """Make the previous champion the champion again."""
    from dialoop.stores import decisions

    _decide(directory, partial(decisions.rollback, to=to), by, reason or "dialoop rollback")


def trial(
    directory: Directory,
    share: Annotated[float, typer.Option(help="The share of users who get it, such as 0.1.")],
    version: Annotated[str | None, typer.Option(help="The version to try. By default, the candidate.")] = None,
    by: By = None,
    reason: Reason = None,
) -> None:
    """Give an inconclusive candidate a live test, on your recorded decision."""
    from dialoop.stores import decisions

    _decide(directory, partial(decisions.trial, share=share, version=version), by, reason or "dialoop trial")


def _open(directory: Path) -> "Registry":
    from dialoop.core.settings.project import open_project

    project = open_project(directory)
    from dialoop.stores.registry import Registry

    return Registry(project)


def _decide(directory: Path, decision: Callable[..., "Entry | None"], by: str | None, reason: str) -> None:
    from dialoop.stores.registry import whoami

    registry = _open(directory)

    def checked(standing: "Standing") -> "Entry | None":
        entry = decision(standing, who=by or whoami(), why=reason)
        for version in filter(None, entry.aliases.values() if entry else ()):
            registry.check(version)
        return entry

    _print_standing(registry.record(checked))


def _describe(registry: "Registry", standing: "Standing") -> dict[str, Any]:
    rival, pending = standing.challenger, None
    if rival and not standing.objection(rival):
        evidence = [entry.why for entry in standing.entries if entry.version == rival and entry.event != "trial"]
        pending = {"version": rival, "against": standing.champion, "why": evidence[-1]}
    return {
        "champion": standing.champion,
        "challenger": rival,
        "candidate": standing.aliases.get("candidate"),
        "waiting": standing.waiting,
        "pending": pending,
        "experiment": standing.experiment and standing.experiment.model_dump(mode="json"),
        "alert": standing.alert,
        "versions": [
            {"version": one.number, "role": one.role, "digest": one.digest, "created_at": one.created_at.isoformat()}
            for one in registry.versions()
        ],
        "ledger": [entry.model_dump(mode="json", exclude_none=True) for entry in standing.entries],
    }


def _print_standing(standing: "Standing") -> None:
    held = {
        "champion": standing.champion,
        "challenger": standing.challenger,
        "candidate": standing.aliases.get("candidate"),
        **({"waiting": standing.waiting} if standing.waiting else {}),
    }
    for name, version in held.items():
        evidence = []
        if version and (verdict := standing.verdicts.get((version, standing.champion))):
            evidence.append(f"gate: {verdict}")
        if version and (result := standing.results.get((version, standing.champion))):
            evidence.append(f"live test: {result}")
        typer.echo(f"{name:<11} {f'version {version}' if version else 'none':<12} {', '.join(evidence)}".rstrip())
    if test := standing.experiment:
        since = f"{test.started_at:%Y-%m-%d %H:%M} UTC"
        typer.echo(f"live test   {test.id}: {test.share * 100:g}% of users get version {test.challenger} since {since}")
    if standing.alert:
        typer.secho(f"ALERT: {standing.alert}", fg="red")


def _print_ledger(standing: "Standing") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    earlier = len(standing.entries) - _RECENT
    caption = f"--json also lists the {earlier} earlier entries" if earlier > 0 else None
    table = Table("when (UTC)", "event", "aliases", "who", "why", box=None, pad_edge=False, caption=caption)
    for column in table.columns:
        column.overflow = "fold"
    for entry in standing.entries[-_RECENT:]:
        moves = "\n".join(f"{alias} -> {version or 'none'}" for alias, version in entry.aliases.items())
        table.add_row(*map(Text, (f"{entry.at:%Y-%m-%d %H:%M}", entry.event, moves, entry.who, entry.why)))
    console = Console(width=None if Console().is_terminal else 160)
    console.print("", table)

"""`dialoop forget`: erasure."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from dialoop.cli.output import AsJson, Directory, chatter_to_stderr, print_json
from dialoop.core.errors import InputError


def forget(
    directory: Directory,
    user: Annotated[list[str] | None, typer.Option(metavar="ID", help="A user to erase; may be repeated.")] = None,
    conversation: Annotated[list[str] | None, typer.Option(metavar="ID", help="A conversation to erase.")] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Erase conversations that began earlier: 2026-01-31, in UTC.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Erase a user, or old data, from every store for good, and list the models that were trained on it."""
    users, conversations = user or [], conversation or []
    if not (users or conversations or before):
        raise InputError("Say what to forget: --user ID, --conversation ID or --before DATE.")
    if not all(one.strip() for one in (*users, *conversations)):
        raise InputError("An id is empty. Nothing was erased.")
    date = None if before is None else _past(before)
    with chatter_to_stderr():
        from dialoop.core.settings.project import open_project
        from dialoop.steps.forget import forget as erase
        from dialoop.stores.erasures import Erasures

        erased = erase(open_project(directory), Erasures.of(users, conversations, date))
    if as_json:
        print_json(asdict(erased))
        return
    print(f"Erased {erased.conversations:,} conversations, and all derived artifacts and reports.")
    if not erased.conversations:
        print("None was found: check the spelling, unless it was erased before or has not been imported yet.")
    for note in erased.notes:
        print(note)
    print("Every later run leaves this data out. Your own files under data.paths are as they were.")
    print("These models were trained on it:" if erased.models else "No model was trained on it.")
    for model in erased.models:
        print(f"  version {model.version}  {', '.join(model.aliases)}".rstrip())


def _past(text: str) -> datetime:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--before '{text}' is not a date such as 2026-01-31 or 2026-01-31T12:00+01:00.") from None
    date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    if date > datetime.now(UTC):
        raise InputError(f"--before {text} is in the future, and would also erase conversations that are yet to come.")
    return date

"""`dialoop catalogue`: read the mined actions, and approve their wordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialoop.cli.output import Directory
from dialoop.core.errors import InputError

if TYPE_CHECKING:
    from dialoop.tasks.logs.catalogue_file import CatalogueFile

app = typer.Typer(help="Read the actions mined from logs, and approve their wordings.", no_args_is_help=True)


@app.command()
def show(directory: Directory) -> None:
    """List each action with its wordings, and what to check in them."""
    for entry in _open(directory).entries.actions:
        traits = {
            "banned": entry.banned,
            f"merged into {entry.merge_into}": entry.merge_into,
            "contact request": entry.contact_request,
            "closing": entry.closing,
            f"cost {entry.cost:g}": entry.cost,
        }
        print(f"{entry.name or entry.id} ({', '.join([f'id {entry.id}', *filter(traits.get, traits)])})")
        for status, texts in (("approved", entry.approved), ("proposed", entry.proposed)):
            for text in texts:
                print(f"  {status}  {_line(text)}")
        if not entry.wordings:
            print(f"  no wording; agents said, for example: {_line(next(iter(entry.examples), ''))}")


@app.command()
def approve(
    directory: Directory,
    actions: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these actions.")] = None,
    flagged: Annotated[
        bool, typer.Option("--flagged", help="Also those that state a price, a discount, a date or a promise.")
    ] = False,
) -> None:
    """Approve the proposed wordings. Customers get no others."""
    from dialoop.tasks.logs.catalogue_flags import flags

    file = _open(directory)
    entries, approved, held = file.entries.actions, 0, []
    for unknown in sorted(set(actions or ()) - {entry.id for entry in entries}):
        raise InputError(f"No action has the id '{unknown}'. List them with: dialoop catalogue show {directory}")
    for number, entry in enumerate(entries):
        if not entry.banned and (not actions or entry.id in actions):
            texts = [text for text in entry.proposed if flagged or not flags(text)]
            held += [text for text in entry.proposed if text not in texts]
            approved += len(texts)
            file.approve(number, texts)
    _save(file)
    print(f"Approved {approved} wordings. The next model will use them: dialoop run {directory}")
    if held:
        print(f"Held back {len(held)}. If they are still true, approve them with --flagged:")
        print(*(f"  {_line(text)}" for text in held), sep="\n")
    menu = file.entries.catalogue([], []).menu
    banned = {entry.id for entry in entries if entry.banned}
    if silent := [action.name for action in menu.actions if not action.usable and action.id not in banned]:
        print(
            f"The bot cannot use {len(silent)} of its {len(menu.actions)} actions until they have an approved wording:"
        )
        print(*(f"  {name}" for name in silent), sep="\n")


@app.command()
def pull(directory: Directory) -> None:
    """Add to catalogue.yaml the actions that the last run mined elsewhere, such as in a cluster."""
    from dialoop.core.settings.project import open_project
    from dialoop.pipeline.store import ArtifactStore
    from dialoop.tasks.logs.catalogue_file import CatalogueFile, Entries

    if not (folders := ArtifactStore(open_project(directory)).latest("catalogue")):
        raise InputError(f"No run has mined actions yet. Start one with: dialoop run {directory} --until catalogue")
    file = CatalogueFile(directory)
    known = {entry.id for entry in file.entries.actions}
    mined = Entries.model_validate_json((folders[0] / "entries.json").read_bytes())
    new = [entry for entry in mined.actions if entry.id not in known]
    for entry in new:
        file.add(entry)
    _save(file)
    print(f"Added {len(new)} actions to {file.path}.")


def _open(directory: Path) -> "CatalogueFile":
    from dialoop.tasks.logs.catalogue_file import CatalogueFile

    if not (file := CatalogueFile(directory)).path.exists():
        raise InputError(
            f"{file.path} does not exist. Mine the actions with: dialoop run {directory} --until catalogue"
        )
    return file


def _save(file: "CatalogueFile") -> None:
    try:
        file.save()
    except OSError as error:
        raise InputError(f"{file.path} cannot be written: {error.strerror}.") from None


def _line(text: str) -> str:
    """With its flags, and without control characters, which a terminal would obey."""
    from dialoop.tasks.logs.catalogue_flags import flags

    printable = "".join(char if char.isprintable() else " " for char in text)
    return f"{printable}  [check: {', '.join(found)}]" if (found := flags(text)) else printable

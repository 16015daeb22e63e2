"""Asks `dialoop chat`'s user what a bargaining bot is to sell."""

from typing import TYPE_CHECKING, Any

import typer

from dialoop.core.errors import InputError

if TYPE_CHECKING:
    from dialoop.serving.embedded import Bot


def ask_context(bot: "Bot") -> dict[str, Any]:
    """The context of this session's conversations; other bots need none."""
    if bot.model.manifest.family != "bargain":
        return {}
    from dialoop.tasks.bargain.listing import Listing, write_price

    example = Listing.of(bot.model.examples[0].context)
    typer.echo(
        f"What is the bot selling? Enter alone takes an example: {example.title}, ${write_price(example.list_price)}."
    )
    if not (title := _ask("Title")):
        return example.context
    words = {"title": title, "description": _ask("Description (optional)"), "category": _ask("Category (optional)")}
    while True:
        prices = {"list_price": _ask("List price"), "floor_price": _ask("Floor price (optional)") or None}
        try:
            return Listing.of(words | prices).context
        except InputError as error:
            typer.secho(str(error).removeprefix("context").lstrip(".: "), fg="red")


def _ask(question: str) -> str:
    try:
        return input(f"{question}: ").strip()
    except (EOFError, KeyboardInterrupt):
        typer.echo()
        raise typer.Exit from None

"""dialoop chat."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from dialoop.cli.listing import ask_context
from dialoop.cli.output import Directory

if TYPE_CHECKING:
    from dialoop.serving.embedded import Bot
    from dialoop.serving.messages import Alternative

_COMMANDS = "/why shows the alternatives weighed, /new starts again, /help repeats this, /quit or Ctrl-D leaves."


def chat(
    folder: Directory,
    alias: Annotated[str, typer.Option(help="The model to talk to: champion, challenger or candidate.")] = "champion",
) -> None:
    """Talk to a model in the terminal, with its active skill shown. Nothing is recorded."""
    from dialoop.core.errors import InputError
    from dialoop.serving.embedded import load
    from dialoop.serving.notation import read_line, write_acts

    bot = load(folder, alias)
    context = ask_context(bot)
    conversation = bot.conversation(context)
    weighed: list[Alternative] = []
    _introduce(bot)
    for line in _lines():
        if line in ("/quit", "/exit"):
            return
        if line == "/new":
            conversation, weighed = bot.conversation(context), []
            _show("A new conversation.", dim=True)
        elif line == "/why":
            for each in weighed:
                _show(f"  {each.preference:4.0%}  {each.action}", dim=True)
        elif line.startswith("/"):
            _introduce(bot)
        else:
            message = read_line(line, bot.model.examples)
            try:
                answer = conversation.send(message.text, message.acts)
            except InputError as error:
                _show(str(error), fg="red")
                continue
            if not message.acts and not any(each.text for each in bot.model.examples):
                _show("This bot reads acts, and that line has none. /help shows some.", fg="yellow")
            weighed = answer.alternatives or []
            _show(f"bot> {answer.text}", bold=True)
            _show(f"     skill: {answer.skill} | {write_acts(answer.acts) or answer.action}", fg="cyan")
            for kind, value in answer.captured.items():
                _show(f"     captured {kind}: {value}", fg="green")
            if answer.done or answer.handoff:
                ending = "A person would take over here." if answer.handoff else "The conversation is over."
                _show(f"{ending} Your next message starts a new one.", dim=True)
                conversation = bot.conversation(context)


def _introduce(bot: "Bot") -> None:
    from dialoop.serving.notation import write_line

    examples = bot.model.examples
    form = "what a customer would" if any(each.text for each in examples) else "dialogue acts, with ';' between them"
    _show(f"This is the {bot.arm}, version {bot.version}. Type {form}. For example:")
    for typed in filter(None, map(write_line, examples[:5])):
        _show(f"  {typed}", fg="cyan")
    _show(_COMMANDS, dim=True)


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  # gives `input` line editing and history
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("you> ").strip()
            if not sys.stdin.isatty():
                _show(line)
            if line:
                yield line
    typer.echo()


def _show(text: str, *, fg: str | None = None, bold: bool | None = None, dim: bool | None = None) -> None:
    """A reply can echo what was typed, and control characters would command the terminal."""
    typer.secho("".join(each if each.isprintable() else " " for each in text), fg=fg, bold=bold, dim=dim)

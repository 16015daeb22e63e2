"""Keeps the tables in docs/configuration.md true. `python -m tests.cli.test_reference` writes them anew."""

import inspect
import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from pydantic_core import to_jsonable_python

from dialoop.cli.main import build_app
from dialoop.core.settings.project import Settings
from dialoop.core.settings.section import Section

PAGE = Path(__file__).parents[2] / "docs" / "configuration.md"
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def usage(parameter):
    if parameter.param_type_name == "argument":
        text = parameter.metavar or parameter.name.upper()
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.opts[0][2:].upper()}"
        text = parameter.opts[0] + value
    return (text if parameter.required else f"[{text}]") + "..." * parameter.multiple


def commands(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield row(f"`{' '.join([prefix, name, *map(usage, command.params)])}`", command.help.split("\n\n")[0])


def choices(annotation):
    if get_origin(annotation) is Literal:
        return [f"`{choice}`" for choice in get_args(annotation)]
    return [choice for inner in get_args(annotation) for choice in choices(inner)]


def settings(section, prefix):
    fields = section.model_fields
    children = {key: field for key, field in fields.items() if isinstance(field.default, Section)}
    yield from ["| Setting | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for key, field in fields.items():
        if key not in children:
            assert field.description, f"{prefix}{key} has no docstring"
            default = None if field.is_required() else to_jsonable_python(field.get_default(call_default_factory=True))
            shown = "required" if field.is_required() else f"`{json.dumps(default)}`"
            bounds = [
                f"{sign} {getattr(rule, name):,}"
                for rule in field.metadata
                for name, sign in BOUNDS.items()
                if hasattr(rule, name)
            ]
            yield row(f"`{prefix}{key}`", shown, ", ".join([*choices(field.annotation), *bounds]), field.description)
    for key, field in children.items():
        yield from ["", f"### `{prefix}{key}`", "", inspect.getdoc(field.default), ""]
        yield from settings(type(field.default), f"{prefix}{key}.")


def refreshed(page):
    tables = {
        "commands": ["| Command | Does |", "|---|---|", *commands(typer.main.get_command(build_app()), "dialoop")],
        "settings": list(settings(Settings, "")),
    }
    page, count = re.subn(
        r"<!-- (\w+) -->.*?<!-- /\1 -->",
        lambda match: "\n".join([f"<!-- {match[1]} -->", *tables[match[1]], f"<!-- /{match[1]} -->"]),
        page,
        flags=re.DOTALL,
    )
    assert count == len(tables)
    return page


def test_the_page_lists_every_command_and_setting_as_they_are():
    page = PAGE.read_text(encoding="utf-8")
    assert page == refreshed(page), "Run: uv run python -m tests.cli.test_reference"


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

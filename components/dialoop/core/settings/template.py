"""A new dialoop.yaml: the given values, and every other setting of the task as a commented-out default."""

import inspect
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from dialoop.core.errors import InputError
from dialoop.core.settings.project import FILE_NAME, Settings, check
from dialoop.core.settings.section import Section

DEMO_FOLDER = Path("dialoop-demo")
_WIDTH = 110
_HEADER = "# dialoop project. A setting that is commented out has the value shown; remove its '#' to change it."
_SLOTS_ONLY = {"simulator", "evaluation", "data.database", "data.schema_file", "data.dialogues"}
_SLOTS_ONLY |= {"understanding", "generation"}
_LOGS_ONLY = {"mapping", "actions", "rules", "offline"}
_NOT_SLOTS = _LOGS_ONLY | {"bargain"}
_UNUSED = {
    "ecommerce": _NOT_SLOTS | {"data.paths", "data.database", "data.schema_file"},
    "multiwoz": _NOT_SLOTS | {"data.schema_file", "data.dialogues"},
    "slots": _NOT_SLOTS,
    "logs": _SLOTS_ONLY | {"bargain"},
    "bargain": _SLOTS_ONLY | _LOGS_ONLY | {"training", "comparison", "encoder.shards"},
}


def refuse_existing(root: Path) -> None:
    if (root / FILE_NAME).exists():
        raise InputError(f"{root / FILE_NAME} already exists. Edit it, or choose another folder.")


def write_project(root: Path, given: Mapping[str, Any]) -> Path:
    """Create the folder and its dialoop.yaml. The project is named after the folder."""
    given = {"name": project_name(root), **given}
    path = root / FILE_NAME
    text = render(check(Settings, given, str(path)), given)
    refuse_existing(root)
    try:
        root.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another folder.") from None
    return path


def project_name(root: Path) -> str:
    letters = unicodedata.normalize("NFKD", root.resolve().name).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", letters.lower()))[:40].rstrip("-") or "dialoop"


def render(settings: Settings, given: Mapping[str, Any]) -> str:
    return "\n".join([_HEADER, "", *_lines(settings, given, "", _UNUSED[settings.task])]) + "\n"


def _lines(section: Section, given: Mapping[str, Any], prefix: str, unused: set[str]) -> Iterator[str]:
    values = section.model_dump(mode="json")
    for key, field in type(section).model_fields.items():
        if prefix + key in unused:
            continue
        if isinstance(child := getattr(section, key), Section):
            yield from ([] if prefix else [""])
            yield from _comment(field.description or inspect.getdoc(child))
            yield f"{key}:"
            yield from (f"  {line}" for line in _lines(child, given.get(key) or {}, f"{prefix}{key}.", unused))
        else:
            yield from _comment(field.description)
            entry = yaml.safe_dump({key: values[key]}, sort_keys=False, allow_unicode=True, width=_WIDTH)
            yield from (line if key in given else f"#{line}" for line in entry.splitlines())


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(" ".join((text or "").split()), _WIDTH, initial_indent="# ", subsequent_indent="# ")

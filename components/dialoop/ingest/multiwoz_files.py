"""Finds and parses the files of MultiWOZ 2.2 and 2.1, in folders and zip archives."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from dialoop.core.errors import InputError

MAX_FILE_BYTES = 2 << 30  # the official data.json has 0.4 GB
_SPLITS = {"train": "train", "dev": "validation", "val": "validation", "test": "test"}
_LISTS = {"vallistfile": "validation", "testlistfile": "test"}
Annotation = dict[str, list[tuple[str, str]]]


class FrameState(BaseModel):
    active_intent: str = "NONE"
    requested_slots: list[str] = []
    slot_values: dict[str, list[str]] = {}


class Frame(BaseModel):
    state: FrameState | None = None


class Turn(BaseModel):
    speaker: str = Field(pattern="(?i)^(user|system)$")
    utterance: str
    frames: list[Frame] = []


class Dialogue(BaseModel):
    """Version 2.2."""

    dialogue_id: str
    turns: list[Turn]


class Acts(BaseModel):
    dialog_act: Annotation | None = None


class Entry(Acts):
    text: str


class Log(BaseModel):
    """Version 2.1."""

    goal: dict[str, Any] = {}
    log: list[Entry]


_DIALOGUES, _LOGS = TypeAdapter(list[Dialogue]), TypeAdapter(dict[str, Log])
_ACTS = TypeAdapter(dict[str, dict[int, Acts]])


@dataclass
class Release:
    """All that the files held, by dialogue id without '.json'."""

    dialogues: dict[str, Dialogue] = field(default_factory=dict)
    logs: dict[str, Log] = field(default_factory=dict)
    acts: dict[str, dict[int, Acts]] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)

    def add(self, path: Path) -> None:
        """A file that is named must be MultiWOZ's. Of a folder or archive, the files with its names are read."""
        if not path.exists():
            raise InputError(f"{path} does not exist. Check data.paths in dialoop.yaml.")
        found = False
        for name, content in _files(path):
            found = True
            try:
                self._parse(name, content.removeprefix(b"\xef\xbb\xbf"))
            except ValidationError as error:
                fault = error.errors()[0]
                where = "/".join(map(str, fault["loc"])) or "the top"
                raise InputError(f"{name} is not in a MultiWOZ format. At {where}: {fault['msg']}.") from None
            except ValueError as error:
                raise InputError(f"{name} is not whole, valid JSON ({error}). Download or copy it again.") from None
        if not found:
            raise InputError(f"{path} holds no MultiWOZ file: dialogues_NNN.json, or 2.1's data.json or val.json.")

    def _parse(self, name: PurePath, content: bytes) -> None:
        stem = name.name.lower().partition(".")[0]
        if stem in _LISTS:
            self.splits |= dict.fromkeys(map(_id, content.decode().split()), _LISTS[stem])
            return
        parsed = from_json(content)
        if stem == "dialog_acts":
            self.acts |= {_id(key): turns for key, turns in _ACTS.validate_python(parsed).items()}
            return
        if isinstance(parsed, list):
            dialogues = {_id(dialogue.dialogue_id): dialogue for dialogue in _DIALOGUES.validate_python(parsed)}
            self.dialogues |= dialogues
            ids, split = list(dialogues), _SPLITS.get(name.parent.name.lower())
        else:
            logs = {_id(key): log for key, log in _LOGS.validate_python(parsed).items()}
            self.logs |= logs
            ids, split = list(logs), _SPLITS.get(stem)
        if not ids:
            raise InputError(f"{name} holds no dialogues.")
        self.splits |= dict.fromkeys(ids, split) if split else {}


def _id(name: str) -> str:
    return name.strip().removesuffix(".json")


def _wanted(path: PurePath) -> bool:
    name = path.name.lower()
    stem = name.partition(".")[0]
    known = stem.startswith(("dialogues_", "multiwoz")) or stem in {"data", *_SPLITS, *_LISTS}
    return name == "dialog_acts.json" or (known and (name.endswith((".json", ".zip")) or stem in _LISTS))


def _files(path: Path) -> Iterator[tuple[PurePath, bytes]]:
    for file in sorted(filter(_wanted, path.rglob("*"))) if path.is_dir() else [path]:
        try:
            if file.suffix.lower() != ".zip":
                _check_size(file, file.stat().st_size)
                yield file, file.read_bytes()
                continue
            with zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    if _wanted(name := file / member.filename) and name.suffix != ".zip":
                        _check_size(name, member.file_size)
                        yield name, archive.read(member)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{file} cannot be read ({error}). Download or copy it again.") from None


def _check_size(name: PurePath, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}. Split it.")

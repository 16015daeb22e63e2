"""catalogue.yaml, the user's copy of the catalogue. dialoop adds to it, and keeps every edit and comment."""

import io
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from uuid import uuid4

from pydantic import BeforeValidator, Field, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from dialoop.core.errors import InputError
from dialoop.core.settings.project import check
from dialoop.core.settings.section import Section
from dialoop.tasks.logs.catalogue import Action, Catalogue, Menu, Wording
from dialoop.tasks.logs.catalogue_flags import asks_for_contact, flags
from dialoop.text.redaction import PLACEHOLDERS

FILE_NAME = "catalogue.yaml"
HANDOFF = "Let me pass you to a colleague who can help with that."
_NEW = f"""\
# The bot's actions, mined from your logs. Your edits and the ids survive retraining.
#
#   rename   change `name`; keep `id`
#   reword   edit, add or delete lines under `approved` and `proposed`
#   approve  customers get only the lines under `approved`; `dialoop catalogue approve DIR` moves them there
#   ban      banned: true
#   merge    merge_into: the id of the other action
#   cost     cost: 0.05 is taken from the reward at each use
#   add      a new entry with an `id` and `proposed` wordings, and no examples
#
# The examples tell later runs which turns belong to an action. To mine afresh, delete this file.
format: 1
handoff: {HANDOFF}
actions: []
"""


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_lines(value: Any) -> Any:
    lines = [] if value is None else value if isinstance(value, list | tuple) else [value]
    if any(isinstance(line, dict) for line in lines):
        raise ValueError("a line with a colon in it must be in quotation marks")
    return [_as_text(line) for line in lines]


Name = Annotated[str, BeforeValidator(_as_text), Field(pattern=r"\S")]
Lines = Annotated[tuple[Name, ...], BeforeValidator(_as_lines)]


class Entry(Section):
    id: Name
    name: Name | None = None
    banned: bool = False
    cost: float = Field(0, ge=0)
    contact_request: bool = False
    closing: bool | None = None
    merge_into: Name | None = None
    approved: Lines = ()
    proposed: Lines = ()
    examples: Lines = ()

    @property
    def wordings(self) -> tuple[str, ...]:
        return self.approved + self.proposed


class Entries(Section):
    """What the file says, checked."""

    format: Literal[1] = 1
    handoff: Name = HANDOFF
    actions: tuple[Entry, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        kept = [entry.name or entry.id for entry in self.actions if not entry.merge_into]
        for what, values in (("id", [entry.id for entry in self.actions]), ("name", [*kept, "handoff"])):
            for value in (value for value in values if values.count(value) > 1):
                raise ValueError(f"the {what} '{value}' is taken; give the action another, or use merge_into")
        for entry in self.actions:
            self.target(entry)
            for wording in (wording for wording in entry.wordings if any(map(wording.__contains__, PLACEHOLDERS))):
                raise ValueError(f"'{wording}' of '{entry.id}' holds a placeholder, which customers would see as it is")
        return self

    def target(self, entry: Entry) -> Entry:
        """The action that an entry is merged into, or itself."""
        by_id, start = {other.id: other for other in self.actions}, entry.id
        for _ in by_id:
            if not entry.merge_into:
                return entry
            if entry.merge_into not in by_id:
                raise ValueError(f"'{entry.id}' has merge_into '{entry.merge_into}', but no action has that id")
            entry = by_id[entry.merge_into]
        raise ValueError(f"merge_into leads in a circle from '{start}'")

    def catalogue(self, owners: Iterable[int], intents: list[str]) -> Catalogue:
        """`owners` has, for each prototype, the number of its entry."""
        kept = [entry for entry in self.actions if not entry.merge_into]
        places = [kept.index(self.target(entry)) for entry in self.actions]
        reviewed = any(entry.approved for entry in self.actions if not (entry.banned or self.target(entry).banned))
        actions, wordings = [], []
        for place, entry in enumerate(kept):
            merged = [other for other, at in zip(self.actions, places, strict=True) if at == place and other != entry]
            parts = [] if entry.banned else [part for part in (entry, *merged) if not part.banned]
            approved = [text for part in parts for text in part.approved]
            texts = dict.fromkeys(text for part in parts for text in part.wordings)
            wordings.append([Wording(text=text, approved=text in approved) for text in texts])
            actions.append(
                Action(
                    id=entry.id,
                    name=entry.name or entry.id,
                    cost=entry.cost,
                    contact_request=any(map(_requests_contact, (entry, *merged))),
                    closing=entry.closing,
                    usable=bool(approved if reviewed else texts),
                )
            )
        menu = Menu(actions=actions, intents=intents, prototypes=[places[owner] for owner in owners])
        return Catalogue(menu=menu, wordings=wordings, handoff=self.handoff)


def _requests_contact(entry: Entry) -> bool:
    """A wording that plainly asks for a contact counts towards the cap, whichever action it was put under."""
    return entry.contact_request or any(map(asks_for_contact, entry.wordings))


class CatalogueFile:
    def __init__(self, root: Path) -> None:
        self.path = root / FILE_NAME
        self._yaml = YAML()
        self._yaml.indent(mapping=2, sequence=4, offset=2)
        self._yaml.width, self._yaml.preserve_quotes = 100_000, True
        try:
            self._found = self.path.read_bytes() if self.path.exists() else None
            self._document = self._yaml.load(self._found or _NEW) or self._yaml.load(_NEW)
        except (OSError, YAMLError) as error:
            raise InputError(f"{self.path} cannot be read as YAML: {error}") from None
        if isinstance(self._document, dict) and not self._document.get("actions"):
            self._document["actions"] = CommentedSeq()
        self._original = self.entries

    @property
    def entries(self) -> Entries:
        return check(Entries, self._document, str(self.path))

    def unused_id(self, name: str) -> str:
        taken, stem = {entry.id for entry in self.entries.actions}, re.sub(r"\W+", "-", name)
        return next(it for it in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if it not in taken)

    def add(self, entry: Entry) -> None:
        stored = CommentedMap(entry.model_dump(mode="json", exclude_none=True))
        stored.update(approved=_flagged(entry.approved), proposed=_flagged(entry.proposed))
        self._document["actions"].append(stored)

    def fill(self, number: int, key: Literal["proposed", "examples"], lines: list[str]) -> None:
        self._document["actions"][number][key] = _flagged(lines) if key == "proposed" else lines

    def approve(self, number: int, texts: Collection[str]) -> None:
        entry, stored = self.entries.actions[number], self._document["actions"][number]
        for text in texts:
            _move(text, entry, stored)

    def save(self) -> None:
        """All or nothing, and not over an edit that was made meanwhile."""
        if self.entries == self._original:
            return
        if (self.path.read_bytes() if self.path.exists() else None) != self._found:
            raise InputError(f"{self.path} was changed while dialoop was reading it. Run the command again.")
        text, target = io.StringIO(), self.path.resolve()
        self._yaml.dump(self._document, text)
        draft = target.with_name(f".{FILE_NAME}.{uuid4().hex}")
        draft.write_text(text.getvalue(), encoding="utf-8")
        draft.replace(target)


def _move(text: str, entry: Entry, stored: Any) -> None:
    """From `proposed` to `approved`, with its comment."""
    for key in ("approved", "proposed"):
        if not isinstance(stored.get(key), CommentedSeq) or not stored[key]:
            stored[key] = CommentedSeq(getattr(entry, key) if not isinstance(stored.get(key), list) else ())
    approved, proposed = stored["approved"], stored["proposed"]
    place = [str(line) for line in proposed].index(text)
    comment = proposed.ca.items.get(place)
    approved.append(proposed.pop(place))
    if comment:
        approved.ca.items[len(approved) - 1] = comment


def _flagged(wordings: Sequence[str]) -> CommentedSeq:
    lines = CommentedSeq(wordings)
    for place, wording in enumerate(wordings):
        if found := flags(wording):
            lines.yaml_add_eol_comment(f"check: {', '.join(found)}", place, column=0)
    return lines


def drop_examples(root: Path, texts: Collection[str]) -> None:
    """Take forgotten people's turns out of the examples. A wording is nobody's: many customers were sent it."""
    file = CatalogueFile(root)
    for number, entry in enumerate(file.entries.actions):
        kept = [example for example in entry.examples if example not in texts or example in entry.wordings]
        if len(kept) < len(entry.examples):
            file.fill(number, "examples", kept)
    file.save()

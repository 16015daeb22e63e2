"""A slot-filling task as data: its domains, their slots, and the rows that can be found and booked."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from dialoop.core.settings.section import Section

MAX_DOMAINS = 16
MAX_SLOTS = 16
BUILTIN = Path(__file__).parent / "builtin"
Role = Literal["search", "required", "attribute", "detail", "concession"]


class Slot(Section):
    roles: tuple[Role, ...] = Field(min_length=1)
    column: str | None = None  # of the table; the slot's own name if null
    values: tuple[str, ...] = ()  # for a slot that is not in the table; a concession's go from least to most
    values_from: tuple[str, ...] = ()  # domains whose rows' names are further values
    time: Literal["any", "from", "until"] | None = None  # holds HH:MM; rows match from, or until, the user's time
    default: str | None = None  # for rows that lack the column
    aliases: dict[str, str] = Field(default_factory=dict)
    label: str | None = None  # how replies name the slot
    words: tuple[str, ...] = ()  # what else people call it
    phrases: tuple[str, ...] = ()  # how users give it; {} is the value
    sayings: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # how they give a value without naming it
    questions: tuple[str, ...] = ()  # how they ask for it

    @property
    def searchable(self) -> bool:
        return "search" in self.roles or "required" in self.roles

    @property
    def in_table(self) -> bool:
        return not self.values and self.time != "any"

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        if {"detail", "concession"} & set(self.roles) and (len(self.roles) > 1 or self.in_table):
            raise ValueError("a detail or concession has no other role, and lists its values (or has 'time: any')")
        if "attribute" in self.roles and not self.in_table:
            raise ValueError("an attribute is read from the table, so it cannot list values")
        if self.values_from and not self.values:
            raise ValueError("'values_from' adds to 'values', so list at least one")
        if bad := [phrase for phrase in self.phrases if phrase.count("{}") != 1]:
            raise ValueError(f"the phrase '{bad[0]}' needs one {{}}, where the value goes")
        return self


class Domain(Section):
    slots: dict[str, Slot] = Field(min_length=1, max_length=MAX_SLOTS)
    table: str | None = None  # a CSV, JSON, XLSX or Parquet file in the database folder
    rows: tuple[dict[str, str], ...] = ()  # or the rows themselves, by slot
    key: str | None = None  # the slot that names a row
    offer: bool = False  # users expect a row to be recommended
    book: float = Field(0, ge=0, le=1)  # the share of users who book
    weight: float = Field(1, gt=0)  # how often it is in a goal, against the other domains
    concession_cost: float = Field(0.06, ge=0)  # of each step up, where success is worth 1
    booking: str = "booking"  # what replies call a booking
    words: tuple[str, ...] = ()  # what else people call it
    openers: tuple[str, ...] = ()  # how users bring it up

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        if (self.table is None) == (not self.rows):
            raise ValueError("give either 'table' or 'rows'")
        if self.key is not None and not (self.key in self.slots and self.slots[self.key].in_table):
            raise ValueError(f"the key '{self.key}' is not one of the slots in the table")
        if self.offer and self.key is None:
            raise ValueError("'offer' needs a 'key' to name a row by")
        if reserved := {"ref", "choice"} & self.slots.keys():
            raise ValueError(f"the slot name '{reserved.pop()}' is reserved")
        if sum("concession" in slot.roles for slot in self.slots.values()) > 1:
            raise ValueError("a domain has at most one concession")
        if not self.book and any({"detail", "concession"} & set(slot.roles) for slot in self.slots.values()):
            raise ValueError("details and concessions belong to a booking, so set 'book' above 0")
        if not self.book and not self.offer and all("attribute" not in slot.roles for slot in self.slots.values()):
            raise ValueError("users have nothing to come for: add an attribute, 'offer' or 'book'")
        return self


class Schema(Section):
    domains: dict[str, Domain] = Field(min_length=1, max_length=MAX_DOMAINS)
    goal_sizes: tuple[float, float, float] = (0.4, 0.45, 0.15)  # the shares of goals with 1, 2 and 3 domains

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        named = {
            name for domain in self.domains.values() for slot in domain.slots.values() for name in slot.values_from
        }
        if unknown := named - {name for name, domain in self.domains.items() if domain.offer}:
            raise ValueError(f"'values_from' names '{unknown.pop()}', which is not a domain with 'offer'")
        return self

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "schema.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "schema.json").write_text(self.model_dump_json(exclude_defaults=True), encoding="utf-8")

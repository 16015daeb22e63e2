"""Reads CraigslistBargain (He et al. 2018) in its official format, cocoa's JSON."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from dialoop.core.errors import InputError
from dialoop.core.findings import Findings
from dialoop.core.records import Corpus, assign_splits
from dialoop.tasks.bargain.listing import HIGHEST_PRICE, Listing, write_price
from dialoop.text.redaction import redact

TEST_FILE = ("craigslist_bargain", "test.json")
# Of the official test set's sorted uuids. Other splits of this corpus also have a file named test.json.
_TEST_DIGEST = "dbb0fab6dadd5a7b6b4863fc232ae8b8aa1b34f88577180b1ba83213c42cbf03"
_MAX_FILE_BYTES = 1 << 30  # the official train.json is far smaller
_MISTYPED = 2  # a deal at more than this many times the list price is a slip of the keyboard


class _Item(BaseModel):
    title: str = Field(alias="Title")
    description: list[str] | str = Field("", alias="Description")
    category: str = Field("", alias="Category")
    list_price: float = Field(alias="Price", ge=0.01, le=HIGHEST_PRICE)


class _Person(BaseModel):
    role: Literal["buyer", "seller"] = Field(alias="Role")


class _Side(BaseModel):
    personal: _Person
    item: _Item


class _Scenario(BaseModel):
    kbs: tuple[_Side, _Side]


class _Offer(BaseModel):
    price: float | None = None


class _Event(BaseModel):
    agent: int = Field(ge=0, le=1)
    action: str
    data: str | _Offer | None = None


class _Dialogue(BaseModel):
    uuid: str
    scenario: _Scenario
    events: list[_Event]

    @property
    def item(self) -> _Item:
        """The seller's copy; the buyer saw less of the description."""
        return max(self.scenario.kbs, key=lambda side: side.personal.role == "seller").item

    @property
    def listing_key(self) -> str:
        return f"{unicodedata.normalize('NFC', self.item.title)}\n{self.item.list_price}"


_DIALOGUES = TypeAdapter(list[_Dialogue])


def read_craigslist(paths: Iterable[Path]) -> tuple[Corpus, Findings]:
    """The official test set is the test split if it is given. Every other split is made by listing."""
    found: dict[str, _Dialogue] = {}
    official: dict[str, _Dialogue] = {}
    read, dropped = 0, Counter[str]()
    for file, dialogues in (each for path in paths for each in _files(path)):
        uuids = "\n".join(sorted(dialogue.uuid for dialogue in dialogues))
        is_test = file.parts[-2:] == TEST_FILE or hashlib.sha256(uuids.encode()).hexdigest() == _TEST_DIGEST
        read += len(dialogues)
        for dialogue in dialogues:
            (official if is_test else found).setdefault(dialogue.uuid, dialogue)
    tested = {dialogue.listing_key for dialogue in official.values()}
    dropped["were repeats"] = read - len(found := found | official)
    splits = assign_splits((each.listing_key for each in found.values()), (0.1, 0) if official else (0.1, 0.15))
    conversations, turns = [], []
    for dialogue, split in zip(found.values(), splits, strict=True):
        own, price = _turns(dialogue)
        if not own or (dialogue.uuid not in official and dialogue.listing_key in tested):
            dropped["were about a listing of the test set" if own else "were empty"] += 1
            continue
        listing = Listing.of(dialogue.item.model_dump())
        share = price / listing.list_price
        conversations.append(
            {
                "conversation_id": dialogue.uuid,
                "split": "test" if dialogue.uuid in official else split,
                "source": "craigslist",
                "outcome": None if share > _MISTYPED else share,
                "segment": listing.category,
                "context": json.dumps(listing.context),
            }
        )
        turns += own
    sizes = Counter(each["split"] for each in conversations)
    notes = [
        f"{sizes['train']:,} dialogues train, {sizes['validation']:,} validate and {sizes['test']:,} test; "
        f"no listing is in two splits. The test split is {'the official one' if official else 'held out by listing'}.",
        *(f"{count:,} dialogues {reason}, and were left out." for reason, count in dropped.items() if count),
        "A dialogue's outcome is its price over the list price, and 0 without a deal.",
    ]
    return Corpus.from_rows(conversations, turns), Findings(notes=notes)


def _files(path: Path) -> Iterator[tuple[Path, list[_Dialogue]]]:
    """A file that is named must hold dialogues. Of a folder, every JSON file but the schema is read."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check data.paths in dialoop.yaml.")
    inside = (file for file in sorted(path.rglob("*")) if file.suffix.lower() == ".json" and file.is_file())
    files = [file for file in inside if file.name != "schema.json" and file.name[0] != "."] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no CraigslistBargain file, such as train.json.")
    for file in files:
        if file.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"{file} is larger than {_MAX_FILE_BYTES >> 30} GiB. Split it into several files.")
        try:
            yield file, _DIALOGUES.validate_python(json.loads(file.read_bytes()))
        except ValidationError as error:
            fault = error.errors()[0]
            where = "/".join(map(str, fault["loc"])) or "the top"
            raise InputError(f"{file} is not in CraigslistBargain's format. At {where}: {fault['msg']}.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file} is not one whole JSON list of dialogues ({error}).") from None


def _turns(dialogue: _Dialogue) -> tuple[list[dict[str, Any]], float]:
    """The events up to the first that ends the dialogue, and the price of the deal, or 0."""
    turns: list[dict[str, Any]] = []
    offers: dict[int, float] = {}
    for event in dialogue.events:
        text, acts = None, None
        if event.action == "message" and isinstance(event.data, str):
            text = redact(event.data).text
        elif event.action == "offer" and isinstance(event.data, _Offer) and event.data.price is not None:
            if 0 <= event.data.price <= HIGHEST_PRICE:
                offers[event.agent] = event.data.price
                acts = [["offer", "deal", "price", write_price(event.data.price)]]
        elif event.action in ("accept", "reject", "quit"):
            acts = [[event.action, "deal", "", ""]]
        if text or acts:
            speaker = "user" if dialogue.scenario.kbs[event.agent].personal.role == "buyer" else "agent"
            turns.append(
                {"conversation_id": dialogue.uuid, "turn": len(turns), "speaker": speaker, "text": text, "acts": acts}
            )
        if event.action in ("accept", "reject", "quit"):
            return turns, offers.get(1 - event.agent, 0) if event.action == "accept" else 0
    return turns, 0

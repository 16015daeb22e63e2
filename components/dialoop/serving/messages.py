"""The bodies of requests and answers, and their limits."""

import re
from typing import Annotated, Any, Self

import msgspec
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import from_json

from dialoop.core.dialogue import Act

MAX_BODY_BYTES = 128 * 1024
MAX_TEXT = 10_000
MAX_ACTS = 100
MAX_CONTEXT_BYTES = 32 * 1024
MAX_ID = 256
_CONTROL = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ufffd]"
)  # the last stands for any bytes that are not UTF-8, so ids would merge

_Word = Annotated[str, Field(max_length=500)]
_Acts = Annotated[list[tuple[_Word, _Word, _Word, _Word]], Field(max_length=MAX_ACTS)]


class Refusal(Exception):
    """A request that is answered with an error. Nothing was stored."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Problem(BaseModel):
    detail: str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            return cls.check(from_json(content or b"{}", allow_inf_nan=False))
        except ValueError as error:
            raise Refusal(422, f"The body is not JSON in UTF-8: {error}.") from None

    @classmethod
    def check(cls, given: object) -> Self:
        """The error names the fields, and repeats none of their values."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, each['loc']))[:80] or 'body'}: {each['msg']}" for each in error.errors()[:5]]
            raise Refusal(422, f"{'; '.join(faults)}. The fields are: {', '.join(cls.model_fields)}.") from None


class TurnRequest(Body):
    """The user's message. With neither text nor acts, the bot speaks first."""

    text: str | None = Field(None, max_length=MAX_TEXT)
    acts: _Acts | None = Field(None, description="[intent, domain, slot, value] each.")
    context: dict[str, Any] | None = Field(None, description="What the bot knows from the start; fixed at turn 0.")
    user_id: str | None = Field(None, max_length=MAX_ID, description="Keeps a user on one arm; fixed at turn 0.")

    @field_validator("context")
    @classmethod
    def _fits(cls, context: dict[str, Any] | None) -> dict[str, Any] | None:
        if len(msgspec.json.encode(context)) > MAX_CONTEXT_BYTES:
            raise ValueError(f"must be at most {MAX_CONTEXT_BYTES} bytes of JSON")
        return context


class OutcomeRequest(Body):
    value: float = Field(description="1 for a success and 0 for a failure, or an amount.", ge=-1e15, le=1e15)


class Alternative(BaseModel, frozen=True):
    action: str
    preference: float


class Answer(BaseModel, frozen=True):
    """The bot's reply."""

    text: str
    acts: list[Act]
    action: str = Field(description="The entry of the menu; 'other' where your own bot's reply matches none.")
    skill: str = Field(description="The skill that was active.")
    propensity: float = Field(description="The chance that this action would be picked, exploration included.")
    arm: str
    model_version: str
    done: bool = Field(description="This reply ends the conversation.")
    handoff: bool = Field(description="A person should take over.")
    captured: dict[str, str] = Field(description="Contact details found in the request. They are never stored.")
    alternatives: list[Alternative] | None = Field(None, description="With ?explain=true: what the model weighed.")


class BotReply(BaseModel, frozen=True):
    """What the user's own bot answers."""

    text: str = Field(min_length=1, max_length=MAX_TEXT)
    acts: _Acts | None = None
    done: bool | None = None
    handoff: bool | None = None


def check_conversation_id(conversation_id: str) -> str:
    if not 0 < len(conversation_id) <= MAX_ID or _CONTROL.search(conversation_id) or conversation_id in (".", ".."):
        raise Refusal(422, f"A conversation id has 1 to {MAX_ID} characters of UTF-8, and no control characters.")
    return conversation_id


def check_turn_number(given: str, max_turns: int) -> int:
    if not (given.isascii() and given.isdigit() and len(given) < 10 and int(given) < max_turns):
        raise Refusal(422, f"A turn's number runs from 0 to {max_turns - 1} (serving.max_turns).")
    return int(given)


def check_flag(given: str) -> bool:
    if given.lower() not in ("true", "1", "false", "0"):
        raise Refusal(422, "explain is true or false.")
    return given.lower() in ("true", "1")

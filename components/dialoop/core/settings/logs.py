"""Settings that say how to read chat exports and mine their actions."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator

from dialoop.core.settings.section import Section


def _spelt(value: Any) -> Any:
    """YAML reads 0, yes and true as numbers and truth values; here they are spellings."""
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value) if value == 0 or value else None


def _listed(values: Any) -> Any:
    return () if values is None else [_spelt(v) for v in (values if isinstance(values, list | tuple) else [values])]


Column = Annotated[str | None, BeforeValidator(_spelt)]
Spellings = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class MappingSettings(Section):
    """Which columns and roles of an export mean what. Letter case, spaces and punctuation in a name do not matter."""

    conversation: Column = None
    """The column of conversation ids."""
    speaker: Column = None
    """The column that says who wrote the message."""
    text: Column = None
    """The column of messages."""
    time: Column = None
    """The column of the time at which a message was sent."""
    date: Column = None
    """The column of days, where `time` holds only the time of day."""
    order: Column = None
    """A column that numbers the messages of a conversation."""
    message: Column = None
    """The column of message ids."""
    reply_to: Column = None
    """For threads with no conversation id: the column with the id of the message that is answered."""
    user: Column = None
    """The column of customer ids, which keeps a customer's conversations in one split."""
    segment: Column = None
    """A column by which the report breaks down its figures."""
    customers: Spellings = ()
    """The speakers who are customers, beside ordinary names such as customer, user and visitor."""
    agents: Spellings = ()
    """The speakers whose part is learned, beside ordinary names such as agent and bot. '*' is all others."""
    humans: Spellings = ()
    """The speakers who take over from a bot."""
    ignored: Spellings = ()
    """The speakers to leave out, beside ordinary names such as system and tool."""
    outcome: Column = None
    """The column of outcomes: yes or no, or an amount."""
    outcome_file: str | None = None
    """A second file that holds the outcomes."""
    outcome_id: Column = None
    """That file's column of conversation ids, if it has another name there."""
    outcome_rows: dict[str, Annotated[str, BeforeValidator(_spelt)]] = Field(default_factory=dict)
    """Take outcomes only from rows with these values, such as {role: customer}."""
    outcome_time: Column = None
    """The column of the time of the conversion."""
    successes: Spellings = ()
    """The outcomes that count as yes, where they are words of your own; all others are then no."""
    missing_outcome: Annotated[Literal["no", "unknown"] | None, BeforeValidator(_spelt)] = None
    """What a missing outcome means: no or unknown. If null: no where only successes are recorded, else unknown."""
    outcome_window_days: float = Field(0, ge=0, le=3650)
    """How long an outcome can take. Younger conversations are set aside: their outcomes are not used."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read 01/02/2024, where the file does not show it."""
    timezone: str = "UTC"
    """The zone of times that state none, such as Europe/Berlin."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of amounts such as 1,234, where the file does not show it."""

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"'{zone}' is not a time zone such as UTC or Europe/Berlin") from None
        return zone


class ActionSettings(Section):
    """Action mining. The actions themselves are edited in catalogue.yaml."""

    count: int | None = Field(None, ge=2, le=100)
    """How many actions to mine; if null, about 20, chosen from the data."""
    intents: int | None = Field(None, ge=2, le=100)
    """How many customer intents to mine; chosen from the data if null."""
    recurrence: int = Field(3, ge=2)
    """With how many customers agents must have used a wording before it is proposed as a reply."""

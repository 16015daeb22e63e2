"""A corpus as a row for each agent turn, and where each conversation's episode is cut.

No rule here reads an outcome, so a line that merely follows a conversion earns nothing by it.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.core.records import Corpus
from dialoop.tasks.logs.catalogue import Menu
from dialoop.tasks.logs.codebook import Reading
from dialoop.tasks.logs.task import HANDOFF
from dialoop.tasks.logs.utterances import SILENCE, Utterances

_CLOSING_SHARE = 0.85  # an action that is the agent's last word this often is a closing line
_CLOSING_DEPTH = 2  # a farewell may follow a closing line
_TURNS_AFTER_CONTACT = 3  # where agents usually go on for longer, getting a contact is not the goal
_CONVERSATION = pl.col("conversation_id")


@dataclass(frozen=True)
class Exchanges:
    """Every agent turn, in spoken order, with the customer's message before it."""

    table: pl.DataFrame  # the turn's columns, its conversation's split and outcome, `heard` and `answered`
    heard: Utterances
    action: Ints
    said: Floats  # the phase of the agent's own words
    last: Flags  # the conversation's last agent turn
    closing: Flags  # [actions]: the lines that only wrap up
    contact_ends: bool  # whether a contact is what the agents are after
    counted: Flags  # the turn is part of the episode, so it may take credit for the outcome


def exchanges_of(corpus: Corpus, reading: Reading, menu: Menu) -> Exchanges:
    """`reading` lines up with the corpus's turns."""
    speaker = pl.col("speaker")
    follows_user = (speaker.shift() == "user") & (_CONVERSATION.shift() == _CONVERSATION)
    facts = corpus.conversations.select("conversation_id", "split", "outcome", "outcome_at")
    table = (
        corpus.turns.with_row_index("row")
        .join(facts, on="conversation_id", how="left", maintain_order="left")
        .with_columns(
            heard=pl.when(follows_user).then(pl.col("text").shift()).otherwise(pl.lit("")),
            answered=(speaker.shift(-1) == "user") & (_CONVERSATION.shift(-1) == _CONVERSATION),
            taken_over=((speaker == "human") | pl.col("action").eq_missing(HANDOFF)).cum_max().over(_CONVERSATION),
            # A time before the conversation began is a date with no hour, and places nothing.
            converted=(pl.col("sent_at") > pl.col("outcome_at"))
            & (pl.col("outcome_at") >= pl.col("sent_at").min().over(_CONVERSATION)),
        )
        .filter(speaker == "agent")
    )
    rows = table["row"].to_numpy().astype(np.int64)
    before = Reading(
        reading.label[rows - 1], reading.phase[rows - 1], reading.content[rows - 1], reading.novel[rows - 1]
    )
    heard, action = Utterances.of(table["heard"], before), reading.label[rows]
    last = table["conversation_id"].is_last_distinct().to_numpy()
    train = (table["split"] == "train").to_numpy()

    contact_given = _from_then_on(heard.gives_contact, last)
    tails = np.bincount(dialogue_of(last)[contact_given & train])
    contact_ends = not tails.any() or bool(np.median(tails[tails > 0]) <= _TURNS_AFTER_CONTACT)
    over = (table["taken_over"] | table["converted"].fill_null(False)).to_numpy() | (contact_given & contact_ends)
    closing = _closing_lines(menu, action[train], last[train])
    counted = ~_from_then_on(over | closing[action], last)
    return Exchanges(table, heard, action, reading.phase[rows], last, closing, contact_ends, counted)


def usual_opener(exchanges: Exchanges) -> int | None:
    """The agents' most common first action, if they nearly always speak first."""
    first = np.roll(exchanges.last, 1) & (exchanges.table["split"] == "train").to_numpy()
    unprompted = exchanges.action[first & (exchanges.heard.intent == SILENCE)]
    return int(np.bincount(unprompted).argmax()) if len(unprompted) > 0.9 * first.sum() else None


def final_intents(exchanges: Exchanges) -> list[int]:
    """The intents that the agents nearly always answer with a closing line, even when no contact is given."""
    rows = (exchanges.table["split"] == "train").to_numpy() & ~exchanges.heard.gives_contact
    intent, closed = exchanges.heard.intent[rows], exchanges.closing[exchanges.action[rows]]
    return np.flatnonzero(np.bincount(intent, closed) > _CLOSING_SHARE * (np.bincount(intent) + 1)).tolist()


def dialogue_of(last: Flags) -> Ints:
    return np.cumsum(last, dtype=np.int64) - last


def _closing_lines(menu: Menu, action: Ints, last: Flags) -> Flags:
    closing = np.array([bool(entry.closing) for entry in menu.actions])
    may_close = np.array([entry.closing is None and not entry.contact_request for entry in menu.actions])
    uses = np.bincount(action, minlength=len(closing))
    for _ in range(_CLOSING_DEPTH):
        final = (last | np.roll(closing[action] & last, -1)) & ~np.roll(last, 1)  # a first reply wraps nothing up
        closing = closing | (may_close & (np.bincount(action, final, len(closing)) > _CLOSING_SHARE * uses))
    return closing


def _from_then_on(event: Flags, last: Flags) -> Flags:
    total = np.cumsum(event)
    return np.asarray(total > (total - event)[np.roll(last, 1)][dialogue_of(last)])

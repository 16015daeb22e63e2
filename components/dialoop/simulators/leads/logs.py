"""Example chat exports, as a support tool would write them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import numpy as np
import polars as pl

from dialoop.core.protocols import Flags
from dialoop.simulators.drawing import draw
from dialoop.simulators.leads.bots import rule_bot
from dialoop.simulators.leads.chat import Answer, Prompt, converse, converse_with_insider
from dialoop.simulators.leads.dynamics import Customers, LeadWorld, Move, habits
from dialoop.simulators.leads.wording import Writer

_FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
_DAYS = 180


def example_logs(
    world: LeadWorld,
    conversations: int,
    seed: int = 0,
    *,
    agents: Literal["people", "rules"] = "people",
    varied: bool = False,
) -> pl.DataFrame:
    """A row for each message. A closing line follows every conversion and nothing else, so it looks like the cause."""
    random, writer = np.random.default_rng([seed, 1]), Writer(seed + 1, varied and agents == "people")

    def people(_: Sequence[Prompt], customers: Customers, keen: Flags) -> list[Answer]:
        return [Answer(writer.agent(Move(move))) for move in draw(habits(world, customers, keen), random).tolist()]

    if agents == "people":
        chats = converse_with_insider(world, people, conversations, seed, varied)
    else:
        chats = converse(world, rule_bot, conversations, seed, varied)
    conversation = pl.col("conversation_id")
    messages = chats.messages.with_columns(converted=conversation.replace_strict(chats.converted).cast(pl.Int8))
    closings = messages.filter(pl.col("converted") == 1).unique("conversation_id", maintain_order=True)
    lines = pl.Series([writer.agent(Move.closing) for _ in range(len(closings))], dtype=pl.String)
    messages = pl.concat([messages, closings.with_columns(role=pl.lit("agent"), text=lines)])
    seconds = conversation.rle_id().cast(pl.Int64) * _DAYS * 86_400 // conversations
    seconds += 20 * pl.int_range(pl.len()).over(conversation)
    return messages.sort("conversation_id", maintain_order=True).select(
        "conversation_id",
        user_id=conversation.str.replace("c", "u"),
        timestamp=(pl.lit(_FIRST_DAY) + pl.duration(seconds=seconds)).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        role="role",
        text="text",
        converted="converted",
        service="service",
    )

"""A world's customers in conversation with an agent or a bot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from dialoop.core.protocols import Flags
from dialoop.simulators.drawing import draw
from dialoop.simulators.leads.dynamics import CONTACTS, Customers, LeadWorld, Reply, hear, opening, react
from dialoop.simulators.leads.wording import SERVICES, Writer, understand


class Prompt(NamedTuple):
    conversation_id: str
    turn: int  # counts the bot's replies, from 0
    text: str


class Answer(NamedTuple):
    text: str
    done: bool = False  # the bot ends the conversation, or hands it off


Bot = Callable[[Sequence[Prompt]], Sequence[Answer]]
Insider = Callable[[Sequence[Prompt], Customers, Flags], Sequence[Answer]]  # also sees the customers, and who is keen


@dataclass(frozen=True)
class Chats:
    messages: pl.DataFrame  # conversation_id, role, text, service; in order within a conversation
    converted: dict[str, bool]

    @property
    def rate(self) -> float:
        return sum(self.converted.values()) / len(self.converted)


def converse(world: LeadWorld, bot: Bot, conversations: int, seed: int = 0, varied: bool = False) -> Chats:
    """Let a bot talk to new customers. It is judged by its words alone."""
    return converse_with_insider(world, lambda prompts, *_: bot(prompts), conversations, seed, varied)


def converse_with_insider(world: LeadWorld, agent: Insider, conversations: int, seed: int, varied: bool) -> Chats:
    random, writer = np.random.default_rng(seed), Writer(seed, varied)
    kinds = random.choice(len(world.kinds), conversations, p=[kind.share for kind in world.kinds])
    customers, keen = opening(world, kinds), random.random(conversations) < world.keen
    ids = [f"c{seed}-{number:06}" for number in range(conversations)]
    services = dict(zip(ids, random.choice(SERVICES, conversations).tolist(), strict=True))
    prompts = [
        Prompt(name, 0, writer.opening(world.kinds[kind].name, services[name]))
        for name, kind in zip(ids, kinds, strict=True)
    ]
    rows = [(prompt.conversation_id, "customer", prompt.text) for prompt in prompts]
    converted = dict.fromkeys(ids, False)
    for turn in range(1, world.turns + 1):
        if not prompts:
            break
        answers = agent(prompts, customers, keen)
        chances, customers = react(world, customers, keen, understand([answer.text for answer in answers]))
        replies = np.where([answer.done for answer in answers], Reply.leave, draw(chances, random))
        stays, waiting = (replies < Reply.phone) & (turn < world.turns), []
        for (name, *_), answer, reply, staying in zip(prompts, answers, replies.tolist(), stays, strict=True):
            rows.append((name, "agent", answer.text))
            converted[name] = reply in CONTACTS
            if staying or converted[name]:
                rows.append((name, "customer", writer.customer(Reply(reply))))
            if staying:
                waiting.append(Prompt(name, turn, rows[-1][2]))
        prompts, customers, keen = (
            waiting,
            Customers(*(field[stays] for field in hear(customers, replies))),
            keen[stays],
        )
    messages = pl.DataFrame(rows, schema=["conversation_id", "role", "text"], orient="row")
    messages = messages.with_columns(service=pl.col("conversation_id").replace_strict(services))
    return Chats(messages.sort("conversation_id", maintain_order=True), converted)

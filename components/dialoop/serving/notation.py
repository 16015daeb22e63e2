"""Dialogue acts as a person types them: `inform hotel area=north, stars=4; request hotel phone`."""

import re
from collections.abc import Sequence
from itertools import groupby

from dialoop.core.dialogue import Act, Message

_CLAUSE = re.compile(r"(inform|request)\s+([\w-]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_NOT_A_DOMAIN = {"a", "an", "the", "my", "me", "us", "you", "your", "for", "to", "some", "that", "this"}


def read_line(line: str, examples: Sequence[Message]) -> Message:
    """Acts if the whole line reads as acts and the bot's examples have any; otherwise text."""
    line = line.strip()
    acts = read_acts(line) if any(example.acts for example in examples) else None
    return Message(acts=acts) if acts else Message(text=line)


def read_acts(line: str) -> list[Act] | None:
    acts: list[Act] = []
    for clause in filter(None, map(str.strip, line.split(";"))):
        if clause.lower() == "bye":
            acts.append(("bye", "general", "", ""))
            continue
        if not (match := _CLAUSE.fullmatch(clause)) or match[2].lower() in _NOT_A_DOMAIN:
            return None
        intent, domain = match[1].lower(), match[2].lower()
        pairs: list[tuple[str, str]] = []
        for item in (match[3] or "").split(","):
            slot, equals, value = item.partition("=")
            if equals or intent == "request" or not (item.strip() or pairs):
                pairs.append((" ".join(slot.lower().split()), value))
            elif pairs:  # a comma inside a value
                pairs[-1] = pairs[-1][0], f"{pairs[-1][1]},{item}"
            else:
                return None
        acts += [(intent, domain, slot, value.strip(" ,")) for slot, value in pairs]
    return acts


def write_acts(acts: Sequence[Act]) -> str:
    clauses = []
    for (intent, domain), group in groupby(acts, key=lambda act: act[:2]):
        items = ", ".join(f"{slot}={value}" if value else slot for _, _, slot, value in group if slot)
        clauses.append(f"{intent} {'' if domain == 'general' else domain} {items}".strip())
    return "; ".join(clauses)


def write_line(message: Message) -> str:
    return message.text or write_acts(message.acts)

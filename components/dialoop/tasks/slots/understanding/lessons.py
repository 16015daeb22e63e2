"""What a reader learns from: messages with their acts and their setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from dialoop.core.dialogue import Act

# Dialogues that people wrote and labelled. The acts of served text came from an earlier reader.
HUMAN = ~pl.col("source").is_in(["served", "simulated"])
SAME, UNKNOWN = "same", "unknown"  # values: as in another domain; one that was given and could not be made out
SOCIAL = (  # intents of the domain "general" that only text has; the tracker sees none but "bye"
    *("bye", "thank", "greet", "affirm", "negate", "shrug", "another", "first", "second"),
    *("describe", "repeat", "help", "human", "drop", "chat"),
)


@dataclass(frozen=True)
class Lesson:
    text: str
    acts: Sequence[Act] | None
    setting: frozenset[str]
    elsewhere: frozenset[Act] = frozenset()  # labelled in other turns, so that saying it here too is no mistake
    complete: bool = True  # false where a corpus has no labels for small talk
    parts: Sequence[tuple[int, str]] = ()  # where each domain's words begin, if that is known and there are several


def setting(domain: str, before: Sequence[Act]) -> frozenset[str]:
    """What bears on a message's meaning: the domain in hand, and what the other side has just done."""
    facts = {f"in {domain}", *(intent for intent, _, _, _ in before)}
    facts |= {f"{intent} {slot}" for intent, _, slot, _ in before if intent in ("request", "offerbook")}
    return frozenset(facts)


def domain_after(domain: str, acts: Sequence[Act] | None) -> str:
    """A turn that touches the domain in hand and another one moves on to the other."""
    named = [act[1] for act in acts or () if act[1] not in ("general", domain)]
    return named[-1] if named else domain


def corpus_lessons(turns: pl.DataFrame, speaker: str) -> Iterator[Lesson]:
    """One for each of the speaker's turns, in order. Its acts are None where the corpus has none."""
    for spoken in turns.group_by("conversation_id", maintain_order=True).agg("speaker", "text", "acts").iter_rows():
        _, speakers, texts, labels = spoken
        acts = [None if each is None else [(i, d, s, v) for i, d, s, v in each] for each in labels]
        own = frozenset(act for who, each in zip(speakers, acts, strict=True) if who == speaker for act in each or ())
        domain, before = "", list[Act]()
        for who, text, said in zip(speakers, texts, acts, strict=True):
            if who == speaker:
                yield Lesson(text or "", said, setting(domain, before), own, complete=False)
            domain, before = domain_after(domain, said) if who == "user" else domain, said or []

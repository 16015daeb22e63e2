"""The `predict` step: the candidate's states and replies on MultiWOZ's test dialogues, for the standard evaluator.

The format is that of github.com/Tomiinek/MultiWOZ_Evaluation (Nekvinda and Dušek 2021).
"""

import json
import re
from collections.abc import Sequence
from typing import Any, cast

import polars as pl

from dialoop.agent.bundle import load_bundle
from dialoop.agent.slots import SlotAgent, tracked
from dialoop.core.dialogue import Act, Message
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.tasks.slots.generation.patterns import Pattern
from dialoop.tasks.slots.understanding.lessons import HUMAN
from dialoop.tasks.slots.understanding.lexicon import Lexicon, canonical
from dialoop.text.hardware import reproducible

State = dict[str, dict[str, str]]


def run(job: Job) -> None:
    agent = cast(SlotAgent, load_bundle(job.input("candidate")).agent)
    turns = Corpus.read(job.input("labelled")).where(HUMAN & (pl.col("split") == "test")).turns
    job.published["predictions"] = job.outputs["predictions"] / "predictions.json"
    with reproducible(job.settings.seed):
        job.published["predictions"].write_text(json.dumps(predict(agent, turns)), encoding="utf-8")


def predict(agent: SlotAgent, turns: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The bot reads each user turn as text and replies. The dialogue then goes on with the logged reply."""
    ontology, lexicon = agent.ontology, Lexicon(agent.ontology, "agent")
    grouped = turns.group_by("conversation_id", maintain_order=True).agg("text", "acts").iter_rows()
    dialogues = {name.lower().removesuffix(".json"): (texts, acts) for name, texts, acts in grouped}
    memories: dict[str, bytes | None] = dict.fromkeys(dialogues)
    states, offered = {name: State() for name in dialogues}, {name: dict[str, str]() for name in dialogues}
    found: dict[str, list[dict[str, Any]]] = {name: [] for name in dialogues}
    for at in range(0, max((len(texts) for texts, _ in dialogues.values()), default=0), 2):
        going = [name for name, (texts, _) in dialogues.items() if at + 1 < len(texts)]
        weighed = agent.consider(
            [memories[name] for name in going], [Message(dialogues[name][0][at]) for name in going]
        )
        for name, deliberation in zip(going, weighed, strict=True):
            reply = agent.say(deliberation, deliberation.action)
            pattern, active = Pattern.of(reply.acts, ontology), tracked([reply.memory])["active"][0]
            wording = pattern.wording(re.sub(r" ?\([^()]*\)", "", reply.text), lexicon, ontology)
            states[name] = _advance(states[name], deliberation.heard.acts, offered[name])
            domains = [ontology.names[active]] if active >= 0 else []
            found[name].append({"response": pattern.named(wording), "state": states[name], "active_domains": domains})
            logged = [(i, d, s, v) for i, d, s, v in dialogues[name][1][at + 1] or ()]
            named = [act for act in logged if act[2] == "name" and act[3]]
            offered[name] |= {act[1]: canonical(act, ontology) if len(named) == 1 else "" for act in named}
            memories[name] = agent.follow(deliberation, logged)
    return found


def _advance(before: State, heard: Sequence[Act], offered: dict[str, str]) -> State:
    """The corpus's states name the venue that a user takes up, and the venues that a taxi runs between."""
    state = {domain: dict(values) for domain, values in before.items()}
    for intent, domain, slot, value in heard:
        if offered.get(domain) and (slot.startswith("book ") or slot == "ref"):
            state.setdefault(domain, {})["name"] = offered[domain]
        if intent == "inform" and value:
            venue = value.removeprefix("the ") if domain == "taxi" else ""
            value = state.get(venue, {}).get("name") or offered.get(venue) or value
            state.setdefault(domain, {})[slot.replace(" ", "")] = value
    return state

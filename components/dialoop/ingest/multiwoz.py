"""Reads MultiWOZ 2.2 (Zang et al. 2020) and 2.1 (Eric et al. 2020) into one corpus, merged by dialogue id."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dialoop.core.errors import InputError
from dialoop.core.findings import Findings
from dialoop.core.records import Corpus, assign_splits
from dialoop.ingest.multiwoz_acts import DOMAINS, acts_from_states, convert, inferred_goal, slot_name, written_goal
from dialoop.ingest.multiwoz_files import Dialogue, Release

OFFICIAL_SIZES = {"train": 8420, "validation": 999, "test": 999}  # the least; releases differ by a few dialogues
TurnActs = list[list[str]] | None


def read_multiwoz(paths: Iterable[Path]) -> tuple[Corpus, Findings]:
    """Text comes from 2.2 and goals from 2.1. Acts come from 2.2's dialog_acts.json, else 2.1, else 2.2's states."""
    release = Release()
    for path in paths:
        release.add(path)
    ids = sorted(release.dialogues.keys() | release.logs.keys())
    if not ids:
        raise InputError("data.paths holds no MultiWOZ dialogues, only acts or lists of ids.")
    splits = [release.splits.get(key, "train") for key in ids]
    official = all(Counter(splits)[name] >= size for name, size in OFFICIAL_SIZES.items())
    conversations: list[dict[str, Any]] = []
    turns: list[dict[str, Any]] = []
    annotated = 0
    for key, split in zip(ids, splits if official else assign_splits(ids, salt="multiwoz"), strict=True):
        dialogue, log = release.dialogues.get(key), release.logs.get(key)
        if dialogue:
            said = [("user" if turn.speaker.lower() == "user" else "agent", turn.utterance) for turn in dialogue.turns]
        else:
            said = [(("user", "agent")[number % 2], entry.text) for number, entry in enumerate(release.logs[key].log)]
        acts = _annotated(release, key, len(said))
        annotated += acts is not None
        acts = acts or (_from_states(dialogue) if dialogue else [None] * len(said))
        user_acts = [each or [] for (speaker, _), each in zip(said, acts, strict=True) if speaker == "user"]
        goal = (written_goal(log.goal, user_acts) if log else None) or inferred_goal(user_acts)
        name = dialogue.dialogue_id if dialogue else key
        conversations.append({"conversation_id": name, "split": split, "source": "multiwoz", "goal": goal})
        turns += [
            {"conversation_id": name, "turn": number, "speaker": speaker, "text": text, "acts": acts[number]}
            for number, (speaker, text) in enumerate(said)
        ]
    notes = [
        f"{len(ids):,} MultiWOZ dialogues were read, and {annotated:,} of them have the agent's acts.",
        "The splits are the official ones." if official else "The official splits are incomplete, so ids were hashed.",
    ]
    return Corpus.from_rows(conversations, turns), Findings(notes=notes)


def _annotated(release: Release, key: str, length: int) -> list[TurnActs] | None:
    newer, older = release.acts.get(key, {}), release.logs.get(key)
    for entries in ([newer.get(number) for number in range(length)], older.log if older else []):
        annotations = [entry.dialog_act if entry else None for entry in entries]
        if len(annotations) == length and any(annotations):
            converted = convert([annotation or {} for annotation in annotations])
            return [None if given is None else acts for given, acts in zip(annotations, converted, strict=True)]
    return None


def _from_states(dialogue: Dialogue) -> list[TurnActs]:
    acts: list[TurnActs] = []
    before: dict[str, dict[str, str]] = {}
    opened: set[str] = set()
    for number, turn in enumerate(dialogue.turns):
        if turn.speaker.lower() != "user":
            acts.append(None)
            continue
        after: dict[str, dict[str, str]] = {}
        states = [frame.state for frame in turn.frames if frame.state]
        for name, variants in (item for state in states for item in state.slot_values.items() if item[1]):
            domain, slot = _split(name)
            known = before.get(domain, {}).get(slot)  # a value that only gained a spelling has not changed
            after.setdefault(domain, {})[slot] = known if known and known in variants else variants[0]
        requested = [_split(name) for state in states for name in state.requested_slots]
        said = acts_from_states(before, after, requested, last=number >= len(dialogue.turns) - 2)
        pursued = {state.active_intent.partition("_")[2] for state in states}.intersection(DOMAINS)  # find_hotel
        opened |= {act[1] for act in said}
        acts.append([*said, *(["inform", domain, "", ""] for domain in sorted(pursued - opened))])
        opened |= pursued
        before |= after
    return acts


def _split(name: str) -> tuple[str, str]:
    domain, _, slot = name.partition("-")
    return domain, slot_name(domain, slot)

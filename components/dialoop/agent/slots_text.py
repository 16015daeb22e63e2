"""The slot-filling bot's side of a conversation in text: it reads a message, and frames the reply for a person."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from dialoop.core.dialogue import Act
from dialoop.core.errors import InputError
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.understanding.asides import aside
from dialoop.tasks.slots.understanding.lessons import setting
from dialoop.tasks.slots.understanding.talk import Situation, Understood

if TYPE_CHECKING:
    from dialoop.tasks.slots.understanding.reader import Reader

FOLDER, MAX_LENGTH = "understanding", 1000


class Notes(BaseModel, frozen=True):
    """What the `understand` step saves beside the reader."""

    confidence: float
    references: list[tuple[str, Act]]  # messages, each with an act that the reader was sure of


class Ears:
    """The encoder is loaded for the first text, so a bot that is sent only acts never pays for it."""

    def __init__(self, folder: Path, ontology: Ontology) -> None:
        self._folder, self._ontology = folder, ontology
        self._notes = Notes.model_validate_json((folder / "notes.json").read_bytes())

    @cached_property
    def reader(self) -> "Reader":
        from dialoop.tasks.slots.understanding.reader import Reader

        reader, references = Reader.load(self._folder, self._ontology), self._notes.references
        found = reader.read([text for text, _ in references], [setting("", ())] * len(references))
        if not all(
            act in {each.act for each in readings} for (_, act), readings in zip(references, found, strict=True)
        ):
            raise InputError(f"The bundle's {self._folder} is refused: it does not reproduce its reference readings.")
        return reader

    def understand(self, texts: Sequence[str], situations: Sequence[Situation]) -> list[Understood]:
        from dialoop.tasks.slots.understanding.interpretation import interpret

        settings = [setting(each.domain, each.said) for each in situations]
        found = self.reader.read([text if len(text) <= MAX_LENGTH else "" for text in texts], settings)
        return [
            interpret(text, readings, situation, self._notes.confidence)
            if len(text) <= MAX_LENGTH
            else Understood(holds=True, alone=True, preface="Sorry, that is too long for me. Could you put it briefly?")
            for text, readings, situation in zip(texts, found, situations, strict=True)
        ]


def held_acts(understood: Understood, situation: Situation) -> list[Act]:
    """What the bot says while the dialogue stands still: its open question, or else an invitation."""
    said = [act for act in situation.said if act[0] != "book"]
    open_ = said if understood.repeats else [act for act in said if act[0] in ("request", "offerbook", "select")]
    return [] if understood.alone else open_ or [("reqmore" if situation.domain else "greet", "general", "", "")]


def frame(words: str, said: Sequence[Act], understood: Understood, situation: Situation) -> str:
    """Put the preface and any hint around a reply's words, and note in the talk what a "yes" would now mean."""
    ontology, talk = situation.ontology, situation.talk
    if understood.deferred or talk["deferred"] == situation.state["active"] + 1:
        talk["deferred"] = ontology.names.index(understood.deferred) + 1 if understood.deferred else 0
    hint, guess = aside(said, situation) if not understood.holds else ("", understood.guess)
    if guess:
        talk["deferred"] *= bool(guess[2])  # it is offered only once
        talk["guess"]["count"], talk["guess"]["items"][0] = 1, ontology.encode_act(*guess)
    if understood.preface and [act[0] for act in said] == ["greet"]:
        words = "What can I do for you?"
    return " ".join(f"{understood.preface} {words} {hint}".split())

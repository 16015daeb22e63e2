"""A bot inside another program: no server, no journal and no exploration."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dialoop.agent.bundle import bundle_digest, load_bundle
from dialoop.core.dialogue import Message
from dialoop.core.errors import InputError
from dialoop.core.settings.project import open_project
from dialoop.serving.messages import Answer, Refusal, TurnRequest
from dialoop.serving.models import Model
from dialoop.stores.registry import Registry


@dataclass(frozen=True)
class Bot:
    model: Model
    arm: str

    @property
    def version(self) -> str:
        return self.model.version

    def conversation(self, context: Mapping[str, Any] | None = None, memory: bytes | None = None) -> "Conversation":
        """Start a conversation, or resume one from its `context` and `memory` on the same version."""
        return Conversation(self, dict(context or {}), memory)


@dataclass
class Conversation:
    bot: Bot
    context: Mapping[str, Any] = field(default_factory=dict)
    memory: bytes | None = None

    def send(self, text: str = "", acts: Sequence[Sequence[str]] = ()) -> Answer:
        """Raises InputError for a message that the server would refuse, and the conversation stays as it was."""
        try:
            request = TurnRequest.check({"text": text, "acts": acts, "context": self.context})
        except Refusal as refusal:
            raise InputError(str(refusal)) from None
        model = self.bot.model
        message = Message(request.text or "", request.acts or (), self.context)
        (weighed,) = model.agent.consider([self.memory], [message])
        reply = model.agent.say(weighed, weighed.action)
        if self.memory is None:
            self.context = weighed.heard.context
        self.memory = reply.memory
        return Answer(
            text=reply.text,
            acts=list(reply.acts),
            action=reply.action,
            skill=weighed.skill,
            propensity=weighed.probability,
            arm=self.bot.arm,
            model_version=model.version,
            done=reply.done,
            handoff=reply.handoff,
            captured=dict(weighed.captured),
            alternatives=model.alternatives(weighed),
        )


def load(path: str | os.PathLike[str], alias: str | None = None) -> Bot:
    folder = Path(path)
    if (folder / "manifest.json").exists():
        if alias:
            raise InputError(f"{folder} is one model's bundle, so it has no aliases. Give the project's folder.")
        return Bot(Model(bundle_digest(folder)[:12], load_bundle(folder)), "bundle")
    registry, arm = Registry(open_project(folder)), alias or "champion"
    return Bot(Model.fetch(registry, registry.resolve(arm), preview=alias is not None), arm)

"""A bot whose replies show what it remembers. `python -m tests.serving.toy ...` is `dialoop ...` with this bot."""

import json
import re

import numpy as np

from dialoop.agent import bundle
from dialoop.core.dialogue import Deliberation, DialogueState, Message, Reply
from dialoop.core.errors import InputError

ENTRY = "tests.serving.toy:ToyAgent"
PHONE = re.compile(r"\d{3}-\d{3}-\d{4}")
PROBE = [Message(text="Hello there"), Message(acts=[("inform", "hotel", "area", "north")])]


class ToyAgent:
    actions = ("greet", "ask", "answer", "close", "banned")

    def __init__(self, assets, policy, skills, preview):
        self.name = (assets / "name").read_text()

    def consider(self, memories, messages):
        return [self._consider(*pair) for pair in zip(memories, messages, strict=True)]

    def say(self, deliberation, action):
        heard, said = deliberation.working
        name = self.actions[action] if action >= 0 else "unknown"
        context = deliberation.heard.context
        text = f"{self.name} says {name}; heard {'|'.join(heard)}; said {'|'.join(said)}; context {context}"
        memory = json.dumps([heard, [*said, name]]).encode()
        return Reply(text, [("inform", "toy", "turn", str(len(said)))], name, name == "close", False, memory)

    def recognise(self, text):
        return next((action for action, name in enumerate(self.actions) if name in text.split(";")[0]), None)

    def _consider(self, memory, message):
        if message.text == "nonsense":
            raise InputError("The bot cannot take nonsense.")
        if message.text.startswith("crash"):
            raise RuntimeError(message.text)
        heard, said = json.loads(memory or "[[], []]")
        text = PHONE.sub("[PHONE]", message.text)
        context = json.loads(PHONE.sub("[PHONE]", json.dumps(dict(message.context))))
        action = (
            3
            if text == "bye" or ("bye", "general", "", "") in message.acts
            else 0
            if not heard
            else 1
            if self.name == "old"
            else 2
        )
        preferences = np.array([0.1, 0.1, 0.1, 0.1, 0], np.float32)
        preferences[action] = 0.7
        state = DialogueState(np.array([len(heard), len(text)], np.float32), np.array([7]), preferences > 0)
        captured = {"phone": found[0]} if (found := PHONE.search(message.text)) else {}
        heard = [*heard, text or ",".join(act[3] for act in message.acts)]
        skill = "opening" if len(heard) == 1 else "helping"
        safe = Message(text, message.acts, context)
        return Deliberation(safe, captured, state, action, 1.0, preferences, skill, (heard, said))


def write_toy_bundle(folder, name, role):
    from dialoop.policies.flat import FlatPolicy
    from dialoop.policies.skills import SkillModel

    (assets := folder.with_name(f"{folder.name}-assets")).mkdir(parents=True)
    (assets / "name").write_text(name)
    policy, skills = FlatPolicy(2, 5, hidden=2), SkillModel(2, ["opening", "helping"], [(0, 1)])
    folder.mkdir()
    bundle.write_bundle(
        folder, family="slots", role=role, assets=assets, policy=policy, skills=skills, lineage={}, probe=PROBE
    )
    return folder


if __name__ == "__main__":
    from dialoop.cli.main import main

    bundle._AGENTS["slots"] = ENTRY
    main()

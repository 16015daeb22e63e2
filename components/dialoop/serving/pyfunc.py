"""Lets `mlflow.pyfunc.load_model` load a registered version, with no pickle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dialoop.serving.embedded import Bot, load


@dataclass(frozen=True)
class Responder:
    bot: Bot

    def predict(self, model_input: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """The messages of one conversation, each as the HTTP API takes it, give the bot's replies."""
        conversation = self.bot.conversation(model_input[0].get("context") if model_input else None)
        answers = [conversation.send(message.get("text", ""), message.get("acts", ())) for message in model_input]
        return [
            {key: getattr(answer, key) for key in ("text", "acts", "action", "skill", "done")} for answer in answers
        ]


def _load_pyfunc(data_path: str) -> Responder:
    return Responder(load(data_path))

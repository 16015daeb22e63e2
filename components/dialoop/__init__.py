"""dialoop turns conversation logs into a better goal-oriented bot, proves that it is better, and serves it."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialoop.serving.embedded import Bot

# These libraries read their switches when they are imported, so the switches are set before any of them can be.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "SCARF_ANALYTICS": "false",
}.items():
    os.environ.setdefault(_name, _value)


def load(path: str | os.PathLike[str], alias: str | None = None) -> "Bot":
    """Load a project's champion, or the model in a bundle's folder, to talk to it inside this process.

    `alias` previews that model, with no need for approved wordings. Raises `core.errors.InputError` if there is no
    such model, or if it fails its checks.
    """
    from dialoop.serving import embedded  # it imports torch

    return embedded.load(path, alias)

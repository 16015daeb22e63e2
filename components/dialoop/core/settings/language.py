"""Settings of the slot-filling bot's text: understanding it, and generating it."""

from pydantic import Field

from dialoop.core.settings.section import Section


class UnderstandingSettings(Section):
    """Slot filling: from a user's text to acts."""

    enabled: bool = True
    """Serve text, and judge models on text. If false, the bot reads only the acts that its caller sends."""
    lessons: int = Field(9000, ge=100, le=200_000)
    """Made-up messages to learn from, beside the corpus's own."""
    epochs: int = Field(5, ge=1, le=100)
    """Passes over the messages."""
    confidence: float = Field(0.5, gt=0, lt=1)
    """The bot asks again rather than act on a reading that is less likely than this."""
    dialogues: int = Field(1000, ge=50, le=1_000_000)
    """How many of the evaluation's goals are played in text, for the gate."""


class GenerationSettings(Section):
    """Slot filling: a T5 that words the replies in place of the templates."""

    enabled: bool = False
    """Train it. On a CPU this takes all of `minutes`."""
    model: str = "google-t5/t5-small"
    """A T5 model: its Hugging Face name, or a folder."""
    minutes: float = Field(25, gt=0, le=2400)
    """The most time for training. A quarter of it is kept for reinforcement learning."""
    epochs: float = Field(2, gt=0, le=100)
    """The most passes over the corpus's replies."""
    devices: int = Field(1, ge=1, le=64)
    """More than one trains under torchrun, with a process for each GPU, or on the CPU where there are none."""
    live: bool = False
    """Generate each reply as it is needed. If false, serve wordings that were generated ahead of time."""

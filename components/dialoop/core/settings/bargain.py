"""Settings of the bargain task."""

from typing import Literal

from pydantic import Field

from dialoop.core.settings.section import Section

Learner = Literal["cql", "emaq", "brac"]
PAPER_SIZES = {"language": {"model": "openai-community/gpt2-medium"}, "critic": {"hidden": 256}}


class LanguageSettings(Section):
    """The language model that words the replies."""

    model: str = "distilbert/distilgpt2"
    """A causal model: its Hugging Face name, or a folder."""
    epochs: float = Field(1.0, gt=0, le=100)
    """Passes over the training dialogues."""
    minutes: float = Field(15.0, gt=0)
    """Fine-tuning stops after this long, wherever it is."""
    devices: int = Field(1, ge=1, le=64)
    """Processes that fine-tune together under torchrun, one for each GPU."""


class CriticSettings(Section):
    """The Q-function that scores replies and prices."""

    learners: tuple[Learner, ...] = Field(("cql", "emaq", "brac"), min_length=1)
    """Each is trained, and the one that earns most on validation listings becomes the candidate."""
    seeds: int = Field(3, ge=1, le=32)
    """Critics for each learner."""
    updates: int = Field(1000, ge=10)
    """Gradient steps."""
    hidden: int = Field(64, ge=4, le=4096)
    """The width of its two hidden layers."""
    discount: float = Field(0.95, gt=0, le=1)
    """Gamma: what a deal is worth if it comes one reply later. Lower it for buyers with less patience."""
    no_deal_penalty: float = Field(0.5, ge=0, le=10)
    """What losing a buyer costs, in list prices, beyond the lost sale. Raise it for more deals at lower prices."""


class BargainSettings(Section):
    """Negotiation by offline RL."""

    language: LanguageSettings = LanguageSettings()
    states: int = Field(1500, ge=10)
    """The most logged states for which five replies are generated and cached."""
    critic: CriticSettings = CriticSettings()
    replies: Literal["bank", "live"] = "bank"
    """bank serves the cached replies that fit best; live also generates five for each turn."""
    listings: int = Field(100, ge=2)
    """The most held-out listings that each simulated buyer haggles over, for each seed."""

"""Settings of the HTTP service."""

from typing import Literal

from pydantic import Field

from dialoop.core.settings.section import Section


class ServingSettings(Section):
    """The HTTP service."""

    exploration: float = Field(0.0, ge=0, le=0.5)
    """The share of replies that are replaced by another approved action, so that the next run can learn about it."""
    shadow: bool = False
    """Also log what the challenger would have said in the champion's conversations. Users never see it."""
    bot_url: str | None = Field(None, pattern=r"^https?://[^\s/?#]+[^\s?#]*$")
    """Your own bot or LLM. It is sent the same PUT requests, with the same paths under this address."""
    bot_arm: Literal["baseline", "challenger"] = "baseline"
    """baseline: it is the champion until a trained model is approved. challenger: it gets experiment.share."""
    bot_timeout_seconds: float = Field(3.0, gt=0, le=60)
    """How long your bot may take before the champion's model answers in its place."""
    state_ttl_seconds: float = Field(86_400, ge=1)
    """A conversation that has been silent this long takes no more turns. Its outcome can still be set."""
    max_turns: int = Field(200, ge=1, le=10_000)
    """The most replies in one conversation."""
    poll_seconds: float = Field(5.0, gt=0)
    """How often a server looks whether an alias has moved."""
    drain_seconds: float = Field(0.0, ge=0, le=300)
    """How long a server keeps answering after SIGTERM has made it unready; a load balancer needs a few seconds."""
    start_empty: bool = False
    """Start, and report ready, before the project has any model. Turns get 503 until it has one."""

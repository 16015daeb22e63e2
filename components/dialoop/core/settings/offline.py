"""Settings of learning from logs, and of the rules that always hold."""

from typing import Literal

from pydantic import Field

from dialoop.core.settings.section import Section

Learner = Literal["customer_model", "cql", "supported_dqn", "supported_double_dqn", "dqn", "double_dqn"]


class OfflineSettings(Section):
    """Learning from logs."""

    learners: tuple[Learner, ...] = Field(("customer_model", "cql", "supported_double_dqn"), min_length=1)
    """The learners to pick among, beside their committee. dqn and double_dqn ignore the data's support."""
    updates: int = Field(1500, ge=10, le=10_000_000)
    """The most gradient steps that a Q-learner takes; small data gets fewer."""
    theta: float = Field(0.8, gt=0, le=1)
    """The DQN learners' loss is theta x DQN + (1 - theta) x action classification."""
    shaping: float = Field(0.5, ge=0)
    """The weight of reward shaping in the DQN learners."""
    conservatism: float = Field(0.02, ge=0)
    """The weight of CQL's penalty."""
    support: float = Field(0.01, ge=0, lt=1)
    """An action is on the data's support where the agents take it at least this often."""


class RuleSettings(Section):
    """Rules that hold in training, evaluation and serving."""

    max_contact_requests: int = Field(3, ge=0, le=100)
    """How often the bot may ask for contact details in one conversation."""
    max_repeats: int = Field(3, ge=1, le=100)
    """How often the bot may use any one action in one conversation."""
    handoff: bool = True
    """Hand the conversation to a person when a message is far from anything in the logs."""

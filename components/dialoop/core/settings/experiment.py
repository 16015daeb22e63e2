"""Settings of live A/B tests."""

from typing import Self

from pydantic import Field, model_validator

from dialoop.core.settings.section import Section


class ExperimentSettings(Section):
    """Live A/B tests."""

    share: float = Field(0.0, ge=0, lt=1)
    """The share of users who get the challenger: 0.05 is a canary, 0.5 an A/B test. A new share starts a new test."""
    outcome_window_hours: float = Field(24.0, ge=0, le=24 * 365)
    """How long after a conversation starts its outcome still counts. With none by then, it counts as a failure."""
    outcome_range: tuple[float, float] = (0.0, 1.0)
    """The least and the most that an outcome counts for in a test; values beyond are clipped."""
    alpha: float = Field(0.05, gt=0, lt=0.5)
    """The chance that an interval ever misses the truth, however often it is read."""
    max_extra_turns: float = Field(3.0, ge=0)
    """How many more replies per user than the champion the challenger may need."""
    max_extra_handoffs: float = Field(0.05, ge=0, le=1)
    """How much larger a share of its users than the champion the challenger may hand to a person."""
    max_days: float = Field(28.0, gt=0)
    """A test that is still undecided after this long ends, and makes room for the next candidate."""
    journal_days: float = Field(30.0, gt=0, le=3650)
    """How long after its start a served conversation still takes turns and outcomes. Then only its tables remain."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.outcome_range[0] >= self.outcome_range[1]:
            raise ValueError("outcome_range must be [least, most], such as [0, 1]")
        if self.outcome_window_hours > 24 * self.journal_days:
            raise ValueError("outcome_window_hours is longer than journal_days, after which outcomes are refused")
        return self

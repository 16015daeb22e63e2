"""Settings of learning from logs, and of the rules that always hold."""

from dialoop.core.settings.section import Section


class OfflineSettings(Section):
    """Learning from logs."""


class RuleSettings(Section):
    """Rules that hold in training, evaluation and serving."""

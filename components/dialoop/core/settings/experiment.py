"""Settings of live A/B tests."""

from dialoop.core.settings.section import Section


class ExperimentSettings(Section):
    """Live A/B tests."""

"""Settings of the HTTP service."""

from dialoop.core.settings.section import Section


class ServingSettings(Section):
    """The HTTP service."""

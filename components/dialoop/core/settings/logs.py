"""Settings that say how to read chat exports and mine their actions."""

from dialoop.core.settings.section import Section


class MappingSettings(Section):
    """Which columns and roles of an export mean what."""


class ActionSettings(Section):
    """Action mining."""

"""Settings of scheduled runs."""

from dialoop.core.settings.section import Section


class PlatformSettings(Section):
    """Airflow and Kubernetes."""

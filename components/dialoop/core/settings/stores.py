"""Settings that say where a project keeps its data."""

from dialoop.core.settings.section import Section


class StoreSettings(Section):
    """Where data is kept. A null store is embedded in the project folder."""

    artifacts: str | None = None
    """A folder or s3://bucket/prefix for artifacts and Feast's offline data."""
    mlflow: str | None = None
    """The address of an MLflow server."""
    redis: str | None = None
    """A redis:// address for the turn journal and Feast's online store."""

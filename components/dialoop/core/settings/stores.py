"""Settings that say where a project keeps its data."""

import re

from pydantic import field_validator

from dialoop.core.settings.section import Section


class StoreSettings(Section):
    """Where data is kept. A null store is embedded in the project folder."""

    artifacts: str | None = None
    """A folder or s3://bucket/prefix for artifacts, served traffic and Feast's offline data."""
    mlflow: str | None = None
    """The address of an MLflow server."""
    redis: str | None = None
    """A redis:// address for the turn journal and Feast's online store."""

    # Either mistake would otherwise be taken for the name of a local folder.

    @field_validator("artifacts")
    @classmethod
    def _folder_or_bucket(cls, location: str | None) -> str | None:
        if location and re.match(r"\w\w+:", location) and not re.match(r"s3://[\w.-]+(/|$)", location):
            raise ValueError("must be a folder or s3://bucket/prefix; AWS_ENDPOINT_URL names a server other than AWS")
        return location or None

    @field_validator("mlflow")
    @classmethod
    def _address(cls, address: str | None) -> str | None:
        if address and "://" not in address:
            raise ValueError("must be an address such as http://mlflow:5000")
        return address or None

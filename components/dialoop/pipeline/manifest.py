"""The records that the artifact store keeps about jobs and their outputs."""

from typing import Any, Self

from pydantic import BaseModel, ValidationError

from dialoop.core.errors import InputError
from dialoop.pipeline.blobs import Blobs
from dialoop.pipeline.digests import digest_value

FORMAT = 1


class Record(BaseModel, frozen=True):
    """A versioned JSON blob."""

    format: int = FORMAT

    @classmethod
    def read(cls, blobs: Blobs, name: str) -> Self | None:
        """None if it is absent or damaged, since every record can be made again."""
        content = blobs.get(name) or b""
        try:
            if (stored := Record.model_validate_json(content).format) > FORMAT:
                raise InputError(
                    f"{blobs.uri}/{name} has format {stored}, and this dialoop reads up to {FORMAT}. Upgrade it."
                )
            return cls.model_validate_json(content)
        except ValidationError:
            return None

    def encoded(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


class File(BaseModel, frozen=True):
    size: int
    sha256: str


class Artifact(BaseModel, frozen=True):
    """One shard's folder, named by its content."""

    name: str
    files: dict[str, File]

    @property
    def digest(self) -> str:
        return digest_value({name: file.sha256 for name, file in self.files.items()})

    @property
    def place(self) -> str:
        return f"artifacts/{self.name}/{self.digest}"


class Manifest(Record, frozen=True):
    """What a job left. It is written after the files, and marks the job as done."""

    step: str
    shard: int
    inputs: dict[str, str]  # the job's name for it -> digest
    outputs: dict[str, Artifact]  # by the artifact's name
    summary: dict[str, Any]
    published: dict[str, tuple[str, str]]  # title -> (artifact, file)
    seconds: float


class Latest(Record, frozen=True):
    """The shards of an artifact, as the last run that was no backfill left them."""

    shards: list[Artifact]

"""Blobs on S3, or on a server that speaks its protocol. The AWS_* variables give the address and the credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import RetriesExceededError
from botocore import exceptions
from botocore.config import Config
from botocore.exceptions import ClientError, NoCredentialsError, PartialCredentialsError
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random_exponential

from dialoop.core.errors import InputError
from dialoop.pipeline.blobs import checked_name

_CONFIG = Config(retries={"mode": "standard", "total_max_attempts": 6}, connect_timeout=10, read_timeout=60)
_MOST_DELETED_AT_ONCE = 1000  # DeleteObjects' limit
_REFUSALS = {"NoSuchBucket", "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidBucketName"}
_CUT_SHORT = (exceptions.ResponseStreamingError, exceptions.IncompleteReadError)
_UNREACHABLE = (exceptions.ConnectionError, exceptions.HTTPClientError, RetriesExceededError, *_CUT_SHORT)
_PATIENCE: dict[str, Any] = {"stop": stop_after_attempt(6), "wait": wait_random_exponential(0.1), "reraise": True}


def _code(error: BaseException) -> str | None:
    return error.response["Error"]["Code"] if isinstance(error, ClientError) else None


class S3Blobs:
    """An object for each blob."""

    def __init__(self, client: Any, bucket: str, prefix: str) -> None:
        self._client, self._bucket, self._prefix = client, bucket, prefix

    @classmethod
    def at(cls, uri: str) -> "S3Blobs":
        bucket, _, prefix = uri.removeprefix("s3://").partition("/")
        prefix = prefix.strip("/")
        return cls(boto3.Session().client("s3", config=_CONFIG), bucket, prefix and f"{prefix}/")

    @property
    def uri(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}".rstrip("/")

    def under(self, folder: str) -> "S3Blobs":
        return S3Blobs(self._client, self._bucket, f"{self._key(folder)}/")

    def get(self, name: str) -> bytes | None:
        with self._explained():
            try:
                return self._read(name)
            except self._client.exceptions.NoSuchKey:
                return None

    def put(self, name: str, content: bytes) -> None:
        with self._explained():
            self._client.put_object(Bucket=self._bucket, Key=self._key(name), Body=content)

    # S3 answers 409 while a rival's conditional write is in flight, and boto3 does not retry that.
    @retry(retry=retry_if_exception(lambda error: _code(error) == "ConditionalRequestConflict"), **_PATIENCE)
    def put_if_absent(self, name: str, content: bytes) -> bool:
        with self._explained():
            try:
                self._client.put_object(Bucket=self._bucket, Key=self._key(name), Body=content, IfNoneMatch="*")
            except ClientError as error:
                if _code(error) != "PreconditionFailed":
                    raise
                # If the answer to our own first attempt was lost, it is that attempt's object that is in the way.
                return error.response["ResponseMetadata"].get("RetryAttempts", 0) > 0 and self.get(name) == content
        return True

    def names(self) -> list[str]:
        return sorted(self.sizes())

    def sizes(self) -> dict[str, int]:
        return {name: entry["Size"] for name, entry in self._listing()}

    def etags(self, start: str = "") -> dict[str, str]:
        """A tag that changes with the content, for each name that begins with `start`."""
        return {name: entry["ETag"] for name, entry in self._listing(start)}

    def delete(self, name: str) -> None:
        with self._explained():
            self._client.delete_object(Bucket=self._bucket, Key=self._key(name))

    def clear(self) -> None:
        keys = [{"Key": self._prefix + name} for name in self.names()]
        for start in range(0, len(keys), _MOST_DELETED_AT_ONCE):
            batch = {"Objects": keys[start : start + _MOST_DELETED_AT_ONCE], "Quiet": True}
            with self._explained():
                answer = self._client.delete_objects(Bucket=self._bucket, Delete=batch)
            for fault in answer.get("Errors", ()):  # these come with status 200
                raise OSError(f"s3://{self._bucket}/{fault['Key']} could not be deleted: {fault['Message']}")

    def upload(self, name: str, file: Path) -> None:
        """In parts from 8 MiB on, each retried alone; a failed upload is aborted."""
        with self._explained(), file.open("rb") as stream:
            self._client.upload_fileobj(stream, self._bucket, self._key(name))

    def download(self, name: str, file: Path) -> None:
        with self._explained():
            self._client.download_file(self._bucket, self._key(name), str(file))

    # boto3's retries end once the headers have come. A bare 404 has lost the body that says what is absent.
    @retry(retry=retry_if_exception(lambda error: isinstance(error, _CUT_SHORT) or _code(error) == "404"), **_PATIENCE)
    def _read(self, name: str) -> bytes:
        return bytes(self._client.get_object(Bucket=self._bucket, Key=self._key(name))["Body"].read())

    def _listing(self, start: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
        with self._explained():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix + start):
                for entry in page.get("Contents", ()):
                    if not entry["Key"].endswith("/"):  # consoles make an empty object to stand for a folder
                        yield entry["Key"].removeprefix(self._prefix), entry

    def _key(self, name: str) -> str:
        return self._prefix + checked_name(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (NoCredentialsError, PartialCredentialsError):
            raise InputError(
                f"{self.uri} needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            ) from None
        except _UNREACHABLE as error:
            raise self._outage(error) from None
        except ClientError as error:
            if _code(error) in _REFUSALS:
                raise InputError(f"{self.uri} cannot be used; check the bucket and the credentials. {error}") from None
            if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                raise self._outage(error) from None
            raise

    def _outage(self, error: Exception) -> ConnectionError:
        return ConnectionError(f"{self._client.meta.endpoint_url}, which holds {self.uri}, is not available ({error})")

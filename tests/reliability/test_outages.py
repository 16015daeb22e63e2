"""S3 or MLflow goes down at some request of a run. The run says so, and the next gives an undisturbed one's result.

Each way of failing is tried at a seeded sample of the requests. OUTAGE_SAMPLE=1000 tries them all.
"""

import os
import random
import time
from contextlib import suppress

import pytest
from tests.pipeline import toy
from tests.pipeline.conftest import project  # noqa: F401
from tests.releases import new_releases
from tests.reliability.relay import WAYS, Relay
from tests.services import fresh_name

from dialoop.core.settings.project import open_project
from dialoop.pipeline.blobs import open_blobs
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import local_copies
from dialoop.stores import ledger

SAMPLE = int(os.environ.get("OUTAGE_SAMPLE", 1))


def moments(requests):
    chance = random.Random(0)
    return [(after, way) for way in WAYS for after in chance.sample(range(requests), min(SAMPLE, requests))]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds, sleep=time.sleep: sleep(min(seconds, 0.001)))


@pytest.fixture
def s3(s3_server, s3_bucket, monkeypatch):
    with Relay(s3_server) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        yield relay


@pytest.mark.parametrize("way", WAYS)
def test_one_failed_request_to_s3_goes_unnoticed(s3, s3_bucket, tmp_path, way):
    blobs = open_blobs(s3_bucket)
    for action, expected in [
        (lambda: blobs.put_if_absent("a", b"content"), True),
        (lambda: blobs.get("a"), b"content"),
        (lambda: blobs.get("absent"), None),
        (blobs.sizes, {"a": 7}),
    ]:
        s3.fail(way=way, lasting=1)
        assert action() == expected


def test_an_s3_outage(project, s3, s3_bucket):  # noqa: F811
    def run(prefix):
        shared = open_project(project.root, [f"stores.artifacts={s3_bucket}/{prefix}"])
        return run_steps(shared, toy.plan(shared.settings))

    expected = run("calm")
    for number, (after, way) in enumerate(moments(s3.requests)):
        local_copies(project).clear()
        s3.fail(after, way)
        with suppress(ConnectionError):
            assert run(number) == expected  # only if the very last request was done
        assert s3.requests > after
        s3.mend()
        assert run(number) == expected, (after, way)


def test_an_mlflow_outage(mlflow_server, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "_ABANDONED", ledger.timedelta(0))

    def gate(name):
        releases = new_releases(tmp_path / name, f"task: ecommerce\nname: {name}\nstores: {{mlflow: '{relay.url}'}}")
        return releases.gate("first") and releases

    def models(releases):
        """By content, since MLflow never uses a version's number twice."""
        registry = releases.registry
        for version in registry.versions():
            registry.check(version.number)
        return {alias: registry.version(number).digest for alias, number in releases.aliases().items()}

    with Relay(mlflow_server) as relay:
        calm = gate(fresh_name())
        requests, expected = relay.requests, models(calm)
        for after, way in moments(requests):
            relay.fail(after, way)
            with pytest.raises(ConnectionError, match="MLflow is not available"):
                gate(name := fresh_name())
            relay.mend()
            releases = gate(name)
            assert models(releases) == expected, (after, way)
            assert [entry.event for entry in releases.registry.standing().entries] == ["baseline", "gate"]
            assert len(releases.registry.versions()) == 2

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import httpx
import pytest
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from tests.services import Redis, answers, free_port

from dialoop.core.errors import InputError
from dialoop.core.settings.project import open_project
from dialoop.serving.server import serve
from dialoop.stores import decisions
from dialoop.stores.journal.traffic import read_traffic
from dialoop.stores.registry import Registry

APPROVE = partial(decisions.approve, version="2", against=None, who="test", why="")
ROLL_BACK = partial(decisions.rollback, to=None, who="test", why="")


def damage(root, name):
    (path,) = (path for path in root.glob("mlflow/**/assets/name") if path.read_text() == name)
    path.write_text("damaged")


def test_a_conversation_stays_on_its_version(start, root):
    early, registry = start(), Registry(open_project(root))
    assert early.turn("before", 0)["model_version"] == "1"
    registry.record(APPROVE)
    late = start()
    assert late.turn("after", 0)["model_version"] == "2"
    # Each replica is asked for a version that it has not loaded.
    assert early.turn("after", 1)["text"].startswith("new says")
    assert late.turn("before", 1)["text"].startswith("old says")
    early.service.follower.poll()
    assert early.turn("later", 0)["model_version"] == "2"
    registry.record(ROLL_BACK)
    early.service.follower.poll()
    assert early.turn("last", 0)["model_version"] == "1"
    assert early.turn("after", 2)["model_version"] == "2"
    assert [early.metric("serving_info", arm="champion", version=version) for version in "12"] == [1, 0]


def test_an_alias_without_evidence_is_not_followed(start, root):
    server, address = start(), f"sqlite:///{root}/mlflow/mlflow.db"
    for version, served, alerts in ("3", "1", 1), ("2", "2", 0):
        MlflowClient(address, address).set_registered_model_alias("dialoop", "champion", version)
        server.service.follower.poll()
        assert server.turn(version, 0)["model_version"] == served
        assert server.metric("alert", reason="alias") == alerts


def test_a_damaged_bundle_is_not_swapped_in(start, root, caplog):
    damage(root, "new")
    server = start("experiment.share=0.99")
    assert server.turn("a", 0)["arm"] == "champion"
    assert server.metric("alert", reason="bundle") == 1
    Registry(server.project).record(APPROVE)
    server.service.follower.poll()
    assert server.turn("b", 0)["model_version"] == "1"
    assert server.metric("alert", reason="bundle") == 1
    assert "assets/name is altered" in caplog.text
    with pytest.raises(InputError, match="altered"):
        start()


def test_it_serves_while_the_registry_is_down(start, monkeypatch):
    server = start()

    def down(*_):
        raise MlflowException("Connection refused")

    with monkeypatch.context() as patch:
        patch.setattr(Registry, "standing", down)
        server.service.follower.poll()
        assert server.turn("c", 0)["model_version"] == "1"
        assert server.http.get("/readyz").status_code == 200
        assert server.metric("alert", reason="registry") == 1
    server.service.follower.poll()
    assert server.metric("alert") == 0


def test_without_redis_it_answers_503_and_then_carries_on(start):
    with Redis() as redis:
        server = start(f"stores.redis={redis.url}")
        first = server.turn("c", 0, text="one")
        redis.process.send_signal(signal.SIGSTOP)
        try:
            assert server.put("c", 1, text="two").status_code == 503
        finally:
            redis.stop(crash=True)
        refused = server.put("c", 1, text="two")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert server.outcome("c", 1).status_code == 503
        assert [server.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
        redis.start()
        assert server.turn("c", 0, text="one") == first
        assert "heard one|two;" in server.turn("c", 1, text="two")["text"]
        redis.restart()
        assert server.put("c", 2).status_code == 200
    assert not (server.project.root / "serving").exists()


def test_a_preview_is_one_model_and_no_traffic(start):
    server = start("serving.exploration=0.5", "experiment.share=0.5", alias="candidate")
    replies = [server.turn(f"c{k}", 0) for k in range(10)]
    assert {(each["arm"], each["model_version"], each["propensity"]) for each in replies} == {("candidate", "3", 1)}
    assert read_traffic(server.project).conversations.is_empty()
    assert start().put("c0", 1).status_code == 409


def test_with_no_model_it_starts_only_if_told_to(start, root):
    (root / "mlflow").rename(root / "later")
    with pytest.raises(InputError, match="dialoop run"):
        start()
    server = start("serving.start_empty=true")
    assert [server.http.get("/readyz").status_code, server.put("c", 0).status_code] == [200, 503]
    (root / "later").rename(root / "mlflow")
    server.service.follower.poll()
    assert server.turn("c", 0)["model_version"] == "1"


def test_the_token_guards_the_api(start):
    server = start(token="sesame")
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz", "/", "/docs")] == [200] * 4
    for header, status in ("", 401), ("Bearer sesam", 401), ("Basic sesame", 401), ("Bearer sesame", 200):
        server.http.headers["Authorization"] = header
        asked = server.put("c", 0), server.outcome("c", 1), server.http.get("/metrics"), server.http.post("/chat/line")
        assert [each.status_code for each in asked] == [status] * 4


def test_without_a_token_it_is_for_this_machine_alone(start, monkeypatch):
    server = start()
    for host, status in ("localhost:80", 200), ("[::1]:80", 200), ("shop.example", 403), ("[", 403):
        assert server.http.put("/v1/conversations/c/turns/0", headers={"Host": host}).status_code == status
    monkeypatch.setenv("DIALOOP_API_TOKEN", " ")
    with pytest.raises(InputError, match="DIALOOP_API_TOKEN"):
        serve(server.project, "0.0.0.0", 0, None)
    with pytest.raises(InputError, match="--port"):
        serve(server.project, "127.0.0.1", server.http.base_url.port, None)


def test_readiness_fails_before_the_server_leaves(root, tmp_path):
    port, scratch = free_port(), tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "tests.serving.toy", "serve", root, "--port", str(port)]
    environment = os.environ | {"DIALOOP__SERVING__DRAIN_SECONDS": "300", "TMPDIR": str(scratch)}
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env=environment, cwd=Path(__file__).parents[2]) as server:
        try:
            while not answers(f"{url}/readyz"):
                assert server.poll() is None
                time.sleep(0.2)
            server.terminate()
            while answers(f"{url}/readyz"):
                time.sleep(0.05)
            assert httpx.put(f"{url}/v1/conversations/c/turns/0", trust_env=False).status_code == 200
            server.terminate()  # a second signal cuts the wait short
            assert server.wait(120) == 0
        finally:
            server.kill()
    assert not list(scratch.glob("dialoop-*"))

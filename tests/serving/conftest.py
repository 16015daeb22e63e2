import shutil
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
import pytest
import uvicorn
from prometheus_client.parser import text_string_to_metric_families
from tests.serving import toy

from dialoop.agent import bundle
from dialoop.core.settings.project import open_project
from dialoop.serving.app import create_app
from dialoop.serving.service import Service
from dialoop.stores import decisions
from dialoop.stores.registry import Registry
from dialoop.stores.versions import Record


class Replica:
    def __init__(self, project, service, url):
        self.project, self.service, self.url = project, service, url
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=60)

    def put(self, conversation, number, **body):
        return self.http.put(f"/v1/conversations/{conversation}/turns/{number}", json=body)

    def turn(self, conversation, number, **body):
        response = self.put(conversation, number, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def outcome(self, conversation, value):
        return self.http.put(f"/v1/conversations/{conversation}/outcome", json={"value": value})

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == f"dialoop_{name}"]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextmanager
def listening(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.005)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(autouse=True)
def toy_agent(monkeypatch):
    monkeypatch.setitem(bundle._AGENTS, "slots", toy.ENTRY)


@pytest.fixture(scope="session")
def toy_template(tmp_path_factory):
    """Version 1, the baseline, is the champion. Version 2 has passed its gate, and version 3 has not."""
    root = tmp_path_factory.mktemp("toy")
    (root / "dialoop.yaml").write_text("task: ecommerce\nserving: {poll_seconds: 3600}")
    registry, bundles = Registry(open_project(root)), tmp_path_factory.mktemp("bundles")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(bundle._AGENTS, "slots", toy.ENTRY)
        for name, role in ("old", "baseline"), ("new", "candidate"), ("poor", "candidate"):
            registry.register(toy.write_toy_bundle(bundles / name, name, role), Record())
    registry.record(partial(decisions.baseline, version="1", replaces=None, who="test"))
    for version, verdict in ("2", "better"), ("3", "worse"):
        registry.record(partial(decisions.gate, version=version, against="1", verdict=verdict, who="test", why=""))
    return root


@pytest.fixture
def root(toy_template, tmp_path):
    return shutil.copytree(toy_template, tmp_path / "project")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def listen(stack):
    return lambda app: stack.enter_context(listening(app))


@pytest.fixture
def start(root, stack, listen):
    """Starts a replica of the toy project in this process, with settings given as KEY=VALUE."""

    def start(*overrides, alias=None, token=None):
        project = open_project(root, overrides)
        service = Service(project, alias)
        replica = Replica(project, service, listen(create_app(service, token)))
        stack.callback(replica.http.close)
        return replica

    return start


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    """The settings that put the journal and Feast on each store."""
    if request.param == "sqlite":
        return ()
    import redis

    url = request.getfixturevalue("redis_server").url.removesuffix("0") + "9"
    with redis.Redis.from_url(url) as client:
        client.flushdb()
    return (f"stores.redis={url}",)

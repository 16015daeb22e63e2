"""Real Redis, PostgreSQL, S3 and MLflow servers on loopback.

Tests take the session fixtures `redis_server`, `postgres_server`, `s3_server` and `mlflow_server`. Scripts use the same
servers as context managers: `with Redis() as redis: ...`.
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import httpx
import pytest

HOST = "127.0.0.1"
START_SECONDS = 300
QUIET = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "SCARF_ANALYTICS": "false",
}
TOOLS = Path(__file__).parents[1] / ".tools"


def program(name):
    """The path of a program. Without it the test is skipped, except in CI, where nothing may be left out."""
    # Debian keeps PostgreSQL's server programs off PATH.
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [
        Path(sys.executable).parent,
        TOOLS / "conda/bin",
        *os.get_exec_path(),
        *postgres,
    ]
    path = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed; .ci/install installs it")
    return path


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def fresh_name():
    return f"test{uuid.uuid4().hex[:12]}"


def answers(url):
    try:
        return httpx.get(url, timeout=30, trust_env=False).is_success
    except httpx.TransportError:
        return False


class Server:
    """A process on a free port, with a folder that outlives restarts. Subclasses give `command` and `ready`."""

    user = None
    stop_signal = signal.SIGTERM

    def __init__(self, port=None):
        self.port = port or free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"dialoop-{type(self).__name__.lower()}-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        """Fill the folder before the first start."""

    def start(self):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [str(word) for word in self.command()],
                cwd=self.folder,
                env={**os.environ, **QUIET},
                user=self.user,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + START_SECONDS
        while not self.ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.1)

    def stop(self, *, crash=False):
        """`crash` gives the server no chance to save anything."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL if crash else self.stop_signal)
            self.process.wait()

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()


class Redis(Server):
    """Keeps every acknowledged write across a restart, as the turn journal requires."""

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", HOST, "--port", self.port, "--appendonly", "yes", "--save", ""]

    def ready(self):
        ping = [program("redis-cli"), "-u", self.url, "ping"]
        return subprocess.run(ping, capture_output=True, text=True).stdout.strip() == "PONG"


class Postgres(Server):
    stop_signal = signal.SIGINT  # the fast shutdown, which does not wait for clients

    def prepare(self):
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.user = pwd.getpwnam("nobody").pw_uid
            shutil.chown(self.folder, self.user)
        initdb = [
            program("initdb"),
            "--username=postgres",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run([*initdb, "data"], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [program("postgres"), "-D", "data", "-h", HOST, "-p", self.port, "-k", "", "-c", "fsync=off"]

    def ready(self):
        return self._client("pg_isready", "--quiet").returncode == 0

    def database(self):
        """Create an empty database and return its SQLAlchemy address."""
        name = fresh_name()
        self._client("createdb", name).check_returncode()
        return f"postgresql+psycopg2://postgres@{HOST}:{self.port}/{name}"

    def _client(self, name, *arguments):
        return subprocess.run([program(name), "-h", HOST, "-p", str(self.port), "-U", "postgres", *arguments])


class S3(Server):
    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    @property
    def environment(self):
        """The variables that point every AWS client at this server."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "dialoop",
            "AWS_SECRET_ACCESS_KEY": "dialoop-test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def command(self):
        return [program("moto_server"), "--host", HOST, "--port", self.port]

    def ready(self):
        return answers(f"{self.url}/moto-api/")

    def bucket(self):
        """Create an empty bucket and return its s3:// address."""
        import boto3

        name, given = fresh_name(), self.environment
        session = boto3.Session(given["AWS_ACCESS_KEY_ID"], given["AWS_SECRET_ACCESS_KEY"], region_name="us-east-1")
        session.client("s3", endpoint_url=self.url).create_bucket(Bucket=name)
        return f"s3://{name}"


class Mlflow(Server):
    """A tracking server and registry that also stores the models' files."""

    def __init__(self, database, port=None):
        super().__init__(port)
        self.database = database

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def command(self):
        # Background jobs are for MLflow's LLM features, and cost several processes.
        return [
            *("env", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false", program("mlflow"), "server", "--workers", 1),
            *("--host", HOST, "--port", self.port),
            *("--backend-store-uri", self.database, "--artifacts-destination", self.folder / "artifacts"),
        ]

    def ready(self):
        return answers(f"{self.url}/health")


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3_server():
    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def mlflow_server(postgres_server):
    with Mlflow(postgres_server.database()) as server:
        yield server


@pytest.fixture
def s3_bucket(s3_server, monkeypatch):
    """The s3:// address of an empty bucket, with this process and its children pointed at its server."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server.bucket()

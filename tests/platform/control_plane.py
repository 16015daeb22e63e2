"""A real Kubernetes API server on loopback, and the command-line clients that talk to it."""

import json
import os
import secrets
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.services import HOST, Server, answers, free_port, program

CHART = Path(__file__).parents[2] / "helm/dialoop"
# Set aside for documentation (RFC 5737). Traffic goes to them only inside the test cluster's own network namespace.
NODE_ADDRESS = "192.0.2.1"
SERVICE_ADDRESSES = "198.51.100.0/24"
POD_ADDRESSES = "203.0.113.0/24"


@dataclass(frozen=True)
class Client:
    """kubectl and helm, for one namespace of one cluster."""

    kubeconfig: str
    namespace: str = "default"

    def run(self, name, *arguments, stdin=None, check=True):
        command = [program(name), "--namespace", self.namespace, *map(str, arguments)]
        environment = {**os.environ, "KUBECONFIG": self.kubeconfig}
        done = subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), f"{' '.join(command)}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
        return done

    def kubectl(self, *arguments, stdin=None):
        return self.run("kubectl", *arguments, stdin=stdin).stdout

    def helm(self, *arguments):
        return self.run("helm", *arguments).stdout

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def create_namespace(self):
        """One that refuses any pod below the strictest Pod Security Standard, and warns of such templates."""
        self.kubectl("create", "namespace", self.namespace)
        labels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        self.kubectl("label", "namespace", self.namespace, *labels)


class Etcd(Server):
    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def command(self):
        return [
            *(program("etcd"), "--listen-client-urls", self.url, "--advertise-client-urls", self.url),
            *("--listen-peer-urls", f"http://{HOST}:{free_port()}"),
        ]

    def ready(self):
        return answers(f"{self.url}/health")


class ApiServer(Server):
    host = HOST
    flags = ("--endpoint-reconciler-type", "none")

    def __init__(self, etcd):
        super().__init__()
        self.etcd = etcd

    def prepare(self):
        self.key = self.folder / "service-accounts.key"
        self.certificate = self.folder / "apiserver.crt"
        self.client = Client(str(self.folder / "kubeconfig"))
        subprocess.run([program("openssl"), "genrsa", "-out", self.key, "2048"], check=True, capture_output=True)
        token = secrets.token_hex(16)
        (self.folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        cluster = {"server": f"https://{self.host}:{self.port}", "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        Path(self.client.kubeconfig).write_text(json.dumps(config))

    def command(self):
        return [
            *(program("kube-apiserver"), "--etcd-servers", self.etcd.url, "--secure-port", self.port),
            *("--bind-address", self.host, "--advertise-address", NODE_ADDRESS, *self.flags),
            *("--cert-dir", self.folder, "--token-auth-file", "tokens.csv", "--authorization-mode", "RBAC"),
            *("--service-account-key-file", self.key, "--service-account-signing-key-file", self.key),
            *("--service-account-issuer", "https://localhost", "--service-cluster-ip-range", SERVICE_ADDRESSES),
        ]

    def ready(self):
        return self.client.run("kubectl", "get", "--raw", "/readyz", check=False).returncode == 0

    def stop(self, *, crash=True):
        """A clean shutdown waits a minute for watchers, and there is nothing to save."""
        super().stop(crash=crash)


@contextmanager
def api_server(kind=ApiServer):
    with Etcd() as etcd, kind(etcd) as server:
        yield server

"""Runs a command with KUBECONFIG set to a real one-node cluster: kubelet, containerd, pod network, Services and DNS.

It must be started through ./isolate:  isolate python -m tests.platform.cluster COMMAND...
"""

import json
import os
import resource
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.platform.control_plane import NODE_ADDRESS, POD_ADDRESSES, SERVICE_ADDRESSES, ApiServer, api_server
from tests.services import HOST, TOOLS, Server, program

CONTAINERD_SOCKET = Path("/run/containerd/containerd.sock")
VOLUMES = 16
CONTAINERD = f"""
version = 2
root = "{TOOLS}/node"  # kept, so that a layer is unpacked only once
[plugins."io.containerd.internal.v1.opt"]
path = "/run/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true  # root may lack CAP_SYS_RESOURCE
cni = {{ bin_dir = "{TOOLS}/conda/lib/cni", conf_dir = "." }}
"""
POD_NETWORK = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {"type": "ptp", "ipam": {"type": "host-local", "subnet": POD_ADDRESSES, "routes": [{"dst": "0.0.0.0/0"}]}}
    ],
}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
    "clusterDNS": [NODE_ADDRESS],
    "clusterDomain": "cluster.local",
    "resolvConf": "",
    # Open to whoever can reach the private namespace's loopback, which no pod can.
    "address": HOST,
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    # Take the machine as it is.
    "cgroupDriver": "cgroupfs",
    "failSwapOn": False,
    "protectKernelDefaults": True,
    "oomScoreAdj": 0,
    "maxOpenFiles": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
    "volumePluginDir": "/run/flex",
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "100Mi"},
}


class ReachableApiServer(ApiServer):
    """Pods reach it through the kubernetes Service."""

    host = NODE_ADDRESS
    flags = ("--kubelet-preferred-address-types", "Hostname")


class Daemon(Server):
    """A part of the cluster, with the files that it reads from its working folder."""

    def __init__(self, name, *arguments, files=(), ready=lambda: True):
        super().__init__()
        self.name, self.arguments, self.files, self.ready = name, arguments, dict(files), ready

    def prepare(self):
        for name, text in self.files.items():
            (self.folder / name).write_text(text)

    def command(self):
        return [program(self.name), *self.arguments]


def control_plane(api):
    shared = ("--kubeconfig", api.client.kubeconfig, "--secure-port=0", "--leader-elect=false")
    yield Daemon("kube-scheduler", *shared)
    yield Daemon(
        *("kube-controller-manager", *shared, "--flex-volume-plugin-dir=/run/flex"),
        *("--service-account-private-key-file", api.key, "--root-ca-file", api.certificate),
    )


def node(client):
    kubeconfig = ("--kubeconfig", client.kubeconfig)
    yield Daemon(
        *("kubelet", *kubeconfig, "--config=kubelet.json", "--node-ip", NODE_ADDRESS),
        files={"kubelet.json": json.dumps(KUBELET)},
        ready=lambda: " Ready" in client.kubectl("get", "nodes"),
    )
    # The zeros leave the machine's connection tracking as it is.
    yield Daemon(
        *("kube-proxy", *kubeconfig, "--oom-score-adj=0", "--conntrack-max-per-core=0"),
        *("--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0"),
    )
    corefile = f"cluster.local {{\n bind {NODE_ADDRESS}\n kubernetes {{\n kubeconfig {client.kubeconfig} test\n }}\n}}"
    yield Daemon("coredns", files={"Corefile": corefile})


def load_images():
    """From the folder that ./build fills. Layers that the node already has are left out."""
    ctr = [program("ctr"), "--namespace=k8s.io"]
    held = subprocess.check_output([*ctr, "content", "ls", "--quiet"], text=True).split()
    pack = ["tar", "--create", *(f"--exclude={digest.removeprefix('sha256:')}" for digest in held)]
    with subprocess.Popen(
        [*pack, "oci-layout", "index.json", "blobs"], cwd=TOOLS / "images", stdout=subprocess.PIPE
    ) as archive:
        subprocess.run([*ctr, "images", "import", "-"], stdin=archive.stdout, check=True)


def add_volumes(client):
    """Empty volumes for claims to bind to, in place of a provisioner."""
    this_node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}
    for number in range(VOLUMES):
        folder = Path(f"/var/lib/volumes/{number}")
        folder.mkdir(parents=True)
        spec = {
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(folder)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [this_node]}},
        }
        volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"local-{number}"}, "spec": spec}
        client.kubectl("create", "--filename=-", stdin=json.dumps(volume))


def main(command):
    if os.getppid() != 1:
        sys.exit("A kubelet takes over its machine. Start this through tests/platform/isolate.")
    os.environ["PATH"] = os.pathsep.join([f"{TOOLS}/containerd/usr/bin", f"{TOOLS}/conda/bin", os.environ["PATH"]])
    subprocess.run(["ip", "address", "add", NODE_ADDRESS, "dev", "lo"], check=True)
    subprocess.run(["ip", "route", "add", SERVICE_ADDRESSES, "dev", "lo"], check=True)
    runtime = Daemon(
        *("containerd", "--config=containerd.toml"),
        files={"containerd.toml": CONTAINERD, "pods.conflist": json.dumps(POD_NETWORK)},
        ready=CONTAINERD_SOCKET.exists,
    )
    with runtime, api_server(ReachableApiServer) as api, ExitStack() as daemons:
        load_images()
        for daemon in (*control_plane(api), *node(api.client)):
            daemons.enter_context(daemon)
        add_volumes(api.client)
        return subprocess.run(command, env={**os.environ, "KUBECONFIG": api.client.kubeconfig}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

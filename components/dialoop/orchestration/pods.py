"""The pod of a task: the project's template, with what the step asks for."""

import math
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from kubernetes.client import models as k8s

from dialoop.core.errors import InputError
from dialoop.core.exits import RESULT_FILE
from dialoop.core.settings.project import Project
from dialoop.pipeline.step import Resources

SCHEDULE_SECONDS = 1800  # an autoscaler may have to add a node
PULL_SECONDS = 900  # the CUDA image has several gigabytes
# These libraries count the node's cores, not the pod's limit, and would be throttled.
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS")


def pod_template(project: Project) -> dict[str, Any]:
    if (setting := project.settings.platform.pod_template) is None:
        return _default_template(project)
    path = Path(project.locate(setting))
    try:
        template: dict[str, Any] = yaml.safe_load(path.read_bytes())
        first = template["spec"]["containers"][0]["name"]
    except (OSError, yaml.YAMLError, LookupError, TypeError) as error:
        raise InputError(f"platform.pod_template: {path} cannot be read as a Pod manifest: {error!r}") from None
    if first != "base":
        raise InputError(f"platform.pod_template: the first container in {path} must be named base, not {first}.")
    return template


def pod_arguments(project: Project, template: dict[str, Any], resources: Resources) -> dict[str, Any]:
    """For KubernetesPodOperator."""
    platform = project.settings.platform
    amounts = {"cpu": f"{math.ceil(resources.cpus * 1000)}m", "memory": f"{math.ceil(resources.memory_gib * 1024)}Mi"}
    image, selector, tolerations = platform.image, platform.node_selector, platform.tolerations
    if resources.gpu and platform.gpu.enabled:
        amounts[platform.gpu.resource] = "1"
        image = platform.gpu.image or image
        selector, tolerations = selector | platform.gpu.node_selector, tolerations + platform.gpu.tolerations
    variables = {RESULT_FILE: "/dev/termination-log", **dict.fromkeys(_THREAD_COUNTS, str(math.ceil(resources.cpus)))}
    return {
        "kubernetes_conn_id": platform.connection,
        "pod_template_dict": template,
        "namespace": platform.namespace,
        "image": image or template["spec"]["containers"][0].get("image") or f"dialoop-jobs:{version('dialoop')}",
        "cmds": ["dialoop"],
        "labels": {"dialoop/project": project.settings.name},
        "env_vars": [k8s.V1EnvVar(name=name, value=value) for name, value in variables.items()],
        "env_from": [k8s.V1EnvFromSource(secret_ref=k8s.V1SecretEnvSource(name=name)) for name in platform.secrets],
        "container_resources": k8s.V1ResourceRequirements(requests=amounts, limits=amounts),
        # The operator replaces these two where it merges the others.
        "node_selector": (template["spec"].get("nodeSelector") or {}) | selector,
        "tolerations": [
            *(k8s.V1Toleration.from_dict(one) for one in template["spec"].get("tolerations") or ()),
            *(k8s.V1Toleration(**one.model_dump()) for one in tolerations),
        ],
        "schedule_timeout_seconds": SCHEDULE_SECONDS,
        "startup_timeout_seconds": PULL_SECONDS,
        "startup_check_interval_seconds": 2,
        "active_deadline_seconds": resources.timeout_minutes * 60 + PULL_SECONDS,  # holds even if Airflow is gone
        "log_events_on_failure": True,
        "log_pod_spec_on_failure": False,
    }


def _default_template(project: Project) -> dict[str, Any]:
    """Meets the Pod Security Standards' restricted level."""
    platform = project.settings.platform
    container = {
        "name": "base",
        "env": [{"name": "HOME", "value": "/tmp"}],
        "volumeMounts": [
            {"name": "project", "mountPath": platform.project_path, "readOnly": True},
            {"name": "scratch", "mountPath": "/tmp"},
        ],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"labels": {"app.kubernetes.io/component": "job"}},
        "spec": {
            "automountServiceAccountToken": False,
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [container],
            "volumes": [
                {"name": "project", "configMap": {"name": platform.config_map or f"dialoop-{project.settings.name}"}},
                {"name": "scratch", "emptyDir": {}},
            ],
        },
    }

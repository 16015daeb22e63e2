"""Settings of scheduled runs."""

from datetime import date
from typing import Literal

from pydantic import Field

from dialoop.core.settings.section import Section


class Toleration(Section):
    """A Kubernetes toleration."""

    key: str | None = None
    operator: Literal["Equal", "Exists"] = "Equal"
    value: str | None = None
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None


class StepResources(Section):
    """What to change in a step's own request."""

    cpus: float | None = Field(None, gt=0)
    memory_gib: float | None = Field(None, gt=0)
    gpu: bool | None = None
    timeout_minutes: int | None = Field(None, ge=1)


class GpuSettings(Section):
    """Pods of the steps that can use a GPU."""

    enabled: bool = False
    """Give each of them one."""
    resource: str = "nvidia.com/gpu"
    """The name under which the cluster offers GPUs."""
    image: str | None = None
    """The CUDA build of the jobs image; the usual image if null."""
    node_selector: dict[str, str] = Field(default_factory=dict)
    """Labels of the nodes that have GPUs."""
    tolerations: tuple[Toleration, ...] = (Toleration(key="nvidia.com/gpu", operator="Exists", effect="NoSchedule"),)
    """For the taints of those nodes."""


class PlatformSettings(Section):
    """Airflow and Kubernetes. `dialoop run` reads none of these."""

    launcher: Literal["kubernetes", "local"] = "kubernetes"
    """Whether a task is a pod, or a process on Airflow's worker."""
    schedule: str = "@daily"
    """A cron expression, in UTC. A run reads the data up to the end of its interval."""
    experiment_schedule: str = "@hourly"
    """When a live A/B test is analysed."""
    start_date: date = date(2020, 1, 1)
    """The earliest day that can be backfilled."""
    retries: int = Field(2, ge=0, le=20)
    """Further tries of a failed task. Wrong input or settings (exit code 2) are never tried again."""
    retry_seconds: int = Field(60, ge=0)
    """The wait before another try."""
    approval_days: float = Field(7, gt=0)
    """How long an approval waits for a person before it lapses."""
    resources: dict[str, StepResources] = Field(default_factory=dict)
    """By task, or under `all`: {train: {cpus: 8, memory_gib: 16, gpu: false, timeout_minutes: 600}}."""
    pod_template: str | None = None
    """A Pod manifest that every job starts from; its container is named base. The Helm chart renders one."""
    image: str | None = None
    """The jobs image; the template's if null, or else dialoop-jobs:VERSION."""
    namespace: str | None = None
    """Where pods run; the template's if null, or else Airflow's own."""
    connection: str = "kubernetes_default"
    """The Airflow connection to the cluster. If there is none, the pod's service account or KUBECONFIG is used."""
    project_path: str = "/project"
    """Where a pod finds the project folder."""
    config_map: str | None = None
    """Without a template, the ConfigMap that is mounted as the project folder; dialoop-NAME if null."""
    secrets: tuple[str, ...] = ()
    """Secrets whose keys become variables of every pod. Airflow sees only their names."""
    node_selector: dict[str, str] = Field(default_factory=dict)
    """Labels of the nodes that run jobs."""
    tolerations: tuple[Toleration, ...] = ()
    """For the taints of those nodes."""
    gpu: GpuSettings = GpuSettings()

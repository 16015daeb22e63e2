"""Airflow operators that run one `dialoop` command and return its JSON result, as a pod or as a local process."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.standard.hooks.subprocess import SubprocessHook
from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowException, AirflowFailException

from dialoop.core.exits import RESULT_FILE, WRONG_INPUT, unpack_result

_NOT_RETRIED = "dialoop refused its input or settings, so another try would not help. The log above says why."


class PodCommand(KubernetesPodOperator):
    """The result comes back as the container's termination message, which needs no sidecar image."""

    def __init__(self, *, shard: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shard = shard

    def execute(self, context: Context) -> None:
        # Kubernetes would replace $(NAME) in an argument, such as a person's reason, with that variable's value.
        self.arguments = [argument.replace("$", "$$") for argument in _with_shard(self.arguments, self.shard)]
        try:
            super().execute(context)
        except AirflowException:
            if (end := self._end()) and end.exit_code == WRONG_INPUT:
                raise AirflowFailException(_NOT_RETRIED) from None
            raise
        if (end := self._end()) and end.message:
            context["ti"].xcom_push("return_value", unpack_result(end.message))

    def _end(self) -> Any:
        status = self.remote_pod.status if self.remote_pod else None
        containers = (status.container_statuses if status else None) or ()
        return next((one.state.terminated for one in containers if one.name == self.base_container_name), None)


class LocalCommand(BaseOperator):
    """A process on the worker, with the worker's interpreter and variables."""

    template_fields = ("arguments",)

    def __init__(self, *, arguments: Sequence[str], shard: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.arguments, self.shard = arguments, shard
        self._hook: SubprocessHook | None = None

    def execute(self, context: Context) -> Any:
        command = [sys.executable, "-m", "dialoop.cli", *_with_shard(self.arguments, self.shard)]
        self._hook = SubprocessHook()
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "result.json")
            code = self._hook.run_command(command, env={**os.environ, RESULT_FILE: str(result)}).exit_code
            if code == WRONG_INPUT:
                raise AirflowFailException(_NOT_RETRIED)
            if code:
                raise AirflowException(f"dialoop ended with code {code}.")
            return unpack_result(result.read_bytes()) if result.exists() else None

    def on_kill(self) -> None:
        if self._hook:
            self._hook.send_sigterm()  # type: ignore[no-untyped-call]


def _with_shard(arguments: Sequence[str], shard: int | None) -> list[str]:
    """Airflow renders no template in a mapped argument, so the shard is one of its own."""
    return [*arguments] if shard is None else [*arguments, f"--shard={shard}"]

"""Tests that need Airflow in their own process. test_operators.py runs them in another one."""

from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowSkipException
from kubernetes.client import models as k8s

from dialoop.core.exits import pack_result
from dialoop.orchestration.approval import comparison, request_approval, review
from dialoop.orchestration.operators import PodCommand

INTERVAL = {"value": 0.5, "low": 0.25, "high": 0.75}
ARMS = {"baseline": INTERVAL, "candidate": {**INTERVAL, "value": 0.6}}
RESULT = {
    **ARMS,
    "model_version": "5",
    "champion_version": "3",
    "awaits_approval": True,
    "metric": "success",
    "reason": "Better on <b>[new](users)</b>.",
    "difference": INTERVAL,
    "measures": [{**ARMS, "name": "a | b", "passed": False}],
    "artifacts": {"report": "s3://bucket/report.html"},
}


def run_pod(monkeypatch, state, **options):
    """The operator and its task instance, after a pod whose container ended in this state."""

    def launch(self, context):
        status = {"name": "base", "image": "", "imageID": "", "ready": False, "restartCount": 0, "state": state}
        self.remote_pod = k8s.V1Pod.from_dict({"status": {"containerStatuses": [status]}})
        if state.get("terminated", {}).get("exitCode") != 0:
            raise AirflowException("Pod returned a failure.")

    monkeypatch.setattr(KubernetesPodOperator, "execute_sync", launch)
    operator, instance = PodCommand(task_id="train", **options), Mock()
    operator.execute({"ti": instance})
    return operator, instance


@pytest.mark.parametrize(
    ("state", "retried"),
    [({"terminated": {"exitCode": 2}}, False), ({"terminated": {"exitCode": 137}}, True), ({"waiting": {}}, True)],
)
def test_only_exit_code_2_ends_a_pods_tries(monkeypatch, state, retried):
    with pytest.raises(AirflowException) as failure:
        run_pod(monkeypatch, state)
    assert isinstance(failure.value, AirflowFailException) != retried


def test_a_pod_gets_its_arguments_unexpanded_and_returns_its_result(monkeypatch):
    state = {"terminated": {"exitCode": 0, "message": pack_result(RESULT).decode()}}
    operator, instance = run_pod(monkeypatch, state, arguments=["--reason=$(KEY)"], shard=0)
    assert operator.arguments == ["--reason=$$(KEY)", "--shard=0"]
    instance.xcom_push.assert_called_once_with("return_value", RESULT)


def test_each_kind_of_evidence_asks_once_and_the_newest_request_is_reviewed():
    events = []

    def ask(evidence, **changes):
        event = SimpleNamespace(timestamp=datetime(2026, 1, len(events) + 1, tzinfo=UTC))
        instance = Mock(**{"xcom_pull.return_value": RESULT | changes})
        try:
            request_approval(
                "A", "finish", evidence, ti=instance, inlet_events={"A": events}, outlet_events={"A": event}
            )
        except AirflowSkipException:
            return False
        events.append(event)
        return True

    asked = [ask("gate", awaits_approval=False), ask("gate"), ask("gate"), ask("live"), ask("gate", model_version="6")]
    assert asked == [False, True, False, True, True]
    assert review("A", triggering_asset_events={"A": events[::-1]}).items() >= {"version": "6", "against": "3"}.items()
    with pytest.raises(AirflowSkipException):
        review("A", triggering_asset_events={})


def test_the_comparison_keeps_text_from_the_data_as_text():
    page = comparison({**RESULT, "evidence": "a live test"})
    assert r"Better on \<b\>\[new\](users)\</b\>." in page
    assert r"| a \| b | 0.500 (0.250 to 0.750) | 0.600 (0.250 to 0.750) | failed |" in page

"""The tasks that ask a person to approve a model, and the comparison that they are shown."""

import re
from collections.abc import Mapping
from typing import Any

from airflow.sdk import Asset
from airflow.sdk.exceptions import AirflowSkipException

_IDENTITY = ("evidence", "model_version", "champion_version")


def request_approval(asset: Asset, source: str, evidence: str, **context: Any) -> None:
    """Update the Asset with the result of the task `source`, once for each model, champion and kind of evidence."""
    result = context["ti"].xcom_pull(task_ids=source)
    if not result.get("awaits_approval"):
        raise AirflowSkipException("No model awaits approval.")
    request = {**result, "evidence": evidence}
    for earlier in context["inlet_events"][asset]:
        if all(earlier.extra.get(key) == request[key] for key in _IDENTITY):
            raise AirflowSkipException(f"Approval of version {request['model_version']} has been asked for before.")
    context["outlet_events"][asset].extra = request


def review(asset: Asset, **context: Any) -> dict[str, str]:
    """The newest of the requests that started this run."""
    events = [event for event in context["triggering_asset_events"].get(asset, ()) if "model_version" in event.extra]
    if not events:
        raise AirflowSkipException("No passed gate or won test started this run. Use `dialoop approve` instead.")
    request = max(events, key=lambda event: event.timestamp).extra
    return {
        "version": request["model_version"],
        "against": request["champion_version"],
        "comparison": comparison(request),
    }


def comparison(request: Mapping[str, Any]) -> str:
    """In Markdown."""
    metric = _plain(request["metric"])
    rows = [_row({**request, "name": request["metric"], "passed": None}), *map(_row, request["measures"])]
    return "\n".join(
        [
            f"Evidence: {request['evidence']}. {_plain(request['reason'])}",
            "",
            f"| | Champion, version {request['champion_version']} | Version {request['model_version']} | Guardrail |",
            "|---|---|---|---|",
            *rows,
            "",
            f"Difference in {metric}: {_interval(request['difference'])}",
            "",
            f"Report: {_plain(request['artifacts']['report'])}",
        ]
    )


def _row(measure: Mapping[str, Any]) -> str:
    guardrail = {True: "passed", False: "failed", None: ""}[measure["passed"]]
    cells = [_plain(measure["name"]), _interval(measure["baseline"]), _interval(measure["candidate"]), guardrail]
    return f"| {' | '.join(cells)} |"


def _interval(interval: Mapping[str, float]) -> str:
    return "{value:.3f} ({low:.3f} to {high:.3f})".format(**interval)


def _plain(text: str) -> str:
    """A reason may quote a segment or an action, whose names come from the data."""
    return re.sub(r"[\\`*_\[\]<>|!]", r"\\\g<0>", " ".join(text.split()))

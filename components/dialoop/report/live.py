"""The page that tells how a live test stands."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from dialoop.core.findings import Findings
from dialoop.core.verdict import Interval, Verdict
from dialoop.report.charts import interval_chart
from dialoop.report.page import is_share, render
from dialoop.stores.standing import Experiment


def live_page(
    *,
    project: str,
    experiment: Experiment,
    verdict: Verdict,
    outcome: str,
    times: Sequence[datetime],
    history: Sequence[Interval],
    findings: Mapping[str, Findings],
) -> str:
    """`history` is the difference as it stood among the users who had been assigned by each of `times`."""
    share = is_share(verdict.metric, verdict.baseline, verdict.candidate)
    label = f"challenger minus champion{', in points' if share else ''}"
    return render(
        "live.html",
        project=project,
        experiment=experiment,
        verdict=verdict,
        outcome=outcome,
        chart=interval_chart(times, history, label, 100 if share else 1) if len(set(times)) > 1 else None,
        findings=findings,
    )

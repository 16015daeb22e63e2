"""Read the latest live test, act on its result, and write its page. It runs outside the training pipeline."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.findings import Findings
from dialoop.core.records import Corpus
from dialoop.core.settings.experiment import ExperimentSettings
from dialoop.core.settings.project import Project
from dialoop.core.verdict import Verdict
from dialoop.evaluation.drift import drift_findings
from dialoop.evaluation.live import read_live_test
from dialoop.evaluation.outcomes import outcome_table
from dialoop.pipeline.store import ArtifactStore
from dialoop.report.live import live_page
from dialoop.stores import decisions
from dialoop.stores.archive import Archive
from dialoop.stores.journal.traffic import Traffic
from dialoop.stores.registry import Registry, whoami
from dialoop.stores.standing import EXTERNAL, Experiment, Result, Standing

_RULINGS = {"won": "better", "lost": "worse", "undecided": "inconclusive"}


def review(project: Project, *, stop: bool = False) -> dict[str, Any]:
    """Withdraw a harmful challenger, or let a winner be approved. `stop` ends the test whatever it shows."""
    registry, store, settings = Registry(project), ArtifactStore(project), project.settings.experiment
    standing, now = registry.standing(), datetime.now(UTC)
    if stop and standing.experiment is None:
        raise InputError("No live test is running, so there is none to stop.")
    traffic = Archive(project).drain()
    drift = _drift(traffic, store)
    if not standing.experiments:
        reason = "No live test has begun. One does when a server runs with a challenger and experiment.share above 0."
        unknown = dict.fromkeys(("run_id", "experiment", "model_version", "baseline", "candidate"))
        idle = {"verdict": "inconclusive", "reason": reason, "awaits_approval": False}
        return {**unknown, **idle, "notes": [], "drift": drift.notes[0], "artifacts": {}}

    for test in _open_tests(standing):
        assigned = traffic.conversations.filter(pl.col("experiment") == test.id)
        reading = read_live_test(outcome_table(assigned, traffic.exchanges, settings, now), test.share, settings)
        if decision := _decide(standing, test, reading.verdict, settings, now, stop):
            result, who, why = decision
            standing = registry.record(partial(decisions.conclude, experiment=test, result=result, who=who, why=why))
    verdict = reading.verdict
    if (decided := standing.decided.get(test.id)) and _RULINGS[decided.result or ""] != verdict.verdict:
        reason = f"Decided on {decided.at:%Y-%m-%d}: {decided.why} The figures include what has come in since."
        verdict = verdict.model_copy(update={"verdict": _RULINGS[decided.result or ""], "reason": reason})

    won = verdict.verdict == "better" and standing.experiment == test and test.challenger != EXTERNAL
    outcome = _outcome(standing, test, verdict, won)
    page = live_page(
        project=project.settings.name,
        experiment=test,
        verdict=verdict,
        outcome=outcome,
        times=reading.times,
        history=reading.history,
        findings={"Traffic": reading.findings, "Drift": drift},
    )
    place = store.root.under("runs/experiments")  # `forget` purges it with the other reports
    place.put(f"{test.id}.html", page.encode())
    return {
        "run_id": test.id,
        "experiment": test.id,
        "running": standing.experiment == test,
        "share": test.share,
        "champion_version": test.champion,
        "model_version": test.challenger,
        **verdict.model_dump(mode="json"),
        "arms": {name: asdict(arm) for name, arm in reading.arms.items()},
        "split_broken": reading.split_broken,
        "awaits_approval": won,
        "outcome": outcome,
        "notes": reading.findings.notes,
        "drift": drift.notes[0],
        "artifacts": {"report": f"{place.uri}/{test.id}.html"},
    }


def _open_tests(standing: Standing) -> list[Experiment]:
    """The latest test, after any that a new share or a person ended, and whose late outcomes may yet show harm."""
    *earlier, latest = standing.experiments
    lost = {test for test, entry in standing.decided.items() if entry.result == "lost"}
    return [*(test for test in earlier if test.champion == standing.champion and test.id not in lost), latest]


def _decide(
    standing: Standing, test: Experiment, verdict: Verdict, settings: ExperimentSettings, now: datetime, stop: bool
) -> tuple[Result, str, str] | None:
    """The result to record, with who and why."""
    if verdict.verdict == "worse":
        return "lost", test.id, verdict.reason
    if stop:
        return "undecided", whoami(), f"Stopped with `dialoop experiment --stop`. {verdict.reason}"
    if verdict.verdict == "better":
        return "won", test.id, verdict.reason
    allowed = timedelta(days=settings.max_days, hours=settings.outcome_window_hours)
    if test.id not in standing.decided and now - test.started_at > allowed:
        return "undecided", test.id, f"It ran for experiment.max_days with no result. {verdict.reason}"
    return None


def _outcome(standing: Standing, test: Experiment, verdict: Verdict, won: bool) -> str:
    if won:
        return f"Version {test.challenger} keeps its share until `dialoop approve` makes it the champion."
    if standing.experiment == test:
        return "The test goes on."
    if standing.champion == test.challenger:
        advice = " `dialoop rollback` withdraws it." if verdict.verdict == "worse" else ""
        return f"Version {test.challenger} is the champion now.{advice}"
    if standing.results.get((test.challenger, test.champion)) == "lost":
        cause = "" if verdict.verdict == "worse" else " It lost an earlier test."
        return f"Version {test.challenger} has been withdrawn, and gets no new conversations.{cause}"
    return f"The test ended on {standing.ended[test.id]:%Y-%m-%d at %H:%M} UTC."


def _drift(traffic: Traffic, store: ArtifactStore) -> Findings:
    learned = store.latest("corpus") if len(traffic.conversations) else None
    return drift_findings(traffic.corpus(), traffic.exchanges, Corpus.read(learned[0]) if learned else None)

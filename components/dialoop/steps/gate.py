"""Register the candidate with its evidence, and move the aliases as the verdict allows."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from dialoop.agent.bundle import bundle_digest, read_manifest
from dialoop.core.release import Release
from dialoop.core.verdict import Verdict
from dialoop.pipeline.step import Job
from dialoop.stores import decisions
from dialoop.stores.provenance import write_provenance
from dialoop.stores.registry import Registry
from dialoop.stores.standing import REFRESHED, REWORDED, Standing
from dialoop.stores.versions import Record, Version
from dialoop.tasks.logs.catalogue import Catalogue

# The other sections say where and when a model runs, and may hold addresses with passwords.
_RECORDED = {
    *("task", "seed", "profile", "encoder", "actions", "rules", "simulator", "discovery", "training", "offline"),
    "bargain",
}
_REFRESH_MARGIN = 0.03  # of success


def run(job: Job) -> None:
    registry, verdict = Registry(job.project), Verdict.read(job.input("verdict"))
    known = {version.digest: version.number for version in reversed(registry.versions())}
    added: list[Version] = []

    def enter(role: str) -> str:
        if (digest := bundle_digest(job.input(role))) in known:
            return known[digest]
        with tempfile.TemporaryDirectory() as scratch:
            added.append(registry.register(job.input(role), _record(job, role, verdict, Path(scratch))))
        return added[-1].number

    try:
        against, version = enter("champion"), enter("candidate")
    except BaseException:
        for unfinished in added:
            with suppress(Exception):  # the first error is the one to report
                registry.unregister(unfinished)
        raise

    if job.run.backfill:
        outcome = "This was a backfill, which moves no alias."
    else:
        who, ruling, why = f"run {job.run.id}", str(verdict.verdict), verdict.reason
        if _is_rewording(job.input("candidate"), job.input("champion")):
            ruling, why = REWORDED, "It makes the champion's decisions, in other wordings."
        elif verdict.verdict == "inconclusive" and _is_refresh(job.input("candidate"), job.input("champion"), verdict):
            ruling, why = REFRESHED, f"It holds the changed database, and does as well. {why}"
        if against != job.run.champion:
            registry.record(partial(decisions.baseline, version=against, replaces=job.run.champion, who=who))
        judged = partial(decisions.gate, version=version, against=against, verdict=ruling, who=who, why=why)
        outcome = _outcome(registry.record(judged), version, against, verdict)

    Release(version=version, champion=against, outcome=outcome).write(job.outputs["release"])
    job.summary.update(
        verdict.model_dump(include={"verdict", "baseline", "candidate", "metric", "reason"}),
        model_version=version,
        champion_version=against,
        release=outcome,
    )


def _is_rewording(candidate: Path, champion: Path) -> bool:
    """No test can tell two such bundles apart, and a person has approved the wordings."""
    new, old = (set(read_manifest(bundle).files.items()) for bundle in (candidate, champion))
    if {name for name, _ in new ^ old} != {"assets/catalogue.json"}:
        return False
    return Catalogue.read(candidate / "assets").menu == Catalogue.read(champion / "assets").menu


def _is_refresh(candidate: Path, champion: Path, verdict: Verdict) -> bool:
    """A bundle holds its database, so new prices must be able to go out without a gain in success."""
    new, old = (read_manifest(bundle).files.get("assets/schema.json") for bundle in (candidate, champion))
    safe = verdict.difference.low >= -_REFRESH_MARGIN and all(each.passed is not False for each in verdict.measures)
    return new != old and safe


def _record(job: Job, role: str, verdict: Verdict, scratch: Path) -> Record:
    conversations = pl.read_parquet(job.input("corpus") / "conversations.parquet", glob=False)
    files = [write_provenance(conversations, scratch)]
    parameters = dict(_flatten(job.settings.model_dump(mode="json", include=_RECORDED)))
    tags = {"run": job.run.id, "conversations": str(len(conversations))}
    tags |= {f"input.{name}": digest for name, digest in job.digests.items()}
    if job.run.window_end:
        tags["window_end"] = job.run.window_end.isoformat()
    if role == "champion":
        return Record(parameters, tags=tags, files=files)
    curves = {
        f"{arm}/{bound}": [[0, value]]
        for arm in ("baseline", "candidate", "difference")
        for bound, value in getattr(verdict, arm)
    }
    for name, folders in job.inputs.items():
        for shard, folder in enumerate(folders if name.startswith("curves.") else ()):
            for series, points in json.loads((folder / "curves.json").read_bytes()).items():
                curves[f"{name.removeprefix('curves.')}/{shard}/{series}"] = points
    tags |= {"verdict": verdict.verdict, "metric": verdict.metric, "method": verdict.method}
    return Record(parameters, curves, tags, [*files, job.input("verdict") / "verdict.json"])


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict) and not prefix:
            yield from _flatten(value, f"{key}.")
        else:
            yield prefix + key, value


def _outcome(standing: Standing, version: str, against: str, verdict: Verdict) -> str:
    if version == standing.champion:
        return f"Version {version} is already the champion."
    if against != standing.champion:
        return f"Version {standing.champion} became the champion meanwhile. Run again to compare with it."
    if version == standing.challenger:
        approval = "" if standing.objection(version) else " `dialoop approve` makes it the champion."
        return f"Version {version} is the challenger.{approval}"
    if version == standing.waiting:
        return f"Version {version} becomes the challenger when the live test that is running has ended."
    if version in standing.set_aside:
        return f"Version {version} was withdrawn or rolled back earlier, and stays aside."
    trial = " `dialoop trial` gives it a live test." if verdict.verdict == "inconclusive" else ""
    return f"Version {against} stays the champion.{trial}"

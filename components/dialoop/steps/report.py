"""Write the run's HTML report."""

import json

import polars as pl

from dialoop.core.findings import Findings
from dialoop.core.records import Corpus
from dialoop.core.release import Release
from dialoop.core.verdict import Verdict
from dialoop.evaluation.drift import drift_findings
from dialoop.pipeline.step import Job
from dialoop.report.run import run_page
from dialoop.report.skill_graph import SkillGraph


def run(job: Job) -> None:
    curves, findings = {}, {"verdict": Findings.read(job.input("verdict"))}
    for name, folders in job.inputs.items():
        kind, _, artifact = name.partition(".")
        if kind == "findings":
            findings[artifact] = Findings.read(folders[0])
        for shard, folder in enumerate(folders if kind == "curves" else ()):
            stem, _, number = artifact.partition(".")
            trainer = f"round {number or 1}" if stem == "policy" else artifact
            trainer += f", seed {shard}" if len(folders) > 1 else ""
            curves[trainer] = json.loads((folder / "curves.json").read_bytes())
    if len((served := Corpus.read(job.input("served"))).conversations):
        skills = pl.read_parquet(job.input("served") / "skills.parquet", glob=False)
        findings["drift"] = drift_findings(served, skills, Corpus.read(job.input("corpus")))
    page = run_page(
        project=job.settings.name,
        task=job.settings.task,
        release=Release.read(job.input("release")),
        verdict=Verdict.read(job.input("verdict")),
        graph=SkillGraph.read(job.input("skills")),
        curves=curves,
        findings=findings,
    )
    job.published["report"] = job.outputs["report"] / "report.html"
    job.published["report"].write_text(page, encoding="utf-8")

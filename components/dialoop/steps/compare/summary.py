"""The `comparison` and `record` steps: the table and its page, and the same figures in MLflow."""

from dialoop.core.findings import Findings
from dialoop.evaluation.comparison import Comparison, Result, compare
from dialoop.pipeline.step import Job
from dialoop.report.charts import curve_chart
from dialoop.report.page import render
from dialoop.simulators.slots.environment import VERSION
from dialoop.stores.registry import Registry
from dialoop.stores.versions import Record


def run(job: Job) -> None:
    settings, folder = job.settings, job.outputs["comparison"]
    comparison = compare({name: [Result.read(each) for each in folders] for name, folders in job.inputs.items()})
    start = "the imitation of the logs" if settings.training.warm_start else "random weights"
    notes = [
        f"Every learner had {settings.comparison.turns:,} simulated turns and the same logs.",
        f"Those that import no skills began from {start}.",
        f"Final policies met {settings.evaluation.dialogues:,} unseen goals in simulator version {VERSION}, with "
        f"{settings.simulator.misunderstanding:.0%} misunderstanding and patience {settings.simulator.patience:g}.",
    ]
    chart = curve_chart({name: row.curve for name, row in comparison.algorithms.items()}, size=(10, 4.2))
    findings = Findings(notes=notes, tables=[comparison.table()])
    page = render("comparison.html", project=settings.name, chart=chart, findings=findings)
    (folder / "comparison.html").write_text(page, encoding="utf-8")
    (folder / "comparison.json").write_text(comparison.model_dump_json(), encoding="utf-8")
    job.published["report"] = folder / "comparison.html"
    job.summary.update(comparison=comparison.model_dump(mode="json"), tables=[comparison.table().model_dump()])


def record(job: Job) -> None:
    settings, folder, registry = job.settings, job.input("comparison"), Registry(job.project)
    comparison = Comparison.model_validate_json((folder / "comparison.json").read_bytes())
    shared = {"seeds": comparison.seeds, "warm_start": settings.training.warm_start, **settings.simulator.model_dump()}
    for name, row in comparison.algorithms.items():
        means = {key: [(settings.comparison.turns, value.value)] for key, value in row if hasattr(value, "value")}
        tags = {"comparison": job.digests["comparison"], "algorithm": name}
        parameters = {**shared, "rate": row.rate, "batch": row.batch}
        registry.log(f"compare-{name}", Record(parameters, {**means, "success": row.curve}, tags))

"""A small pipeline with every kind of step, which records each call in its project's calls.log."""

import json
import os
import signal
from pathlib import Path

from dialoop.core.errors import InputError
from dialoop.pipeline.step import Step


def plan(settings):
    return [
        Step(
            "read",
            f"{__name__}:read",
            ("data.paths",),
            {},
            {"out": "numbers"},
            sources=settings.data.paths,
            windowed=True,
        ),
        Step("side", f"{__name__}:side", ("discovery.nodes",), {"in": "numbers"}, {"out": "side"}),
        Step("scale", f"{__name__}:scale", ("seed",), {"in": "numbers"}, {"out": "scaled"}, shards=2),
        Step("judge", f"{__name__}:judge", (), {"in": "scaled"}, {"out": "verdict"}),
        Step("announce", f"{__name__}:announce", (), {"in": "verdict", "side": "side"}, {"out": "news"}, cached=False),
    ]


def calls(project):
    """The jobs called since this was last asked."""
    log = project.root / "calls.log"
    called = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return called


def _called(job):
    with (job.project.root / "calls.log").open("a") as log:
        log.write(f"{job.step.name}\n")


def read(job):
    """A number is also its day of the month."""
    _called(job)
    path = Path(job.project.locate(job.settings.data.paths[0]))
    try:
        numbers = [int(word) for word in path.read_text().split()]
    except ValueError:
        raise InputError(f"{path} holds something that is no number.") from None
    end = job.run.window_end.day if job.run.window_end else 99
    (job.outputs["out"] / "numbers.json").write_text(json.dumps([number for number in numbers if number < end]))


def side(job):
    _called(job)


def scale(job):
    _called(job)
    numbers = json.loads((job.input("in") / "numbers.json").read_text())[job.shard :: job.step.shards]
    done = json.loads(job.checkpoints.get("done") or "[]")
    for number in numbers[len(done) :]:
        job.memo.put(f"seen/{number}", b"")
        done.append(number * (job.settings.seed + 1))
        job.checkpoints.put("done", json.dumps(done).encode())
        job.progress(len(done), len(numbers))
        (job.outputs["out"] / f"{number}.tmp").touch()
        if os.environ.get("TOY_DIES_AT") == str(number):
            os.kill(os.getpid(), signal.SIGKILL)
        (job.outputs["out"] / f"{number}.tmp").unlink()
    (job.outputs["out"] / "scaled.json").write_text(json.dumps(done))


def judge(job):
    _called(job)
    print("a library that prints")
    total = sum(sum(json.loads((folder / "scaled.json").read_text())) for folder in job.inputs["in"])
    job.published["report"] = job.outputs["out"] / "pages" / "report.html"
    job.published["report"].parent.mkdir()
    job.published["report"].write_text(f"<p>{total}")
    job.summary["total"] = total


def announce(job):
    _called(job)
    job.summary.update(announced=job.run.id, champion=job.run.champion)

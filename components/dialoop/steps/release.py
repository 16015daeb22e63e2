"""Declarations of the steps that every task shares at its two ends: served traffic in, a judged model out."""

from collections.abc import Sequence

from dialoop.pipeline.step import Resources, Step

_LIGHT = Resources(memory_gib=2, timeout_minutes=30)


def drain_step() -> Step:
    """Leaves `served`, a Corpus of the traffic up to the end of the run's window, and `erasures` for every ingest."""
    return Step(
        "drain",
        "dialoop.steps.drain:run",
        outputs={"served": "served", "erasures": "erasures"},
        windowed=True,
        cached=False,
    )


def champion_step() -> Step:
    """Leaves `champion`: the bundle to beat, which is `baseline` until the registry has a champion."""
    return Step(
        "champion",
        "dialoop.steps.champion:run",
        inputs={"baseline": "baseline"},
        outputs={"champion": "champion"},
        cached=False,
        resources=_LIGHT,
    )


def release_steps(skills: str, curves: Sequence[str], findings: Sequence[str] = ("corpus",)) -> list[Step]:
    """Declare `gate` and `report`. The arguments name artifacts; those in `findings` may hold a findings.json."""
    learned = {f"curves.{name}": name for name in curves}
    return [
        Step(
            "gate",
            "dialoop.steps.gate:run",
            inputs={**{name: name for name in ("corpus", "champion", "candidate", "verdict")}, **learned},
            outputs={"release": "release"},
            cached=False,
            resources=_LIGHT,
        ),
        Step(
            "report",
            "dialoop.steps.report:run",
            settings=("name", "task"),
            inputs={
                "release": "release",
                "verdict": "verdict",
                "skills": skills,
                "corpus": "corpus",
                "served": "served",
                **learned,
                **{f"findings.{name}": name for name in findings},
            },
            outputs={"report": "report"},
            resources=_LIGHT,
        ),
    ]

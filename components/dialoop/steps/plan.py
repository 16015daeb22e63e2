"""The steps of a project's pipeline. This imports declarations only, so that a DAG file can call it."""

import pkgutil

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Step


def plan(settings: Settings) -> list[Step]:
    """Every step, each after those that it depends on."""
    family = settings.task if settings.task in ("logs", "bargain") else "slots"
    steps: list[Step] = pkgutil.resolve_name(f"dialoop.steps.{family}.plan:plan")(settings)
    return steps

"""Calls one step's entry point on folders, with no store around it."""

from dialoop.core.settings.project import Project, Settings
from dialoop.pipeline.step import Job, Run, Step


def run_step(entry, inputs, outputs, **settings):
    for folder in outputs.values():
        folder.mkdir(exist_ok=True)
    project = Project(next(iter(outputs.values())), Settings.model_validate({"task": "ecommerce", **settings}))
    inputs = {name: [folder] for name, folder in inputs.items()}
    entry(Job(project, Run(""), Step("test", ""), 0, inputs, {}, outputs, None, None, lambda done, total: None))

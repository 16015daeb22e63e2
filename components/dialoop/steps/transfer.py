"""Imports the skills of another project: its abstract states, its options and the policy inside them."""

from dialoop.agent.bundle import check_files
from dialoop.core.errors import InputError
from dialoop.pipeline.sources import local_source
from dialoop.pipeline.step import Job
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.network import Network, load_network


def imported_skills(job: Job) -> HierarchicalPolicy | None:
    """Slot-filling tasks share their features and their menu, provided that they share an encoder."""
    settings = job.settings
    if not settings.training.transfer:
        if settings.training.frozen:
            raise InputError("training.frozen keeps imported skills as they are, so it needs training.transfer.")
        return None
    with local_source(job.project, settings.training.transfer) as folder:
        if not (folder / "manifest.json").is_file():
            raise InputError(f"training.transfer: {folder} is not the folder that a run printed as 'skills'.")
        manifest = check_files(folder)
        policy = load_network(folder / "policy", Network)
    if settings.task == "logs" or manifest.family != "slots" or not isinstance(policy, HierarchicalPolicy):
        raise InputError("training.transfer takes the skills of one slot-filling project to another.")
    if (encoder := manifest.lineage["encoder"]) != settings.encoder.model:
        raise InputError(f"training.transfer: those skills were found with '{encoder}'. Set encoder.model to it.")
    return policy

"""The edges between steps, which follow from the names of their artifacts."""

import difflib
from collections.abc import Sequence

from dialoop.core.errors import InputError
from dialoop.pipeline.step import Step


def upstream(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """For each step's name, the steps whose outputs it reads. A plan that cannot run in its order is refused."""
    writers: dict[str, Step] = {}
    edges: dict[str, list[Step]] = {}
    for step in steps:
        if step.name in edges:
            raise ValueError(f"two steps are named {step.name}")
        if unwritten := set(step.inputs.values()) - writers.keys():
            raise ValueError(f"{step.name} reads {', '.join(sorted(unwritten))}, which no earlier step writes")
        if rewritten := set(step.outputs.values()) & writers.keys():
            raise ValueError(f"{step.name} writes {', '.join(sorted(rewritten))}, as an earlier step does")
        edges[step.name] = list({writers[name].name: writers[name] for name in step.inputs.values()}.values())
        writers |= dict.fromkeys(step.outputs.values(), step)
    return edges


def leading_to(steps: Sequence[Step], name: str) -> list[Step]:
    """The step of this name, last, after all that it depends on."""
    edges = upstream(steps)
    if name not in edges:
        close = difflib.get_close_matches(name, edges, n=1)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        raise InputError(f"There is no step '{name}'.{hint} This project's steps are: {', '.join(edges)}.")
    needed = {name}
    for step in reversed(steps):
        if step.name in needed:
            needed.update(source.name for source in edges[step.name])
    return [step for step in steps if step.name in needed]

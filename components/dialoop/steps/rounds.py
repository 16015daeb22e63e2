"""Rounds of explore, cluster and train, unrolled into steps. Any task that has a world can use them."""

from collections.abc import Mapping

from dialoop.core.settings.project import Settings
from dialoop.pipeline.step import Resources, Step

_HEAVY = Resources(cpus=2, memory_gib=4, gpu=True, timeout_minutes=180)


def round_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name}.{number}"


def rounds(
    settings: Settings,
    *,
    world: str,
    world_inputs: Mapping[str, str],
    world_settings: tuple[str, ...] = (),
    ppo: Mapping[str, float] | None = None,
) -> list[Step]:
    """Declare `graph`, `skills`, `train`, `graph.2`, ..., in that order.

    They read two artifacts of the task's: `replay` (see agent/replay.py), and `imitation`, a saved FlatPolicy.
    `world` is a "module:function" from a Job to a World; the job has `world_inputs` among its inputs.
    `ppo` has the fields of PPOSettings that are to differ in that world.
    The last round leaves `round_name("skills", n)`, and `round_name("policy", n)` with a shard for each seed.
    """
    steps = []
    for number in range(1, settings.training.rounds + 1):
        graph, skills, policy = (round_name(name, number) for name in ("graph", "skills", "policy"))
        first = number == 1
        before = {} if first else {"policy": round_name("policy", number - 1)}
        steps += [
            Step(
                graph,
                "dialoop.steps.graph:run",
                settings=("seed", "discovery.nodes", "discovery.curiosity"),
                inputs={"replay": "replay", **before, **({} if first else {"graph": round_name("graph", number - 1)})},
                outputs={"graph": graph},
            ),
            Step(
                skills,
                "dialoop.steps.skills:run",
                settings=("seed", "discovery"),
                inputs={"replay": "replay", "graph": graph},
                outputs={"skills": skills},
                resources=Resources(gpu=True),
            ),
            Step(
                round_name("train", number),
                "dialoop.steps.train:run",
                settings=("seed", "training", "discovery.curiosity", *world_settings),
                inputs={**world_inputs, "imitation": "imitation", "graph": graph, "skills": skills, **before},
                outputs={"policy": policy},
                parameters={"world": world, "round": number, "ppo": dict(ppo or {})},
                sources=(transfer,) if (transfer := settings.training.transfer) else (),
                shards=settings.training.seeds,
                resources=_HEAVY,
            ),
        ]
    return steps

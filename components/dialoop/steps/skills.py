"""The `skills` step: GraphSAGE, soft clusters and options, and a skill for every agent turn."""

import json

import numpy as np
import polars as pl
import torch

from dialoop.agent.replay import Replay
from dialoop.core.protocols import Floats, Ints
from dialoop.discovery.clustering import skill_flows
from dialoop.discovery.graph import DialogueGraph
from dialoop.discovery.skill_names import example_turns, name_skills
from dialoop.discovery.skills import discover_skills
from dialoop.pipeline.step import Job
from dialoop.policies.skills import SkillModel

_DISTILLED_STATES = 50_000


def run(job: Job) -> None:
    settings, folder = job.settings, job.outputs["skills"]
    replay, graph = Replay.read(job.input("replay")), DialogueGraph.read(job.input("graph"))
    states = replay.trajectories.features[:, : replay.spaces.phase_features]
    train = (replay.turns["split"] == "train").to_numpy()
    rows = np.random.default_rng(settings.seed).permutation(np.flatnonzero(train))[:_DISTILLED_STATES]
    model = discover_skills(
        graph, np.concatenate([states[rows], replay.spoken[rows]]), settings.discovery, settings.seed
    )
    turns = replay.turns.with_columns(before=_skill(model, states), after=_skill(model, replay.spoken))
    model = model.named(name_skills(turns.filter(train), len(model.names)))
    model.save(folder)
    labels = turns.select("conversation_id", "turn", "action", skill=pl.Series(model.names).gather(turns["after"]))
    labels.with_columns(pl.col("action").fill_null("unknown")).write_parquet(folder / "turn_labels.parquet")
    job.published["turn_labels"] = folder / "turn_labels.parquet"
    (folder / "skills.json").write_text(json.dumps(_overview(model, graph, turns.filter(train))), encoding="utf-8")


@torch.no_grad()
def _skill(model: SkillModel, states: Floats) -> Ints:
    skills: Ints = model(torch.from_numpy(states)).argmax(1).numpy()
    return skills


def _overview(model: SkillModel, graph: DialogueGraph, turns: pl.DataFrame) -> dict[str, object]:
    memberships = np.eye(len(model.names), dtype=np.float32)[_skill(model, graph.centres)]
    shares, flows = graph.visits @ memberships / graph.visits.sum(), skill_flows(graph, memberships)
    flows /= max(flows.sum(), 1e-9)
    return {
        "skills": [
            {"name": name, "share": float(shares[skill]), "examples": example_turns(turns, skill)}
            for skill, name in enumerate(model.names)
        ],
        "edges": [
            {"source": model.names[source], "target": model.names[target], "share": float(flows[source, target])}
            for source, target in model.options
            if source != target
        ],
    }

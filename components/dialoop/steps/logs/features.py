"""The `features` step: fit the tracker, fold every conversation through it, and pass the states through Feast."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dialoop.agent.replay import Replay
from dialoop.core.dialogue import DialogueState
from dialoop.core.protocols import Floats
from dialoop.core.trajectories import Trajectories
from dialoop.learning.offline.preparation import learn_task
from dialoop.pipeline.step import Job
from dialoop.steps.logs.labelled import read_labelled
from dialoop.tasks.logs.codebook import Codebook
from dialoop.tasks.logs.exchanges import Exchanges, exchanges_of
from dialoop.tasks.logs.task import LogTask
from dialoop.text.hardware import reproducible


class Tracked(NamedTuple):
    task: LogTask
    exchanges: Exchanges
    features: Floats  # a row for each exchange
    conversations: pl.DataFrame


def run(job: Job) -> None:
    from dialoop.stores.features.offline import point_in_time  # later steps import this module, and need no Feast

    labelled = read_labelled(job)
    exchanges = exchanges_of(labelled.corpus, labelled.reading, labelled.menu)
    action_phases = Codebook.read(job.input("mined")).action_phases(labelled.menu)
    with reproducible(job.settings.seed):
        task, features = learn_task(exchanges, labelled.menu, action_phases, job.settings)
    job.published["features"] = job.outputs["features"] / "feast"
    states = DialogueState(features, np.empty((len(features), 0), np.int64), task.allowed(features))
    states = point_in_time(job.published["features"], exchanges.table, states)

    outcome = exchanges.table["outcome"].fill_null(0).to_numpy() * exchanges.last
    reward = (outcome - task.costs[exchanges.action]).astype(np.float32)
    trajectories = Trajectories(states.features, states.mask, exchanges.action, reward, exchanges.last)
    action = pl.Series(task.names).gather(exchanges.action)
    turns = exchanges.table.with_columns(action=action).select("conversation_id", "turn", "split", "action", "text")
    Replay(task.spaces, task.names, turns, trajectories, task.tracker.spoken(exchanges.said)).write(
        job.outputs["replay"]
    )
    task.write(job.outputs["task"])
    task.imitation.save(job.outputs["imitation"])


def read_tracked(job: Job) -> Tracked:
    labelled = read_labelled(job)
    return Tracked(
        LogTask.read(job.input("task")),
        exchanges_of(labelled.corpus, labelled.reading, labelled.menu),
        Replay.read(job.input("replay")).trajectories.features,
        labelled.corpus.conversations,
    )

"""The `features` step: every logged negotiation through the tracker, and through Feast's offline store."""

import numpy as np
import polars as pl

from dialoop.agent.bargain_replay import fold
from dialoop.agent.replay import Replay
from dialoop.core.dialogue import DialogueState
from dialoop.core.errors import InputError
from dialoop.core.protocols import Spaces
from dialoop.core.records import Corpus
from dialoop.core.trajectories import Trajectories
from dialoop.pipeline.step import Job
from dialoop.stores.features.offline import point_in_time
from dialoop.tasks.bargain.menu import MOVE_OF, MOVES, options
from dialoop.tasks.bargain.tracker import FEATURES, features

_PHASE = FEATURES.index("list price")  # it and what follows it say what is sold, not where the talks stand


def run(job: Job) -> None:
    folder, negotiations = job.outputs["replay"], fold(Corpus.read(job.input("corpus")))
    replies = [(each, moment) for each in negotiations for moment in each.moments if not moment.buyer]
    if not replies:
        raise InputError("No dialogue holds a reply of the seller's.")
    turns = pl.DataFrame(
        [(each.conversation_id, it.turn, each.split, MOVES[it.move], it.text) for each, it in replies],
        schema={
            "conversation_id": pl.String,
            "turn": pl.Int32,
            "split": pl.String,
            "action": pl.String,
            "text": pl.String,
        },
        orient="row",
    )
    before, after = (
        np.array([features(getattr(moment, side), each.listing) for each, moment in replies], np.float32)
        for side in ("before", "after")
    )
    legal = np.array([[option.legal for option in options(moment.before, each.listing)] for each, moment in replies])
    job.published["features"] = folder / "feast"
    states = DialogueState(before, np.empty((len(turns), 0), np.int64), legal[:, MOVE_OF])
    states = point_in_time(folder / "feast", turns, states)
    last = turns["conversation_id"].is_last_distinct().to_numpy()
    reward = np.array([each.outcome or 0 for each, _ in replies], np.float32) * last
    trajectories = Trajectories(states.features, legal, np.array([moment.move for _, moment in replies]), reward, last)
    Replay(Spaces(len(FEATURES), _PHASE, len(MOVES)), list(MOVES), turns, trajectories, after[:, :_PHASE]).write(folder)

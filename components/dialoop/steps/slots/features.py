"""The `features` step: every logged dialogue through the state function, and through Feast's offline store."""

import numpy as np
import polars as pl

from dialoop.agent.replay import Replay
from dialoop.agent.slots_replay import fold
from dialoop.core.dialogue import DialogueState
from dialoop.core.records import Corpus
from dialoop.core.trajectories import UNKNOWN_ACTION, Trajectories
from dialoop.pipeline.step import Job
from dialoop.stores.features.offline import point_in_time
from dialoop.tasks.slots.features import SPACES, embed
from dialoop.tasks.slots.menu import ACTIONS
from dialoop.tasks.slots.ontology import Ontology
from dialoop.tasks.slots.schema import Schema
from dialoop.tasks.slots.utterances import EMBEDDINGS


def run(job: Job) -> None:
    corpus, folder = Corpus.read(job.input("corpus")), job.outputs["replay"]
    table = np.load(job.input("embeddings") / EMBEDDINGS)
    folded = fold(corpus.turns, Ontology(Schema.read(job.input("schema"))))
    known = corpus.conversations.select("conversation_id", "split", "outcome")
    turns = corpus.turns.filter(pl.col("speaker") != "user").join(known, on="conversation_id", maintain_order="left")
    states = point_in_time(folder / "feast", turns, DialogueState(*folded.before))
    job.published["features"] = folder / "feast"
    last = turns["conversation_id"].is_last_distinct().to_numpy()
    reward = (turns["outcome"].fill_null(0).to_numpy() * last).astype(np.float32)
    names = pl.Series(
        [None if action == UNKNOWN_ACTION else ACTIONS[action] for action in folded.action], dtype=pl.String
    )
    Replay(
        SPACES,
        list(ACTIONS),
        turns.select("conversation_id", "turn", "split", "text", action=names.str.replace(r"_\d+$", "_slot")),
        Trajectories(embed(states.features, states.utterances, table), states.mask, folded.action, reward, last),
        embed(folded.after.tracked, folded.after.keys, table)[:, : SPACES.phase_features],
    ).write(folder)

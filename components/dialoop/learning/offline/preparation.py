"""From a corpus's exchanges to the logs task, fitted on the training conversations alone."""

import math

import numpy as np
import polars as pl

from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats
from dialoop.core.settings.project import Settings
from dialoop.learning.offline.behaviour import learn_belief, learn_habits, learn_rapport
from dialoop.tasks.logs.catalogue import Menu
from dialoop.tasks.logs.episodes import Episodes, episodes_of
from dialoop.tasks.logs.exchanges import Exchanges, dialogue_of, final_intents, usual_opener
from dialoop.tasks.logs.task import LogTask, Terms, tracker_for

_OUTCOME_CAP = 0.95
_EVIDENCE = 100  # an action is on the support only at a rate that would give this many uses over all decisions
_MOST_SUPPORT = 0.05


def learn_task(exchanges: Exchanges, menu: Menu, action_phases: Floats, settings: Settings) -> tuple[LogTask, Floats]:
    """The task, and the state before each exchange of every split."""
    train = (exchanges.table["split"] == "train").to_numpy()
    if not train.any():
        raise InputError("No training conversation has an agent's message. Check data.paths and the mapping's roles.")
    lengths = np.bincount(dialogue_of(exchanges.last)[train & exchanges.counted], minlength=1)
    terms = Terms(
        menu=menu,
        rules=settings.rules,
        action_phases=action_phases.tolist(),
        horizon=math.ceil(np.quantile(lengths[lengths > 0], 0.998)) if lengths.any() else 1,
        closing=exchanges.closing.tolist(),
        final_intents=final_intents(exchanges),
        contact_ends=exchanges.contact_ends,
        opener=usual_opener(exchanges),
        support=_support(exchanges.table.filter(train), len(menu.actions), settings.offline.support),
    )
    tracker, logs = tracker_for(terms), (exchanges.heard, exchanges.action, exchanges.last)
    episodes = episodes_of(exchanges, tracker.replay(*logs), "train", cap=_OUTCOME_CAP)
    belief, rapport = learn_belief(tracker, episodes, settings.seed), learn_rapport(tracker, episodes)
    features = tracker_for(terms, belief, rapport).replay(*logs)
    logged = features[train], exchanges.action[train], exchanges.last[train]
    imitation = learn_habits(*logged, tracker.layout.spaces, settings.seed)
    return LogTask(terms, belief, rapport, imitation), features


def training_episodes(exchanges: Exchanges, features: Floats) -> Episodes:
    episodes = episodes_of(exchanges, features, "train", cap=_OUTCOME_CAP)
    if not len(episodes) and exchanges.table.filter(split="train")["outcome"].is_not_null().any():
        raise InputError(
            "Every agent turn is a closing line, or comes after the conversion or a takeover, so none can take credit "
            "for an outcome. Check the 'closing' marks in catalogue.yaml, and mapping.outcome_time."
        )
    if not len(episodes):
        raise InputError(
            "No training conversation has a known outcome, so there is nothing to improve. Name the outcome's column "
            "or file under 'mapping' in dialoop.yaml, or stop at the skills with: dialoop run DIR --until skills"
        )
    return episodes


def _support(turns: pl.DataFrame, actions: int, least: float) -> float:
    """Exploration spreads thinly over all actions, so its logged rate lowers the bar to let them in."""
    explored = float((turns["propensity"] < 0.5).sum()) / len(turns) / actions
    if explored * len(turns) >= _EVIDENCE:
        return min(least, explored / 3)
    return max(least, min(_EVIDENCE / len(turns), _MOST_SUPPORT)) if least else 0.0

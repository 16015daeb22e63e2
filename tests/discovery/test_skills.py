import numpy as np
import polars as pl
import pytest
import torch
from sklearn.metrics import normalized_mutual_info_score as agreement

from dialoop.core.trajectories import Trajectories
from dialoop.discovery.clustering import distil, soft_clusters
from dialoop.discovery.graph import grow
from dialoop.discovery.novelty import curiosity, fit_forward_model
from dialoop.discovery.sage import embed_nodes
from dialoop.discovery.skill_names import name_skills
from dialoop.policies.curiosity import ForwardModel
from dialoop.text.hardware import reproducible

POINTS = np.eye(4, dtype=np.float32)


def planted(spread):
    """Dialogues that pass through four phases in order. Each phase has six wordings, `spread` apart."""
    rng = np.random.default_rng(0)
    wordings = rng.normal(size=(4, 1, 16)) * 0.25 + rng.normal(size=(4, 6, 16)) * 0.25 * spread
    phase = np.concatenate([np.repeat(np.arange(4), rng.integers(1, 3, 4)) for _ in range(600)])
    states = wordings[phase, rng.integers(6, size=len(phase))] + rng.normal(0, 0.02, (len(phase), 16))
    return states.astype(np.float32), np.append(np.diff(phase) < 0, True), phase


def discover(states, last):
    with reproducible(0):
        graph = grow(None, states, last, np.ones(len(last)), 48, 0)
        model = distil(graph, soft_clusters(graph, embed_nodes(graph), 4, 0), states)
    return model, model(torch.from_numpy(states)).argmax(1).numpy()


def test_planted_phases_are_recovered_in_order_with_their_options():
    states, last, phase = planted(spread=0.4)
    model, found = discover(states, last)
    assert (found == phase).mean() > 0.98
    assert model.options == [(0, 1), (1, 2), (2, 3), (3, 3)]


def test_the_graph_finds_phases_whose_wordings_have_nothing_in_common():
    states, last, phase = planted(spread=5)
    with reproducible(0):
        graph = grow(None, states, last, np.ones(len(last)), 48, 0)
        whole = embed_nodes(graph)
    learned, mixed, own = (
        agreement(phase, soft_clusters(graph, embeddings, 4, 0).argmax(1)[graph.locate(states)])
        for embeddings in (whole[:, :-16], whole, graph.centres)
    )
    assert learned > 0.9
    assert mixed > own + 0.2  # the nodes' own features, which skills use too, are here of no help


def test_an_edge_weighs_its_dialogues_and_none_crosses_between_them():
    graph = grow(None, POINTS[[0, 1, 0, 1, 0, 2]], np.arange(6) % 2 == 1, np.repeat([1.0, 1.24, 1.12], 2), 8, 0)
    nodes = graph.locate(POINTS[:3])
    np.testing.assert_allclose(graph.weights[np.ix_(nodes, nodes)], [[0, 2.24, 1.12], [0, 0, 0], [0, 0, 0]], rtol=1e-6)


def test_a_later_round_adds_new_states_fades_old_ones_and_prunes_the_rarest():
    def dialogues(*pairs):
        states = POINTS[np.concatenate([np.tile(pair, count) for pair, count in pairs])]
        return states, np.arange(len(states)) % 2 == 1, np.ones(len(states))

    first = grow(None, *dialogues(([0, 1], 20), ([0, 2], 2)), 8, 0)
    second = grow(first, *dialogues(([0, 3], 30)), 4, 0)
    start, old, _, new = second.locate(POINTS)
    assert second.weights[start, [old, new]].tolist() == [10, 30]
    assert len(second.centres) == 4
    third = grow(second, *dialogues(([0, 3], 400)), 4, 0)
    assert np.count_nonzero(third.weights) == 3
    assert sorted(grow(third, *dialogues(([0, 3], 1)), 3, 0).centres.argmax(1)) == [0, 1, 3]


def test_a_dialogue_that_takes_a_rare_turn_is_the_most_curious():
    path = np.concatenate([np.tile([0, 1, 2], 99), [0, 3, 2]])
    rows = Trajectories(POINTS[path], np.ones((300, 1), bool), np.zeros(300, np.int64), np.zeros(300), path == 2)
    with reproducible(0):
        fit_forward_model(model := ForwardModel(4, 1), rows)
    scores = curiosity(model, rows)
    assert scores.mean() == pytest.approx(1)
    assert scores[-1] > 100 * scores[0]


def test_skills_are_named_for_what_agents_do_and_no_two_alike():
    turns = pl.DataFrame(
        {"action": ["greet", "ask_day", "book", "book"], "before": [0, 1, 2, 3], "after": [1, 2, 4, 4]}
    )
    assert name_skills(turns, 6) == ["greet", "ask day", "after ask day", "book", "after book", "unvisited by agents"]

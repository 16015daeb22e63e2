import os
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from tests.services import fresh_name

from dialoop.core.dialogue import DialogueState
from dialoop.core.settings.project import Project, Settings
from dialoop.pipeline.blobs import open_blobs
from dialoop.stores.features import offline
from dialoop.stores.features.definitions import VECTORS, VIEW

START = datetime(2026, 3, 1, tzinfo=UTC)


def random_states(rows, utterances=2):
    random = np.random.default_rng(0)
    return DialogueState(
        random.normal(size=(rows, 5)).astype(np.float32),
        random.integers(-(2**63), 2**63 - 1, (rows, utterances)),
        random.random((rows, 3)) < 0.5,
    )


@pytest.mark.parametrize(("rows", "utterances"), [(0, 2), (250, 2), (30, 0)])
def test_training_gets_back_exactly_the_states_it_stored(tmp_path, monkeypatch, rows, utterances):
    monkeypatch.setattr(offline, "_BYTES_PER_FILE", 4000)
    # Conversations interleave and span files; times repeat, run backwards and are missing.
    times = [None if row % 5 == 0 else START - timedelta(seconds=row // 20) for row in range(rows)]
    turns = pl.DataFrame(
        {
            "conversation_id": [("1", "01", "1.0", "", "é'\"")[row * 7 % 11 % 5] for row in range(rows)],
            "sent_at": times,
        },
        {"conversation_id": pl.String, "sent_at": pl.Datetime("us", "UTC")},
    )
    states = random_states(rows, utterances)
    found = offline.point_in_time(tmp_path / "states [1]", turns, states)
    for name in VECTORS:
        np.testing.assert_array_equal(getattr(found, name), getattr(states, name), strict=True)


def test_a_state_from_after_its_turn_is_not_given_out(tmp_path, monkeypatch):
    write, later = offline._write, pl.col("event_timestamp") + timedelta(seconds=1)
    monkeypatch.setattr(offline, "_write", lambda path, keys, rows: write(path, keys.with_columns(later), rows))
    with pytest.raises(RuntimeError, match="no state for 2 turns"):
        offline.point_in_time(tmp_path, pl.DataFrame({"conversation_id": ["a", "a"]}), random_states(2))


@pytest.mark.parametrize("configuration", ["feature_store.yaml", "feature_store.redis.yaml"])
def test_the_stock_command_line_applies_and_materializes(tmp_path, monkeypatch, request, configuration):
    from feast import FeatureStore
    from feast.cli.cli import cli

    from dialoop.stores.features.online import OnlineStates, state_row

    repository = shutil.copytree(Path(__file__).parents[2] / "feature_repo", tmp_path / "feature_repo")
    states, name = random_states(3), fresh_name()
    offline.point_in_time(tmp_path / "states", pl.DataFrame({"conversation_id": ["a", "a", "b"]}), states)
    monkeypatch.setenv("DIALOOP_FEATURES", str(tmp_path / "states"))
    monkeypatch.chdir(repository)
    monkeypatch.syspath_prepend(repository)
    monkeypatch.delitem(sys.modules, "dialogue", raising=False)  # Feast imports the definitions once
    if on_redis := "redis" in configuration:
        redis = request.getfixturevalue("redis_server")
        monkeypatch.setenv("FEAST_PROJECT", name)
        monkeypatch.setenv("FEAST_REDIS", f"127.0.0.1:{redis.port}")
        bucket = open_blobs(f"{request.getfixturevalue('s3_bucket')}/states")
        for file in (tmp_path / "states").iterdir():
            bucket.upload(file.name, file)
        monkeypatch.setenv("DIALOOP_FEATURES", bucket.uri)
    for command in ["apply"], ["materialize", "1970-01-01T00:00:00", "2100-01-01T00:00:00"]:
        result = CliRunner().invoke(cli, ["--feature-store-yaml", configuration, *command], catch_exceptions=False)
        assert result.exit_code == 0, result.output

    def features(conversation, turn):
        store = FeatureStore(str(repository), fs_yaml_file=repository / configuration)
        found = store.get_online_features([f"{VIEW}:features"], [{"conversation_id": conversation, "turn": turn}])
        return found.to_dict()["features"][0]

    assert features("a", 1) == states.features[1].tobytes()
    if on_redis:
        project = Project(tmp_path, Settings(task="logs", name=name, stores={"redis": redis.url}))
        OnlineStates(project).write({("served", 0): state_row(states, b"memory")})
        assert features("served", 0) == states.features.tobytes()


def test_feast_leaves_no_metrics_folder_for_child_processes_to_inherit():
    assert "feast.metrics" in sys.modules
    assert not [value for value in os.environ.values() if "feast_metrics_" in value]

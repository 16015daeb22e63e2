import pytest

from dialoop.core.errors import InputError
from dialoop.core.records import assign_splits
from dialoop.core.settings.project import PAPER_ENCODER, open_project


def project(folder, text, *overrides):
    (folder / "dialoop.yaml").write_text(text)
    return open_project(folder, overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: ecommerce\ntraining:\n  round: 3", "training: unknown key 'round'; did you mean 'rounds'"),
        ("task: ecommerce\nTraning: {}", "did you mean 'training'"),
        ("task: ecommerce\ntraining: {rounds: 0}", "training.rounds: Input should be greater"),
        ("task: [", "cannot be read as YAML"),
        ("", "must hold settings"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        project(tmp_path, text)


def test_an_override_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALOOP__TRAINING__ROUNDS", "3")
    monkeypatch.setenv("DIALOOP__SEED", "5")
    settings = project(tmp_path, "task: ecommerce\nseed: 1\ntraining:\n", "seed=7").settings
    assert (settings.seed, settings.training.rounds) == (7, 3)


def test_the_paper_profile_gives_way_to_a_named_encoder(tmp_path):
    assert project(tmp_path, "task: ecommerce\nprofile: paper").settings.encoder.model == PAPER_ENCODER
    assert project(tmp_path, "task: ecommerce\nprofile: paper", "encoder.model=mine").settings.encoder.model == "mine"


def test_a_key_keeps_its_split_whatever_else_is_in_the_data():
    keys = [f"user-{number}" for number in range(5000)]
    splits = assign_splits(keys)
    assert assign_splits(keys[::7]) == splits[::7]
    assert [round(splits.count(name) / 5000, 1) for name in ("train", "validation", "test")] == [0.8, 0.1, 0.1]


def test_a_section_that_is_written_twice_adds_up_and_a_setting_is_refused(tmp_path):
    text = "task: logs\nstores:\ntraining:\n  turns: 5000\nstores:\n  redis: redis://localhost\ntraining:\ntraining:\n"
    (tmp_path / "dialoop.yaml").write_text(text + "  rounds: 3\n")
    found = open_project(tmp_path).settings
    assert (found.training.turns, found.training.rounds, found.stores.redis) == (5000, 3, "redis://localhost")
    (tmp_path / "dialoop.yaml").write_text(text + "  turns: 6000\n")
    with pytest.raises(InputError, match="'turns' is set twice, on lines 4 and 9"):
        open_project(tmp_path)

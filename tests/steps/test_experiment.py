import json
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from tests.traffic import Visitors, ago


@pytest.fixture
def live(releases):
    """Version 2 is in a live test against version 1."""
    assert releases.with_settings("experiment.share=0.5").registry.deployment().experiment.id == "test-1"
    return releases


def serve(releases, rates, *, users=300, share=0.5, turns=(1, 1), start=None, delay=0):
    """Only conversions are reported."""
    random, visitors = np.random.default_rng(0), Visitors(releases.project)
    for number in range(users):
        arm, at = int(random.random() < share), (start or ago(days=3)) + timedelta(seconds=number)
        name = ("champion", "challenger")[arm]
        visitors.talk(f"c{number}", at, user=f"u{number}", turns=turns[arm], arm=name, experiment="test-1")
        if random.random() < rates[arm]:
            visitors.end(f"c{number}", 1, at + timedelta(hours=delay * arm))


def review(command, releases, *options):
    code, printed = command("experiment", releases.project.root, "--json", *options)
    assert code == 0, printed
    return json.loads(printed)


def test_a_winner_goes_to_approval_and_is_not_promoted_by_itself(live, command):
    serve(live, (0.2, 0.7))
    result = review(command, live)
    assert (result["verdict"], result["awaits_approval"]) == ("better", True)
    assert 0 < result["difference"]["low"] < 0.5 < result["difference"]["high"]
    assert sum(arm["users"] for arm in result["arms"].values()) == 300
    assert "<svg" in Path(result["artifacts"]["report"]).read_text()
    assert live.aliases()["champion"] == "1"
    entries = len(live.registry.standing().entries)
    assert review(command, live) == result
    assert len(live.registry.standing().entries) == entries
    assert command("approve", live.project.root)[0] == 0
    assert "Version 2 is the champion now." in command("experiment", live.project.root)[1]


def test_a_harmful_challenger_is_withdrawn_for_good_and_the_next_one_takes_over(live, command):
    live.gate("second")
    serve(live, (0.7, 0.2))
    assert review(command, live)["verdict"] == "worse"
    live.gate("first")
    following = live.registry.standing().experiment
    assert (following.id, following.challenger, live.aliases()["challenger"]) == ("test-2", "3", "3")
    code, printed = command("approve", live.project.root, "--version", 2)
    assert code == 2
    assert "lost its live test" in printed


def test_a_challenger_that_converts_by_nagging_is_withdrawn(live, command):
    serve(live, (0.2, 0.7), turns=(1, 20), users=200)
    result = review(command, live)
    assert result["verdict"] == "worse"
    assert "replies per user" in result["reason"]
    assert "challenger" not in live.aliases()


def test_a_broken_split_names_no_winner(live, command):
    serve(live, (0.1, 0.9), share=0.3)
    result = review(command, live)
    assert (result["verdict"], result["split_broken"], result["awaits_approval"]) == ("inconclusive", True, False)


def test_users_are_not_judged_until_their_window_has_closed(live, command):
    serve(live, (0.7, 0.0), start=ago(hours=2))
    result = review(command, live)
    assert (result["verdict"], result["running"]) == ("inconclusive", True)
    assert result["arms"]["champion"]["successes"] > 80
    assert review(command, live, "--set", "experiment.outcome_window_hours=1")["verdict"] == "worse"


def test_a_trial_can_be_approved_only_once_it_has_won(releases, command):
    root = releases.project.root
    releases.gate("unsure", "inconclusive")
    assert command("trial", root, "--share", 0.5)[0] == 0
    assert command("approve", root)[0] == 2
    serve(releases, (0.2, 0.7))
    assert review(command, releases)["model_version"] == "3"
    assert command("approve", root)[0] == 0
    assert releases.registry.deployment().champion == "3"


@pytest.mark.parametrize(
    "options", [["--stop"], ["--set", "experiment={max_days: 0.000000001, outcome_window_hours: 0}"]]
)
def test_an_undecided_test_can_end(live, command, options):
    assert review(command, live)["running"]
    assert not review(command, live, *options)["running"]
    assert "challenger" not in live.aliases()
    assert command("experiment", live.project.root, "--stop")[0] == 2


def test_with_no_test_it_says_so(releases, command):
    result = review(command, releases)
    assert [result[key] for key in ("run_id", "experiment", "model_version", "baseline", "candidate")] == [None] * 5


@pytest.mark.parametrize("share", [0, 0.9])
def test_harm_counts_though_another_share_has_ended_its_test(live, command, share):
    live.with_settings(f"experiment.share={share}").registry.deployment()
    serve(live, (0.7, 0.2))
    assert "has been withdrawn" in review(command, live)["outcome"]
    standing = live.registry.standing()
    assert (standing.challenger, standing.experiment, standing.alert) == (None, None, None)
    assert "lost its live test" in command("approve", live.project.root, "--version", 2)[1]

    assert command("trial", live.project.root, "--share", 0.1)[0] == 0
    assert review(command, live)["running"]


def test_harm_that_shows_after_an_approval_asks_for_a_rollback(live, command):
    assert command("approve", live.project.root)[0] == 0
    serve(live, (0.7, 0.2))
    assert "dialoop rollback" in review(command, live)["outcome"]
    assert live.aliases()["champion"] == "2"


def test_it_says_when_amounts_were_clipped(live, command):
    Visitors(live.project).talk("a", ago(days=3), experiment="test-1")
    assert "clipped" not in command("experiment", live.project.root, "--set", "experiment.outcome_range=[1, 5]")[1]
    Visitors(live.project).end("a", 250, ago(days=3))
    assert "1 outcomes were clipped" in command("experiment", live.project.root)[1]

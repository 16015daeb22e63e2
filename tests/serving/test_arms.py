import asyncio
from collections import Counter
from datetime import UTC, datetime
from random import Random

import numpy as np
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse

from dialoop.serving.exploration import Pick, explore
from dialoop.serving.lineup import Lineup
from dialoop.stores.journal.traffic import read_traffic
from dialoop.stores.standing import Experiment


def challengers(salt, share):
    test = Experiment(id="t", champion="1", challenger="2", share=share, salt=salt, started_at=datetime.now(UTC))
    return {user for user in range(20_000) if Lineup("1", test).assign("c", str(user), 0).arm == "challenger"}


def test_shares_are_met_and_salts_are_independent():
    first, second = challengers("a", 0.5), challengers("b", 0.5)
    assert len(challengers("a", 0.05)) == pytest.approx(1000, abs=100)
    assert len(first) == pytest.approx(10_000, abs=250)
    assert len(first & second) == pytest.approx(5000, abs=220)


def test_a_user_keeps_an_arm_on_every_replica(start):
    assert {start().turn("no-share", 0)["arm"]} == {"champion"}
    one, two = start("experiment.share=0.5"), start("experiment.share=0.5")
    arms = [one.turn(f"a{user}", 0, user_id=f"u{user}")["arm"] for user in range(30)]
    assert [two.turn(f"b{user}", 0, user_id=f"u{user}")["arm"] for user in range(30)] == arms
    assert [two.turn(f"a{user}", 1, user_id="another")["arm"] for user in range(30)] == arms
    assert {one.turn(f"c{k}", 0, user_id="")["arm"] for k in range(30)} == {"champion", "challenger"}
    assigned = read_traffic(one.project).conversations.select("experiment", "arm", "model_version").unique()
    assert set(assigned.rows()) == {(None, "champion", "1"), ("test-1", "champion", "1"), ("test-1", "challenger", "2")}


def test_a_shadow_is_logged_and_never_heard(start):
    server = start("serving.shadow=true")
    assert [server.turn("c", number)["text"][:3] for number in range(3)] == ["old"] * 3
    exchanges = read_traffic(server.project).exchanges
    assert exchanges.select("action", "shadow_action").rows() == [("greet", "greet"), *[("ask", "answer")] * 2]
    assert [server.metric("shadow_turns_total", result=result) for result in ("same", "other")] == [1, 2]


@pytest.mark.parametrize("proposer", ["greedy", "sampling", "off the menu", "against the rules"])
def test_propensities_are_the_true_frequencies(proposer):
    mask, preferences = np.array([True, True, True, False]), np.array([0.6, 0.4, 0, 0], np.float32)
    random, picks = Random(0), Counter()
    for _ in range(20_000):
        sampled = int(random.random() < 0.4)
        proposal = {
            "greedy": Pick(0, 1.0),
            "sampling": Pick(sampled, preferences[sampled]),
            "off the menu": Pick(-1, 1.0),
            "against the rules": Pick(3, 1.0),
        }[proposer]
        picks[explore(proposal, mask, preferences, 0.3, random)] += 1
    assert sum(pick.propensity for pick in picks) == pytest.approx(1)
    assert {0, 1, 2} <= {pick.action for pick in picks} <= {0, 1, 2, proposal.action}
    for pick, count in picks.items():
        assert count / 20_000 == pytest.approx(pick.propensity, abs=0.012)


def test_a_forced_action_is_not_explored():
    mask = np.array([False, True])
    assert {explore(Pick(1, 1.0), mask, mask, 0.5, Random(seed)) for seed in range(20)} == {Pick(1, 1.0)}


def test_an_exploring_reply_is_said_remembered_and_logged(start):
    server = start("serving.exploration=0.5")
    replies = [server.turn("c", number) for number in range(40)][1:]
    assert {(each["action"] == "ask", round(each["propensity"], 4)) for each in replies} == {
        (True, 0.5),
        (False, 0.1667),
    }
    assert "|".join(each["action"] for each in replies[:-1]) in replies[-1]["text"]
    logged = read_traffic(server.project).exchanges[1:]
    assert logged["propensity"].to_list() == [each["propensity"] for each in replies]
    assert (logged["author"] == "exploration").to_list() == [each["action"] != "ask" for each in replies]


@pytest.fixture
def own_bot(listen):
    app, calls = FastAPI(), []

    @app.put("/bot/v1/conversations/{name}/turns/{number}")
    async def turn(name: str, number: int, request: Request):
        calls.append((name, number, body := await request.json(), request.headers.get("authorization")))
        if body.get("text") == "slow":
            while not await request.is_disconnected():
                await asyncio.sleep(0.05)
        faults = {
            "error": JSONResponse({"text": "sorry"}, 500),
            "person": {"text": "One moment.", "handoff": True},
            "empty": {"reply": "hi"},
            "huge": {"text": "hi", "padding": "x" * 2_000_000},
            "moved": RedirectResponse(request.url.path),
        }
        return faults.get(body.get("text"), {"text": f"My bot: {body.get('text')}"})

    return f"serving.bot_url={listen(app)}/bot/", calls


def test_your_own_bot_is_the_baseline(start, own_bot, monkeypatch):
    monkeypatch.setenv("DIALOOP_BOT_TOKEN", "sesame")
    (setting, calls), body = own_bot, {"text": "answer 415-555-0134", "user_id": "ann", "context": {"a": 1}}
    server = start(setting, "serving.bot_timeout_seconds=1")
    first = server.turn("a%20b%3F", 0, **body)
    assert (first["text"], first["action"], first["arm"]) == ("My bot: answer 415-555-0134", "answer", "champion")
    assert first["captured"] == {"phone": "415-555-0134"}
    assert server.turn("a%20b%3F", 0, **body) == first
    assert calls == [("a b?", 0, body, "Bearer sesame")]
    assert server.turn("a%20b%3F", 1, text="hm")["action"] == "other"
    for number, text in enumerate(["slow", "error", "empty", "huge", "moved"], 2):
        assert "old says ask" in (reply := server.turn("a%20b%3F", number, text=text))["text"]
    assert "said answer|unknown|ask" in reply["text"]
    assert [server.metric("bot_failures_total", cause=cause) for cause in ("timeout", "status", "body")] == [1, 2, 2]
    logged = read_traffic(server.project).exchanges
    assert logged["author"].to_list() == ["bot"] * 2 + ["fallback"] * 5
    assert logged["text"][0] == "My bot: answer [PHONE]"
    assert not any(b"555-0134" in path.read_bytes() for path in (server.project.root / "serving").iterdir())


def test_a_bot_as_the_challenger_is_explored_like_any_arm(start, own_bot):
    server = start(own_bot[0], "serving.bot_arm=challenger", "experiment.share=0.5", "serving.exploration=0.4")
    replies = [server.turn(f"c{k}", 0, text="answer") for k in range(120)]
    seen = {
        (each["model_version"], each["text"].startswith("My bot"), round(each["propensity"], 3)) for each in replies
    }
    assert seen == {("1", False, 0.6), ("1", False, 0.133), ("external", True, 0.6), ("external", False, 0.133)}


def test_your_own_bots_call_for_a_person_is_never_explored_away(start, own_bot):
    server = start(own_bot[0], "serving.exploration=0.5")
    replies = [server.turn(f"c{k}", 0, text="person") for k in range(20)]
    assert {(each["text"], each["handoff"], each["propensity"]) for each in replies} == {("One moment.", True, 1)}

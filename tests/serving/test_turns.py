import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import redis

from dialoop.serving import desk
from dialoop.serving.messages import MAX_BODY_BYTES, Answer, Refusal, TurnRequest
from dialoop.serving.ticket import Ask
from dialoop.stores.features import definitions
from dialoop.stores.features.online import OnlineStates, feast_config
from dialoop.stores.journal.traffic import read_traffic, remove_traffic

PHONE = "415-555-0134"


def stored_bytes(project):
    if not project.settings.stores.redis:
        return b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    with redis.Redis.from_url(project.settings.stores.redis) as client:
        return repr([(key, client.hgetall(key)) for key in client.scan_iter(_type="hash")]).encode()


def test_a_conversation_follows_the_contract(start, store):
    server = start(*store)
    first = server.turn("c", 0, text="hi", context={"shop": "a"}, user_id="ann")
    assert first == {
        "text": "old says greet; heard hi; said ; context {'shop': 'a'}",
        "acts": [["inform", "toy", "turn", "0"]],
        "action": "greet",
        "skill": "opening",
        "propensity": 1.0,
        "arm": "champion",
        "model_version": "1",
        "done": False,
        "handoff": False,
        "captured": {},
    }
    second = server.turn("c", 1, acts=[["inform", "hotel", "stars", 4]], context={"shop": "b"})
    assert second["text"] == "old says ask; heard hi|4; said greet; context {'shop': 'a'}"
    assert server.turn("c", 2, text="bye")["done"]
    assert server.turn("c", 0, user_id="ann", context={"shop": "a"}, acts=None, text="hi") == first
    assert server.put("c", 0, text="hello", context={"shop": "a"}, user_id="ann").status_code == 409
    assert server.put("c", 0, text="hi", context={"shop": "a"}, user_id="bob").status_code == 409
    skipped = server.put("c", 4, text="hi")
    assert skipped.status_code == 409
    assert "next turn of this conversation is 3" in skipped.json()["detail"]
    assert server.put("unknown", 1).status_code == 409
    assert server.http.put("/v1/conversations/silent/turns/0").json()["action"] == "greet"

    assert server.outcome("unknown", 1).status_code == 404
    assert [server.outcome("c", value).status_code for value in (1, 0.5)] == [200, 200]
    corpus = read_traffic(server.project).corpus()
    assert corpus.conversations.select("conversation_id", "user_id", "outcome", "context").rows() == [
        ("c", "ann", 0.5, '{"shop":"a"}'),
        ("silent", None, None, "{}"),
    ]
    assert corpus.turns["action"].to_list() == [None, "greet", None, "ask", None, "close", "greet"]
    assert server.metric("turns_total", arm="champion", version="1") == 4
    assert server.metric("request_seconds_count", status="409") == 4


def test_captured_details_are_repeated_and_never_stored(start, store):
    server = start(*store)
    server.turn("c", 0, context={"caller": PHONE})
    reply = server.turn("c", 1, text=f"ring {PHONE}")
    assert reply["captured"] == {"phone": PHONE}
    assert start(*store).turn("c", 1, text=f"ring {PHONE}") == reply
    assert server.put("c", 1, text="ring 415-555-0135").status_code == 409
    assert b"ring [PHONE]" in stored_bytes(server.project)
    assert PHONE.encode() not in stored_bytes(server.project)


def test_racing_replicas_commit_a_turn_once(start, store):
    replicas = [start(*store, "serving.exploration=0.5") for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        for number in range(6):
            asked = [pool.submit(replicas[k % 2].put, "c", number, text=f"text{k // 4}") for k in range(8)]
            responses = [each.result() for each in asked]
            assert [each.status_code for each in responses] in ([200] * 4 + [409] * 4, [409] * 4 + [200] * 4)
            assert len({each.text for each in responses if each.status_code == 200}) == 1
    assert read_traffic(replicas[0].project).exchanges["number"].to_list() == list(range(6))


def test_feast_serves_the_state_and_is_refilled_from_the_journal(start, store):
    from feast import FeatureStore

    server = start(*store)
    server.turn("c", 0, text="one")
    server.turn("c", 1, text="three")
    assert server.metric("feature_refills_total") == 0

    config = feast_config(server.project)
    if store:
        address = redis.connection.parse_url(server.project.settings.stores.redis)
        config.online_store.connection_string = "{host}:{port},db={db}".format(**address)
    (server.project.root / "serving").mkdir(exist_ok=True)
    feast = FeatureStore(config=config)
    feast.apply([definitions.conversation, definitions.turn, definitions.dialogue_state("unused.parquet")])

    def features(turn):
        found = feast.get_online_features([f"{definitions.VIEW}:features"], [{"conversation_id": "c", "turn": turn}])
        (packed,) = found.to_dict()["features"]
        return packed and np.frombuffer(packed, "<f4").tolist()

    assert [features(0), features(1)] == [[0, 3], [1, 5]]
    OnlineStates(server.project).remove([("c", 1)])
    assert features(1) is None
    assert "heard one|three|more" in server.turn("c", 2, text="more")["text"]
    assert features(1) == [1, 5]
    assert server.metric("feature_refills_total") == 1


def test_an_erased_conversation_leaves_nothing_and_its_id_starts_afresh(start, store):
    server = start(*store)
    for number in range(3):
        server.turn("c", number, text="a private matter", user_id="annabelle")
    server.turn("other", 0, text="stays")
    remove_traffic(server.project, ["c", "never seen"])
    assert b"private matter" not in stored_bytes(server.project)
    assert b"annabelle" not in stored_bytes(server.project)
    assert server.put("c", 3).status_code == 409
    server.turn("c", 0, text="anew")
    assert "heard anew|next;" in server.turn("c", 1, text="next")["text"]
    assert "heard stays|on;" in server.turn("other", 1, text="on")["text"]


def test_old_conversations_are_closed(start, monkeypatch):
    server, now = start(), desk._now()
    first = server.turn("c", 0, text="hi")
    monkeypatch.setattr(desk, "_now", lambda: now + 25 * 3600 * 10**6)
    assert server.put("c", 1).status_code == 410
    assert server.outcome("c", 1).status_code == 200
    states = OnlineStates(server.project)
    assert states.expire(datetime.now(UTC) - timedelta(minutes=1)) == 0
    assert states.expire(datetime.now(UTC) + timedelta(minutes=1)) > 0
    assert states.memories([("c", 0)]) == [None]
    assert server.turn("c", 0, text="hi") == first
    monkeypatch.setattr(desk, "_now", lambda: now + 31 * 86400 * 10**6)
    assert server.outcome("c", 0).status_code == 410


def test_bad_requests_are_refused_and_leave_nothing(start, caplog):
    server = start("serving.max_turns=5")
    cases = [
        ("c/turns/0", b"{", 422),
        ("c/turns/0", b"[]", 422),
        ("c/turns/0", b'{"text": "\xff"}', 422),
        ("c/turns/0", rb'{"text": "\ud800"}', 422),
        ("c/turns/0", b'{"txt": "hi"}', 422),
        ("c/turns/0", b'{"acts": [["inform", "hotel"]]}', 422),
        ("c/turns/0", b'{"context": {"a": NaN}}', 422),
        ("c/turns/0", b'{"context": {"a": ' + b"[" * 5000 + b"]" * 5000 + b"}}", 422),
        ("c/turns/0", json.dumps({"context": {"a": "x" * 40_000}}), 422),
        ("c/turns/0", json.dumps({"text": "x" * 10_001}), 422),
        ("c/turns/0", json.dumps({"user_id": "x" * 257}), 422),
        ("c/turns/0", b'{"text": "nonsense"}', 422),
        ("c/turns/0", b'{"text": "crash 415-555-0134"}', 500),
        ("c/turns/0", b" " * (MAX_BODY_BYTES + 1), 413),
        ("c/turns/0", iter([b" " * 50_000] * 3), 413),
        *((f"c/turns/{number}", b"{}", 422) for number in ("-1", "x", "5", "1.0", "9" * 5000, "²")),
        *((f"{name}/turns/0", b"{}", 422) for name in ("x" * 257, "a%00b", "a%0Db", "%BB%E1", "")),
        *(("c/outcome", body, 422) for body in (b"", b'{"value": NaN}', b'{"value": 1e999}', b'{"value": "won"}')),
    ]
    for path, body, status in cases:
        response = server.http.put(f"/v1/conversations/{path}", content=body)
        assert (response.status_code, type(response.json()["detail"])) == (status, str), (path[:30], response.text)
    assert read_traffic(server.project).conversations.is_empty()
    assert "RuntimeError in turn" in caplog.text
    assert PHONE not in caplog.text


@pytest.mark.parametrize("name", ["whatsapp:+4915@s.net", "a%2Fb%20c%3F", "%E4%BC%9A%E8%AF%9D", "x" * 256])
def test_ids_as_chat_systems_make_them(start, name):
    server = start()
    server.turn(name, 0, text="one")
    assert "heard one|two" in server.turn(name, 1, text="two")["text"]


def test_waiting_requests_are_weighed_together_and_fail_alone(start, monkeypatch):
    server = start()
    agent, sizes = server.service.follower.model("1").agent, []
    consider = agent.consider
    monkeypatch.setattr(agent, "consider", lambda *batch: sizes.append(len(batch[0])) or consider(*batch))

    def take(*texts):
        return server.service._desk.take([Ask(text, 0, TurnRequest(text=text)) for text in texts])

    assert [f"heard {text};" in answer.text for text, answer in zip("abc", take(*"abc"), strict=True)] == [True] * 3
    assert sizes == [3]
    assert [type(each) for each in take("d", "nonsense", "e")] == [Answer, Refusal, Answer]

from dataclasses import replace

import httpx
import numpy as np
import polars as pl
import pytest
from tests.cli.calling import call

from dialoop.simulators.leads.bots import http_bot, report_outcomes, rule_bot, rule_reply
from dialoop.simulators.leads.chat import Answer, converse, converse_with_insider
from dialoop.simulators.leads.dynamics import Move, opening, react
from dialoop.simulators.leads.logs import example_logs
from dialoop.simulators.leads.values import best_moves, best_value, logged_value
from dialoop.simulators.leads.wording import Writer, plain_wording, understand
from dialoop.simulators.leads.worlds import WORLDS

CUED = WORLDS["cued"]


def test_the_logs_convert_at_the_computed_rate_and_the_closing_line_marks_conversions():
    logs = example_logs(CUED, 8000)
    closed = logs.with_columns(closing=(understand(logs["text"]) == Move.closing)).filter(role="agent")
    conversations = closed.group_by("conversation_id").agg(pl.col("converted").first(), pl.col("closing").any())
    assert conversations["converted"].mean() == pytest.approx(logged_value(CUED), abs=0.015)
    assert (conversations["converted"] == conversations["closing"]).all()


def test_the_best_policy_reaches_its_computed_rate_in_words_and_within_the_default_rules():
    moves = best_moves(CUED)

    def best(prompts, customers, _):
        return [Answer(plain_wording(Move(move))) for move in moves[prompts[0].turn][customers].tolist()]

    chats = converse_with_insider(CUED, best, 8000, 0, False)
    assert chats.rate == pytest.approx(best_value(CUED), abs=0.015)
    assert chats.messages.filter(role="agent").group_by("conversation_id", "text").len()["len"].max() <= 3


def test_customers_understand_rough_wordings_and_nothing_of_other_talk():
    writer, moves = Writer(0, varied=True), [move for move in Move if move != Move.other] * 50
    assert np.mean(understand([writer.agent(move) for move in moves]) == moves) > 0.99
    assert understand(["Jupiter has 95 moons.", ""]).tolist() == [Move.other] * 2


def test_a_bot_is_judged_alike_in_process_and_over_http():
    outcomes = {}

    def server(request):
        *_, name, kind, turn = request.url.path.split("/")
        body = httpx.Response(200, content=request.content).json()
        if turn == "outcome":
            outcomes[kind] = body["value"]
        return httpx.Response(200, json={"text": rule_reply(int(turn), body["text"]) if kind == "turns" else name})

    with httpx.Client(transport=httpx.MockTransport(server), base_url="http://127.0.0.1") as client:
        chats = converse(CUED, http_bot(client), 60)
        report_outcomes(client, chats)
    assert outcomes == chats.converted == converse(CUED, rule_bot, 60).converted


def test_keen_customers_are_asked_sooner_only_where_the_agents_see_the_cue():
    def first_request_succeeds(world):
        first = example_logs(world, 3000).group_by("conversation_id").agg(pl.col("text").get(1), pl.len())
        asked = first.filter(understand(first["text"]) == Move.ask_phone)
        return (asked["len"] == 4).mean()

    assert first_request_succeeds(CUED) > first_request_succeeds(replace(CUED, cue=1)) + 0.1


def test_the_command_writes_varied_logs_and_overwrites_nothing(tmp_path, capfd):
    arguments = ("example-logs", tmp_path / "logs.csv", "--conversations", 300, "--varied")
    assert call(capfd, *arguments)[0] == 0
    texts = pl.read_csv(tmp_path / "logs.csv")["text"]
    assert texts.n_unique() > 0.7 * len(texts)
    assert call(capfd, *arguments)[0] == call(capfd, "example-logs", tmp_path / "new.csv", "--world", "mars")[0] == 2


def test_a_move_backfires_before_the_one_that_it_needs():
    def trust(*moves):
        world, keen = WORLDS["orderly"], np.array([False])
        customers = opening(world, np.array([0]))
        for move in moves:
            customers = react(world, customers, keen, np.array([move]))[1]
        return customers.trust.item()

    assert (trust(Move.quote, Move.discount), trust(Move.discount, Move.quote)) == (4, 1)

"""From a CraigslistBargain file to a bot that haggles, with a tiny language model and otherwise real parts."""

import io
import json
from pathlib import Path

import pytest
from tests.cli.calling import call
from tests.toy_bargain import toy_dialogues
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from dialoop.cli.run import run_pipeline
from dialoop.core.errors import InputError
from dialoop.core.settings.project import Settings
from dialoop.core.settings.template import write_project
from dialoop.serving.embedded import load


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("market")
    (root / "train.json").write_text(json.dumps(toy_dialogues(104)))
    GPT2LMHeadModel(GPT2Config(n_embd=8, n_layer=1, n_head=1, n_positions=256)).save_pretrained(root / "gpt")
    AutoTokenizer.from_pretrained("distilbert/distilgpt2").save_pretrained(root / "gpt")
    small = {
        "critic": {"learners": ["cql"], "seeds": 1, "updates": 100},
        "states": 10,
        "listings": 3,
        "replies": "live",
    }
    bargain = {"language": {"model": str(root / "gpt")}, **small}
    write_project(
        root, {"task": "bargain", "data": {"paths": ["train.json"]}, "discovery": {"gnn": False}, "bargain": bargain}
    )
    return root, run_pipeline(root, (), None)


def test_the_report_has_every_seller_against_every_buyer_and_the_scored_candidates(project):
    page = Path(project[1]["artifacts"]["report"]).read_text()
    for words in (
        "language model alone",
        "retrieval",
        "never concede",
        "stingy",
        "human",
        "fitted Q",
        "scored candidates",
    ):
        assert words in page
    assert "no reply broke a rule" in project[1]["reason"] and "turn_labels" in project[1]["artifacts"]


def test_the_champion_is_the_language_model_and_it_needs_a_listing(project):
    bot = load(project[0])
    assert bot.model.manifest.lineage["method"] == "language model alone"
    with pytest.raises(InputError, match="list_price"):
        bot.conversation().send("Hello")
    assert bot.conversation({"list_price": "$80"}).send(acts=[("offer", "deal", "price", "80")]).acts[0][0] == "accept"


def test_chat_haggles_over_a_typed_listing(project, capfd, monkeypatch):
    typed = [
        "Oak desk",
        "Has two drawers.",
        "",
        "lots",
        "",
        "$1,200",
        "1200",
        "Any drawers?",
        "900?",
        "I'll take it",
        "ok",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    code, out, _ = call(capfd, "chat", project[0], "--alias=candidate")
    assert code == 0 and "list_price must be an amount" in out and '"Has two drawers."' in out
    assert "propose deal price=1200" in out and "offer deal price=1200" in out and "conversation is over" in out


def test_the_paper_profile_takes_the_published_sizes_unless_told_otherwise():
    bargain = Settings(task="bargain", profile="paper", bargain={"critic": {"hidden": 8}}).bargain
    assert (bargain.language.model, bargain.critic.hidden) == ("openai-community/gpt2-medium", 8)

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from tests.toy_bargain import dialogue, toy_dialogues

from dialoop.core.errors import InputError
from dialoop.ingest.craigslist import read_craigslist
from dialoop.ingest.craigslist_release import BUNDLES, download

HELLO = (0, "message", "Hi")


def write(path, dialogues, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(dialogues), encoding=encoding)
    return path


@pytest.mark.parametrize(
    ("events", "outcome", "turns"),
    [
        ([HELLO, (1, "offer", {"price": 80}), (0, "accept", None), (1, "message", "Bye")], 0.8, 3),
        ([(0, "offer", {"price": 50}), (0, "offer", {"price": 70}), (1, "accept", None)], 0.7, 3),
        ([(0, "offer", {"price": 50}), (1, "reject", None)], 0, 2),
        ([HELLO, (1, "offer", {"price": 80})], 0, 2),
        ([HELLO, (1, "offer", {"price": None}), (0, "message", " "), (0, "accept", None)], 0, 2),
        ([(1, "offer", {"price": 8000}), (0, "accept", None)], None, 2),
    ],
)
def test_the_outcome_is_the_accepted_price_over_the_list_price(tmp_path, events, outcome, turns):
    corpus, _ = read_craigslist([write(tmp_path / "a.json", [dialogue("C", events)], "utf-16")])
    assert corpus.conversations["outcome"].to_list() == [outcome] and len(corpus.turns) == turns


def test_only_the_official_file_is_the_test_set_and_its_dialogues_and_listings_never_train(tmp_path):
    tested = dialogue("T", [HELLO], "Canap\u00e9")
    write(tmp_path / "craigslist_bargain" / "test.json", [tested])
    write(
        tmp_path / "another" / "test.json",
        [tested, dialogue("same listing", [HELLO], "Canape\u0301"), *toy_dialogues(60)],
    )
    splits = dict(read_craigslist([tmp_path])[0].conversations.select("conversation_id", "split").rows())
    assert [uuid for uuid, split in splits.items() if split == "test"] == ["T"] and len(splits) == 61


def test_without_it_whole_listings_are_held_out(tmp_path):
    conversations = read_craigslist([write(tmp_path / "test.json", toy_dialogues(200))])[0].conversations
    assert conversations["split"].n_unique() == 3
    assert conversations.group_by("context").agg(pl.col("split").n_unique())["split"].max() == 1


def test_the_real_test_set_is_known_under_any_name(shared, tmp_path):
    copy = shutil.copyfile(shared / "data/craigslist_bargain/test.json", tmp_path / "held.json")
    other = write(tmp_path / "other" / "test.json", [*json.loads(copy.read_bytes())[:9], *toy_dialogues(5)])
    conversations = read_craigslist([other, copy])[0].conversations
    tested = conversations.filter(split="test")["conversation_id"]
    assert set(tested) == {each["uuid"] for each in json.loads(copy.read_bytes())} and len(conversations) == 838 + 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(toy_dialogues(1))[:-9], "not one whole JSON list"),
        (json.dumps([dialogue("C", [HELLO], price="free")]), "At 0/scenario/kbs/0/item/Price"),
        ('{"conversations": []}', "At the top"),
    ],
)
def test_another_format_is_refused_with_the_place(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_craigslist([tmp_path])


def test_the_release_is_downloaded_so_that_its_test_set_is_recognised(tmp_path, monkeypatch):
    for name, bundle in BUNDLES.items():
        write(tmp_path / "mirror" / bundle / "contents/blob/index.html", [dialogue(name, [HELLO], name)])
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DIALOOP_CRAIGSLIST_URL", f"http://127.0.0.1:{server.server_port}")
        folder = download(tmp_path / "data")
        server.shutdown()
    conversations = read_craigslist([folder])[0].conversations
    assert len(conversations) == 3 and conversations.filter(split="test")["conversation_id"].to_list() == ["test.json"]

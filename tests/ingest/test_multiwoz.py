import functools
import json
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from tests.cli.calling import call

from dialoop.core.errors import InputError
from dialoop.ingest import multiwoz
from dialoop.ingest.multiwoz import read_multiwoz
from dialoop.ingest.multiwoz_release import FILES


def newer(name):
    def user(text, values, requested=()):
        state = {"slot_values": values, "requested_slots": list(requested)}
        return {"speaker": "USER", "utterance": text, "frames": [{"state": state}]}

    wants = {"hotel-pricerange": ["cheap"]}
    turns = [
        user("A cheap room, please.", wants),
        {"speaker": "SYSTEM", "utterance": "Try the Larch."},
        user("Book it for Monday. Its phone?", {**wants, "hotel-bookday": ["monday"]}, ["hotel-phone"]),
        {"speaker": "SYSTEM", "utterance": "Done: X1."},
    ]
    return {"dialogue_id": f"{name}.json", "turns": turns}


OLDER = {
    "goal": {
        "hotel": {"info": {"pricerange": "cheap"}, "book": {"day": "monday", "invalid": False}, "reqt": ["phone"]}
    },
    "log": [
        {"text": "a cheap room , please .", "dialog_act": {"Hotel-Inform": [["Price", "cheap"]]}},
        {"text": "try the larch .", "dialog_act": {"Hotel-Recommend": [["Name", "larch"]]}},
        {"text": "book it", "dialog_act": {"Hotel-Inform": [["Day", "monday"]], "Hotel-Request": [["Phone", "?"]]}},
        {"text": "done", "dialog_act": {"Booking-Book": [["Ref", "X1"]]}},
    ],
}
NEWER_ACTS = {str(turn): {"dialog_act": {"Train-Inform": [["leaveat", "09:00"]]}} for turn in range(4)}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def acts_of(corpus, name):
    return corpus.turns.filter(pl.col("conversation_id") == name)["acts"].to_list()


def test_versions_are_merged_by_id_and_acts_come_from_the_best_source(tmp_path):
    write(tmp_path / "new/train/dialogues_001.json", [newer(name) for name in "ABC"])
    write(tmp_path / "new/dialog_acts.json", {"C.json": NEWER_ACTS})
    corpus, _ = read_multiwoz([tmp_path / "new", write(tmp_path / "val.json", dict.fromkeys("BCD", OLDER))])
    assert corpus.conversations["conversation_id"].to_list() == ["A.json", "B.json", "C.json", "D"]
    first = [["inform", "hotel", "price range", "cheap"]]
    second = [["inform", "hotel", "book day", "monday"], ["request", "hotel", "phone", ""]]
    assert acts_of(corpus, "A.json") == [first, None, second, None]
    booked = [["book", "hotel", "", ""], ["inform", "hotel", "ref", "X1"]]
    assert acts_of(corpus, "B.json") == [first, [["recommend", "hotel", "name", "larch"]], second, booked]
    assert acts_of(corpus, "C.json")[0] == [["inform", "train", "leave at", "09:00"]]
    assert corpus.turns.filter(turn=0)["text"].to_list() == [*["A cheap room, please."] * 3, "a cheap room , please ."]
    constraints = {"price range": "cheap", "book day": "monday"}
    goal = [{"domain": "hotel", "constraints": constraints, "asks": ["phone"], "books": True, "fails": False}]
    assert [json.loads(text) for text in corpus.conversations["goal"]] == [goal] * 4


def test_the_official_splits_are_used_only_when_complete(tmp_path, monkeypatch):
    for split in ("train", "dev", "test"):
        write(tmp_path / split / "dialogues_001.json", [newer(f"{split}{number}") for number in range(40)])

    def splits_of_test():
        table = read_multiwoz([tmp_path])[0].conversations
        return set(table.filter(pl.col("conversation_id").str.starts_with("test"))["split"])

    assert "train" in splits_of_test()
    monkeypatch.setattr(multiwoz, "OFFICIAL_SIZES", dict.fromkeys(multiwoz.OFFICIAL_SIZES, 40))
    assert splits_of_test() == {"test"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dialogues_001.json", json.dumps([newer("A")])[:-30], "not whole, valid JSON"),
        ("dialogues_001.json", "", "not whole, valid JSON"),
        ("dialogues_001.json", "[]", "holds no dialogues"),
        ("hotel_db.json", '[{"name": "larch"}]', "not in a MultiWOZ format. At 0/dialogue_id"),
        ("val.json.zip", "PK", "cannot be read"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name} .*{message}"):
        read_multiwoz([tmp_path / name])


def test_the_public_copies(shared):
    corpus, _ = read_multiwoz([shared / "data/multiwoz22/dev", shared / "data/multiwoz21/val.json.zip"])
    assert len(corpus.conversations) == 999
    assert corpus.conversations["goal"].null_count() == corpus.turns["acts"].null_count() == 0


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    root = tmp_path / "mirror"
    for number, name in enumerate(FILES):
        write(root / name, [newer(f"D{number}")] if "dialogues_" in name else {})
    with zipfile.ZipFile(root / "data/MultiWOZ_2.1.zip", "w") as archive:
        archive.writestr("MultiWOZ_2.1/data.json", json.dumps({"D0.json": OLDER, "E.json": OLDER}))
        archive.writestr("MultiWOZ_2.1/valListFile.txt", "D0.json\n")
        archive.writestr("__MACOSX/MultiWOZ_2.1/._data.json", b"\0")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DIALOOP_MULTIWOZ_URL", f"http://127.0.0.1:{server.server_port}")
        yield root
        server.shutdown()


def test_init_downloads_the_release_and_resumes_after_a_failure(mirror, tmp_path, capfd):
    project, late = tmp_path / "project", mirror / "db/train_db.json"
    late.rename(mirror / "away")
    code, _, message = call(capfd, "init", project, "--task", "multiwoz")
    assert (code, "HTTP 404" in message) == (2, True)
    (mirror / "away").rename(late)
    (mirror / FILES[0]).unlink()  # it is not asked for again
    assert call(capfd, "init", project, "--task", "multiwoz")[0] == 0
    printed = call(capfd, "validate", project, "--json")[1]
    assert json.loads(printed) == {"conversations": 22, "turns": 88, "outcome_mean": None}

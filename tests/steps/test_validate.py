import polars as pl
import pytest

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.ingest.expectations import check_corpus


def corpus(conversations=(), turns=()):
    return Corpus.from_rows(
        [
            {"conversation_id": "a", "split": "train"},
            {"conversation_id": "b", "split": "test", "outcome": 1},
            *conversations,
        ],
        [
            {"conversation_id": "a", "turn": 0, "speaker": "user", "text": "a private remark"},
            {"conversation_id": "a", "turn": 2, "speaker": "agent", "text": "hello", "propensity": 1.0},
            {"conversation_id": "b", "turn": 0, "speaker": "user", "acts": [["inform", "hotel", "area", "west"]]},
            *turns,
        ],
    )


def test_a_sound_corpus_gets_data_docs_without_its_text(tmp_path):
    index = check_corpus(corpus(), tmp_path)
    pages = "".join(page.read_text() for page in tmp_path.rglob("*.html"))
    assert index.exists()
    assert "Every turn belongs to a conversation" in pages
    assert "private remark" not in pages


def test_every_failed_check_names_its_rows(tmp_path):
    broken = corpus(
        [
            {"conversation_id": "silent", "split": "train"},
            {"conversation_id": "endless", "split": "dev", "outcome": float("inf")},
        ],
        [
            {"conversation_id": "endless", "turn": 0, "speaker": "user", "text": "hi"},
            {"conversation_id": "a", "turn": 2, "speaker": "user", "text": "again"},
            {"conversation_id": "a", "turn": 3, "speaker": "robot", "text": "beep"},
            {"conversation_id": "a", "turn": 4, "speaker": "user"},
            {"conversation_id": "a", "turn": 5, "speaker": "user", "acts": [["inform"]]},
            {"conversation_id": "a", "turn": 6, "speaker": "agent", "text": "x", "propensity": 0.0},
            {"conversation_id": "lost", "turn": 0, "speaker": "user", "text": "hi"},
        ],
    )
    with pytest.raises(InputError) as caught:
        check_corpus(broken, tmp_path)
    for fault in [
        "has a turn, but not: conversation 'silent'",
        "test, but not: conversation 'endless'",
        "finite number, but not: conversation 'endless'",
        "from 0, but not: conversation 'a' turn 2",
        "human, but not: conversation 'a' turn 3",
        "text or acts, but not: conversation 'a' turn 4",
        "a value, but not: conversation 'a' turn 5",
        "at most 1, but not: conversation 'a' turn 6",
        "to a conversation, but not: conversation 'lost' turn 0",
    ]:
        assert fault in str(caught.value)


def test_an_empty_corpus_is_refused(tmp_path):
    with pytest.raises(InputError, match="no conversation"):
        check_corpus(corpus().where(pl.lit(False)), tmp_path)

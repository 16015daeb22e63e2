import sqlite3
import time
from datetime import UTC, datetime

import pytest
from tests.services import fresh_name

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project, Settings
from dialoop.stores.journal.entries import Entry, Opening, Turn
from dialoop.stores.journal.traffic import open_journal, read_traffic


@pytest.fixture(params=["sqlite", "redis"])
def project(request, tmp_path):
    address = request.getfixturevalue("redis_server").url if request.param == "redis" else None
    return Project(tmp_path, Settings(task="logs", name=fresh_name(), stores={"redis": address}))


def entry(conversation, number, text="hi", at=10**15):
    opening = Opening(at, "champion", "1", user_id=text) if number == 0 else None
    return Entry(conversation, Turn(number, at + number, text, "greet", user_text="hello"), opening, text.encode())


def test_only_a_conversations_next_turn_is_inserted(project):
    journal = open_journal(project)
    entries = [entry("a", 0), entry("a", 0, "rival"), entry("a", 2), entry("b", 1), entry("a", 1, "\0\n会话")]
    assert journal.commit(entries) == [True, False, False, False, True]
    first, last, absent = journal.heads([("a", 0), ("a", 7), ("b", 0)])
    assert (first.opening.user_id, first.turn.text, last.turn.text, absent) == ("hi", "hi", "\0\n会话", None)
    assert [journal.state("a", 0), journal.state("a", 2)] == [b"hi", None]
    assert read_traffic(project).exchanges["text"].to_list() == ["hi", "\0\n会话"]


def test_a_repeated_outcome_keeps_its_time(project):
    journal = open_journal(project)
    journal.commit([entry("a", 0)])
    assert not journal.set_outcome("b", 1, 5)
    for value, at, kept in (1, 5, 5), (1.0, 6, 5), (0, 7, 7), (-0.1, 8, 8):
        assert journal.set_outcome("a", value, at)
        ((found, when),) = read_traffic(project).conversations.select("outcome", "outcome_at").rows()
        assert (found, when.microsecond) == (value, kept)


def test_a_scan_gives_each_conversation_once_over_many_pages(project):
    journal, second = open_journal(project), 10**6
    for number in range(2):
        assert all(journal.commit([entry(f"c{k}", number, at=k // 100 * second) for k in range(2500)]))
    journal.remove(["c7", "c2499"])
    assert read_traffic(project).corpus().turns.group_by("conversation_id").len()["len"].to_list() == [4] * 2498
    recent = read_traffic(project, since=datetime.fromtimestamp(24, UTC)).conversations
    assert sorted(recent["conversation_id"]) == [f"c{k}" for k in range(2400, 2499)]


def test_removed_text_leaves_the_stores_files(project, request):
    folder = request.getfixturevalue("redis_server").folder if project.settings.stores.redis else project.root

    def on_disk(text):
        return any(text in path.read_bytes() for path in folder.rglob("*") if path.is_file())

    journal = open_journal(project)
    journal.commit([entry("a", 0, "Zebediah"), entry("b", 0)])
    assert on_disk(b"Zebediah")
    journal.remove(["a"])
    while project.settings.stores.redis and len(list(folder.rglob("*.incr.aof"))) > 1:
        time.sleep(0.01)  # Redis deletes the old file in the background
    assert not on_disk(b"Zebediah")
    assert read_traffic(project).conversations["conversation_id"].to_list() == ["b"]


def test_reading_an_unserved_project_writes_nothing(tmp_path):
    assert read_traffic(Project(tmp_path, Settings(task="logs"))).corpus().turns.is_empty()
    assert not list(tmp_path.iterdir())


def test_replicas_share_a_secret_and_projects_do_not(project, tmp_path):
    other = Project(tmp_path / "other", project.settings.model_copy(update={"name": fresh_name()}))
    assert open_journal(project).secret() == open_journal(project).secret() != open_journal(other).secret()


def test_a_newer_format_is_refused(tmp_path):
    project = Project(tmp_path, Settings(task="logs"))
    open_journal(project)
    sqlite3.connect(tmp_path / "serving/journal.db").execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="journal format 2"):
        open_journal(project)

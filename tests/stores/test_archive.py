from concurrent.futures import ThreadPoolExecutor

import pytest
from polars.testing import assert_frame_equal
from tests.releases import new_releases
from tests.traffic import Visitors, ago

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.pipeline.runner import run_steps
from dialoop.pipeline.store import ArtifactStore
from dialoop.steps.release import drain_step
from dialoop.stores import archive
from dialoop.stores.archive import Archive
from dialoop.stores.erasures import Erasures
from dialoop.stores.journal.traffic import read_traffic


@pytest.fixture
def project(tmp_path):
    return new_releases(tmp_path).project


def outcomes(traffic):
    return dict(traffic.conversations.select("conversation_id", "outcome").iter_rows())


def parts(project):
    return ArtifactStore(project).data("conversations")


def test_a_conversation_that_goes_on_between_drains_is_stored_once(project):
    visitors = Visitors(project)
    visitors.talk("a", ago(hours=3), turns=2)
    Archive(project).drain()
    visitors.say("a", 2, ago(hours=2))
    visitors.end("a", 0, ago(hours=2))
    assert outcomes(Archive(project).drain()) == {"a": 0}
    visitors.end("a", 1, ago(hours=1))
    traffic = Archive(project).drain()
    assert outcomes(traffic) == {"a": 1}
    assert traffic.exchanges["number"].to_list() == [0, 1, 2]
    Archive(project).drain()
    assert len(parts(project).names()) == 3


def test_a_window_shows_nothing_later_whatever_has_been_drained_since(project):
    visitors, end = Visitors(project), ago(hours=5)
    visitors.talk("a", ago(hours=9))
    visitors.end("a", 0, ago(hours=8))
    first = Archive(project).drain(until=end)
    visitors.say("a", 1, ago(hours=4))
    visitors.end("a", 1, ago(hours=4))
    visitors.talk("b", end)
    again = Archive(project).drain(until=end)
    assert outcomes(again) == {"a": 0}
    assert_frame_equal(again.exchanges, first.exchanges)


def test_old_conversations_leave_the_journal_and_their_ids_can_be_used_again(project):
    visitors = Visitors(project)
    visitors.talk("a", ago(days=40), turns=2)
    visitors.end("a", 1, ago(days=39))
    visitors.talk("trying-it-out", ago(days=40), preview=True)
    Archive(project).drain()
    assert read_traffic(project, previews=True).conversations.is_empty()
    visitors.talk("a", ago(days=1))
    traffic = Archive(project).drain()
    assert outcomes(traffic) == {"a": 1, "a#2": None}
    assert len(traffic.exchanges) == 3


def test_drains_that_overlap_and_merge_lose_and_double_nothing(project, monkeypatch):
    monkeypatch.setattr(archive, "_MOST_PARTS", 3)

    def serve_and_drain(worker):
        visitors = Visitors(project)
        for number in range(6):
            visitors.talk(f"{worker}-{number}", ago(hours=1), turns=2)
            Archive(project).drain()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(serve_and_drain, range(3)))
    Visitors(project).journal.remove([f"{worker}-{number}" for worker in range(3) for number in range(6)])
    traffic = Archive(project).drain()
    assert (len(traffic.conversations), len(traffic.exchanges)) == (18, 36)
    assert len(parts(project).names()) <= 3


def test_a_user_who_is_forgotten_during_a_drain_is_not_stored(project, monkeypatch):
    Visitors(project).talk("a", ago(hours=1), user="ann")
    read = Archive._read

    def forget_meanwhile(self):
        Erasures.of(["ann"]).save(ArtifactStore(project))
        return read(self)

    monkeypatch.setattr(Archive, "_read", forget_meanwhile)
    Archive(project).drain()
    assert all(found.conversations.is_empty() for found in Archive(project).find(Erasures.of(["ann"])))


def test_a_damaged_part_is_named_and_the_journal_is_kept(project):
    Visitors(project).talk("a", ago(days=40))
    parts(project).put("v1/cut.parquet", b"PAR1")
    with pytest.raises(InputError, match=r"cut\.parquet is damaged"):
        Archive(project).drain()
    assert len(read_traffic(project).conversations) == 1


def test_the_step_gives_the_same_corpus_until_there_is_new_traffic(project):
    def served():
        run_steps(project, [drain_step()])
        return ArtifactStore(project).latest("served")[0]

    assert Corpus.read(served()).conversations.is_empty()
    visitors = Visitors(project)
    for name in "abc":
        visitors.talk(name, ago(days=3), turns=2)
    visitors.end("b", 1, ago(days=1))
    first = served()
    assert served() == first
    corpus = Corpus.read(first)
    assert corpus.conversations["outcome"].to_list() == [0, 1, 0]
    assert corpus.turns["propensity"].to_list() == [None, 0.8] * 6


def test_tables_on_s3_are_filled_from_redis(tmp_path, s3_bucket, redis_server):
    settings = f"task: logs\nname: archive\nstores: {{artifacts: '{s3_bucket}', redis: '{redis_server.url}'}}"
    project = new_releases(tmp_path, settings).project
    visitors = Visitors(project)
    visitors.talk("a", ago(days=40), turns=3)
    visitors.end("a", 1, ago(days=40))
    Archive(project).drain()
    assert read_traffic(project).conversations.is_empty()
    assert outcomes(Archive(project).drain()) == {"a": 1}


def test_a_file_managers_litter_is_passed_over(project):
    Visitors(project).talk("a", ago(days=1))
    for place in (parts(project), parts(project).under("v1"), ArtifactStore(project).data("erasures")):
        for name in (".DS_Store", "Thumbs.db"):
            place.put(name, b"\0")
    assert outcomes(Archive(project).drain()) == {"a": None}


@pytest.mark.parametrize("name", ["serving/journal.db", "serving/features.db", "store/data/erasures/one.json"])
def test_a_damaged_store_is_named(project, command, name):
    (project.root / name).parent.mkdir(parents=True)
    (project.root / name).write_bytes(b"SQLite format 3\0" + b"cut" * 99)
    code, printed = command("forget", project.root, "--user", "ann")
    assert (code, f"{name} is damaged" in printed) == (2, True), printed


@pytest.mark.parametrize("arguments", [["experiment"], ["run"], ["forget", "--user", "ann"]])
def test_without_redis_a_command_says_so_in_one_line(tmp_path, command, arguments):
    new_releases(tmp_path, f"task: ecommerce\nstores: {{redis: 'unix://{tmp_path}/redis.sock'}}")
    code, printed = command(arguments[0], tmp_path, *arguments[1:])
    assert (code, "Error: Redis is not available" in printed) == (1, True), printed

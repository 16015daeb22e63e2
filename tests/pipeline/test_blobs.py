import os
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import boto3
import pytest

from dialoop.core.errors import InputError
from dialoop.pipeline.blobs import open_blobs


@pytest.fixture(params=["folder", "s3"])
def blobs(request, tmp_path):
    place = tmp_path if request.param == "folder" else request.getfixturevalue("s3_bucket")
    return open_blobs(f"{place}/root")


def test_blobs_are_stored_replaced_listed_and_deleted(blobs):
    assert (blobs.get("a"), blobs.names()) == (None, [])
    for name, content in [("b/ü ber+1%.json", b"x"), ("a", b"old"), ("a", b"new"), ("empty", b"")]:
        blobs.put(name, content)
    assert blobs.sizes() == {"a": 3, "b/ü ber+1%.json": 1, "empty": 0}
    assert (blobs.get("a"), blobs.get("empty"), blobs.under("b").get("ü ber+1%.json")) == (b"new", b"", b"x")
    blobs.delete("a")
    blobs.delete("never there")
    assert blobs.names() == ["b/ü ber+1%.json", "empty"]


def test_clearing_a_folder_spares_one_whose_name_starts_alike(blobs):
    blobs.put("train/a", b"")
    blobs.put("train.2/a", b"")
    blobs.under("train").clear()
    assert blobs.names() == ["train.2/a"]


def test_only_the_first_put_if_absent_writes(blobs):
    assert [blobs.put_if_absent("a", content) for content in (b"1", b"2", b"1")] == [True, False, False]
    assert (blobs.get("a"), blobs.names()) == (b"1", ["a"])


def test_one_of_many_racing_writers_wins(tmp_path):
    blobs = open_blobs(str(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda writer: blobs.put_if_absent("a", bytes([writer]) * 100_000), range(32)))
    assert sum(won) == 1
    assert blobs.get("a") == bytes([won.index(True)]) * 100_000


@pytest.mark.parametrize("name", ["", "../up", "/absolute", "a/../../up", "a//b"])
def test_a_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(ValueError, match="cannot name a blob"):
        open_blobs(str(tmp_path / "root")).put(name, b"")


def test_a_large_file_goes_to_s3_in_parts(s3_bucket, tmp_path):
    blobs, content = open_blobs(s3_bucket), os.urandom(9 << 20)
    (tmp_path / "up").write_bytes(content)
    blobs.upload("large", tmp_path / "up")
    blobs.download("large", tmp_path / "down")
    assert (tmp_path / "down").read_bytes() == content
    assert blobs.etags()["large"].endswith('-2"')  # S3 appends the number of parts


def test_listing_and_clearing_go_past_s3s_page_of_1000(s3_bucket):
    blobs = open_blobs(s3_bucket)
    for number in range(1001):
        blobs.put(f"{number:04}", b"")
    assert len(blobs.names()) == 1001
    blobs.clear()
    assert blobs.names() == []


def test_the_folder_objects_that_consoles_make_are_no_blobs(s3_bucket):
    boto3.Session().client("s3").put_object(Bucket=s3_bucket.removeprefix("s3://"), Key="root/folder/")
    assert open_blobs(f"{s3_bucket}/root").names() == []


def test_a_missing_bucket_is_the_users_fault(s3_bucket):
    with pytest.raises(InputError, match=f"{s3_bucket}-typo cannot be used"):
        open_blobs(f"{s3_bucket}-typo").get("a")


@pytest.fixture
def scripted_s3(s3_bucket, monkeypatch):
    """Blobs on a server that gives the listed (status, body) answers in turn."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = answers.pop(0)
            body = (body if status == 200 else f"<Error><Code>{body}</Code></Error>").encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_PUT = do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield open_blobs(s3_bucket), answers
        server.shutdown()
    assert answers == []


def test_a_throttled_request_is_tried_again(scripted_s3):
    blobs, answers = scripted_s3
    answers += [(503, "SlowDown"), (200, "content")]
    assert blobs.get("a") == b"content"


def test_a_conditional_write_that_meets_a_rival_is_tried_again(scripted_s3):
    blobs, answers = scripted_s3
    answers += [(409, "ConditionalRequestConflict"), (412, "PreconditionFailed")]
    assert blobs.put_if_absent("a", b"mine") is False


def test_a_conditional_write_whose_answer_was_lost_still_won(scripted_s3):
    blobs, answers = scripted_s3
    answers += [(500, "InternalError"), (412, "PreconditionFailed"), (200, "mine")]
    assert blobs.put_if_absent("a", b"mine") is True


def test_an_object_that_s3_refuses_to_delete_is_an_error(scripted_s3):
    blobs, answers = scripted_s3
    listing = "<ListBucketResult><Contents><Key>a</Key><Size>1</Size></Contents></ListBucketResult>"
    refusal = "<DeleteResult><Error><Key>a</Key><Message>Access Denied</Message></Error></DeleteResult>"
    answers += [(200, listing), (200, refusal)]
    with pytest.raises(OSError, match="/a could not be deleted: Access Denied"):
        blobs.clear()

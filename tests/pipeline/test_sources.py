import os

import pytest

from dialoop.core.errors import InputError
from dialoop.pipeline import sources
from dialoop.pipeline.blobs import open_blobs
from dialoop.pipeline.store import ArtifactStore


def digest(project, source):
    return sources.digest_source(project, source, ArtifactStore(project).local.under("sources"))


def test_a_folders_digest_follows_every_file_in_it(project, tmp_path):
    folder, digests = project.root / "exports", [digest(project, "exports")]
    (folder / "march").mkdir(parents=True)
    (tmp_path / "linked").mkdir()
    (folder / "link").symlink_to(tmp_path / "linked")
    (folder / "circle").symlink_to(folder)
    for path, text in [
        (folder / "a.csv", "1"),
        (folder / "march/b.csv", "2"),
        (folder / "a.csv", "3"),
        (tmp_path / "linked/c", ""),
    ]:
        path.write_text(text)
        digests.append(digest(project, "exports"))
    assert len(set(digests)) == 5


def test_the_projects_own_store_is_no_part_of_a_source(project):
    before = digest(project, ".")
    ArtifactStore(project).root.put("artifacts/new", b"")
    assert digest(project, ".") == before


def test_a_large_file_is_read_once_until_it_changes_however_stealthily(project, monkeypatch):
    monkeypatch.setattr(sources, "_SETTLED_SECONDS", 0)
    file = project.root / "large.csv"
    file.write_bytes(b"a" * (2 << 20))
    before, status = digest(project, "large.csv"), file.stat()
    with monkeypatch.context() as patch:
        patch.delattr(sources, "digest_file")
        assert digest(project, "large.csv") == before
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_bytes(b"b" * (2 << 20))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert digest(project, "large.csv") != before


def test_an_s3_source_is_an_object_or_a_folder_and_never_a_mere_prefix(project, s3_bucket):
    bucket = open_blobs(s3_bucket)
    bucket.put("chats/a.csv", b"1")
    before = digest(project, f"{s3_bucket}/chats")
    bucket.put("chats-old/a.csv", b"2")
    assert digest(project, f"{s3_bucket}/chats/") == before
    bucket.put("chats/march/b.csv", b"3")
    assert digest(project, f"{s3_bucket}/chats") != before
    with sources.local_source(project, f"{s3_bucket}/chats") as folder:
        assert open_blobs(str(folder)).names() == ["a.csv", "march/b.csv"]
    with sources.local_source(project, f"{s3_bucket}/chats/a.csv") as file:
        assert (file.name, file.read_text()) == ("a.csv", "1")
    assert not file.exists()
    with pytest.raises(InputError, match="chat holds no files"), sources.local_source(project, f"{s3_bucket}/chat"):
        pass

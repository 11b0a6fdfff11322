"""From paths, globs and URLs to sources."""

import functools
import http.server
import os
import threading
import zipfile

import pytest

from kb.errors import KbError
from kb.sources import ReadOptions, find_sources, read

TEXT = "Rain caused floods."
READABLE = ["notes/2024/b.md", "notes/README", "notes/a.txt"]


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    for name in ["a.txt", "2024/b.md", "README", "run.py", ".git/c.txt", "~$d.xlsx", "kb.db"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(TEXT)
    (folder / "scan.rtf").write_bytes(rb"{\rtf1 Rain}")
    return folder


def names(paths, spool):
    sources = find_sources(list(map(str, paths)), ReadOptions(), spool).sources
    for source in sources:
        assert next(read(source, ReadOptions())).documents["text"].to_list() == [TEXT]
    return [source.name for source in sources]


def test_a_folder_lists_what_it_cannot_read(notes, monkeypatch):
    monkeypatch.chdir(notes)
    assert names([".", "a.txt"], notes) == READABLE
    assert find_sources(["."], ReadOptions(), notes).unsupported == [
        "notes/run.py",
        "notes/scan.rtf",
    ]


def test_a_home_folder_does_not_give_away_its_user(notes, monkeypatch):
    monkeypatch.setenv("HOME", str(notes))
    monkeypatch.setenv("USERPROFILE", str(notes))
    assert names(["~"], notes) == ["2024/b.md", "README", "a.txt"]


def test_globs(notes):
    assert names([notes / "**" / "*.md", notes / "*.txt"], notes) == READABLE[::2]
    (notes / "a[1].txt").write_text(TEXT)
    assert names([notes / "a[1].txt"], notes) == ["a[1].txt"]


def test_urls(notes, tmp_path):
    assert names([notes.as_uri()], tmp_path) == READABLE
    assert names([notes.as_uri() + "/*.txt"], tmp_path) == ["notes/a.txt"]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("inner/a.txt", TEXT)
    assert names([f"zip://**/*.txt::{tmp_path / 'all.zip'}"], tmp_path) == ["inner/a.txt"]


def test_a_download_shows_no_credential(notes, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=notes)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://me:secret@127.0.0.1:{server.server_port}"
        try:
            assert names([f"{base}/a.txt?token=secret"], tmp_path) == ["a.txt"]
            with pytest.raises(KbError, match="404.*not found") as refusal:
                names([f"{base}/gone.txt?token=secret"], tmp_path)
        finally:
            server.shutdown()
    assert "secret" not in str(refusal.value)


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe_is_copied_once(tmp_path):
    out, into = os.pipe()
    os.write(into, TEXT.encode())
    os.close(into)
    assert names([f"/dev/fd/{out}"], tmp_path) == ["stdin"]
    os.close(out)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone.txt", "no file or folder called"),
        ("*.csv", "No file matches"),
        ("scan.rtf", "not in a format that kb reads"),
        ("photo.txt", "not in a format that kb reads"),
        ("empty", "no file that kb can read"),
    ],
)
def test_mistakes_name_their_cause(notes, path, cause):
    (notes / "empty").mkdir()
    (notes / "photo.txt").write_bytes(bytes(range(256)))
    with pytest.raises(KbError, match=cause):
        names([notes / path], notes)

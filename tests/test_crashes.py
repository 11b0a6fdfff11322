import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from helpers import counts, reports, rows, write_lines

import kb
from kb.builder import shards
from kb.builder.build_options import BuildOptions
from kb.builder.building import build
from kb.store.draft import drafting

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Eight sources, a file from before they were added, and the counts before and after."""
    folder = tmp_path_factory.mktemp("corpus")
    for seed in range(1, 9):
        write_lines(folder / "in" / f"{seed}.jsonl", reports(300, seed))
    kb.build(reports(50), folder / "before.db")
    shutil.copy(folder / "before.db", folder / "after.db")
    kb.build(folder / "in", folder / "after.db")
    return folder, counts(folder / "before.db"), counts(folder / "after.db")


def start_build(corpus, db, prelude=""):
    """A build with a shard to a source. It has loaded its libraries when this returns."""
    program = (
        "import sys; from kb.builder import building, shards; from kb.commands import main\n"
        f"shards.BATCH_BYTES = 1000; {prelude}\nprint(flush=True); main()"
    )
    command = [sys.executable, "-c", program, "build", corpus[0] / "in", "--db", db]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.readline()
    return process


def test_a_build_killed_at_any_moment_resumes_to_the_same_counts(corpus, tmp_path, monkeypatch):
    folder, before, after = corpus
    monkeypatch.setattr(shards, "BATCH_BYTES", 1000)
    shutil.copy(folder / "before.db", tmp_path / "timed.db")
    process, started = start_build(corpus, tmp_path / "timed.db"), time.monotonic()
    process.communicate()
    duration, chance = time.monotonic() - started, random.Random(0)
    for attempt in range(20):
        db = tmp_path / str(attempt) / "kb.db"
        db.parent.mkdir()
        shutil.copy(folder / "before.db", db)
        process = start_build(corpus, db)
        time.sleep(chance.uniform(0, duration))
        process.kill()
        process.communicate()
        assert rows(db, "PRAGMA integrity_check") == [("ok",)]
        assert counts(db) in (before, after)
        kb.build(folder / "in", db)
        assert counts(db) == after
        assert list(db.parent.iterdir()) == [db]


def test_an_interrupted_build_reuses_its_private_shards(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "BATCH_BYTES", 1000)
    db = shutil.copy(corpus[0] / "before.db", tmp_path / "kb.db")

    def interrupt(step, *_):
        if step == "Writing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build([str(corpus[0] / "in")], db, BuildOptions(), interrupt)
    found = sorted((tmp_path / ".kb.db.work").rglob("*.arrow"))
    assert len(found) == 8 and counts(db) == corpus[1]
    assert sys.platform == "win32" or (tmp_path / ".kb.db.work").stat().st_mode & 0o077 == 0

    found[0].write_bytes(found[0].read_bytes()[:100])  # as after a power cut
    extracted, original = [], shards._extracted
    monkeypatch.setattr(shards, "_extracted", lambda *a: extracted.append(a) or original(*a))
    kb.build(corpus[0] / "in", db)
    assert len(extracted) == 1 and counts(db) == corpus[2]


@posix
def test_ctrl_c_ends_quietly(corpus, tmp_path):
    db = shutil.copy(corpus[0] / "before.db", tmp_path / "kb.db")
    process = start_build(
        corpus,
        db,
        "import time; building.Loader.count = lambda *_: (print(flush=True), time.sleep(60))",
    )
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1] and process.returncode == 130
    assert counts(db) == corpus[1]


@posix
@pytest.mark.parametrize("room", [10_000, 500_000])
def test_a_full_disk_leaves_the_file_as_it_was(corpus, tmp_path, room):
    db = shutil.copy(corpus[0] / "before.db", tmp_path / "kb.db")
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    process = start_build(corpus, db, limit)
    error = process.communicate()[1]
    assert process.returncode == 1 and "as it was" in error and "Traceback" not in error
    assert counts(db) == corpus[1]
    kb.build(corpus[0] / "in", db)
    assert counts(db) == corpus[2]


def test_a_second_writer_is_told_and_readers_go_on(corpus, tmp_path):
    db = shutil.copy(corpus[0] / "before.db", tmp_path / "kb.db")
    with kb.open(db) as reader:
        before = reader.top()
        with drafting(db) as draft:
            draft.db.execute("DELETE FROM pair_counts")
            process = start_build(corpus, db)
            assert "busy" in process.communicate()[1] and process.returncode == 1
            assert reader.top() == before
        assert counts(db) == corpus[1]

"""No change harms a file, and no copy gives away more than it says."""

import hashlib
import os
import sqlite3
import sys
import threading
import time
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from helpers import counts, reports, rows, write_lines
from sqlite_utils import Database

import kb
from kb import replacing
from kb.builder.build_options import BuildOptions
from kb.builder.building import build
from kb.store import opening, schema
from kb.store.draft import changing

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


@pytest.fixture(autouse=True)
def files(cli, tmp_path, monkeypatch):
    """kb.db from a.jsonl; b.jsonl to add; and both.db, which is what should come of that."""
    monkeypatch.setattr(opening, "LOCK_SECONDS", 0.05)
    kb.build(write_lines(tmp_path / "a.jsonl", reports(30)), "kb.db")
    write_lines(tmp_path / "b.jsonl", [*reports(30, 1), "Zorblax caused whiplash."])
    kb.build(["a.jsonl", "b.jsonl"], "both.db")


@pytest.fixture
def other_program():
    with closing(sqlite3.connect("kb.db", isolation_level=None)) as db:
        yield db


@pytest.mark.parametrize("stays_open", [True, False])
def test_a_file_that_is_open_elsewhere_in_wal_mode(cli, other_program, stays_open):
    other_program.executescript("PRAGMA journal_mode = WAL; CREATE TABLE mine AS SELECT 7")
    if not stays_open:
        other_program.close()
    assert cli("build", "b.jsonl")[0] == 0
    if stays_open:
        assert other_program.execute("SELECT count(*) FROM sources").fetchone() == (2,)
        other_program.execute("DELETE FROM mine WHERE false")
    assert rows("kb.db", "PRAGMA integrity_check") == [("ok",)]
    assert counts("kb.db") == counts("both.db") and rows("kb.db", "SELECT * FROM mine") == [(7,)]
    assert cli("remove", "b.jsonl")[0] == 0
    assert not any(b"zorblax" in path.read_bytes().lower() for path in Path().glob("kb.db*"))


def test_the_journal_of_a_deleted_file_is_not_applied_to_a_new_one(cli, other_program):
    other_program.executescript("PRAGMA journal_mode = WAL; DELETE FROM pair_counts")
    journal = Path("kb.db-wal").read_bytes()
    other_program.close()
    Path("kb.db").unlink()
    Path("kb.db-wal").write_bytes(journal)
    cli("build", "a.jsonl", "b.jsonl")
    assert counts("kb.db") == counts("both.db")


def test_a_locked_file_is_called_locked(cli, other_program):
    other_program.execute("BEGIN EXCLUSIVE")
    for command in (["info"], ["build", "b.jsonl"]):
        code, _, err = cli(*command)
        assert code == 1 and "locked by another program" in err and "damaged" not in err


def test_another_program_s_change_is_not_lost(cli, other_program):
    other_program.executescript("BEGIN; CREATE TABLE mine AS SELECT 7")
    code, _, err = cli("build", "b.jsonl")
    assert code == 1 and "locked" in err
    other_program.execute("COMMIT")
    with (
        pytest.raises(kb.KbError, match="changed by another program"),
        changing(Path("kb.db")) as draft,
    ):
        draft.db.execute("UPDATE settings SET value = 1")
        other_program.execute("INSERT INTO mine VALUES (8)")
    assert rows("kb.db", "SELECT * FROM mine") == [(7,), (8,)]


def test_a_pruned_copy_without_text_names_no_event_of_a_lost_pair(cli):
    Path("one.txt").write_text("Asbestos caused cancer.")
    cli("build", "one.txt", "--db", "one.db")
    assert (
        "0 pairs" in cli("export", "out.db", "--no-text", "--min-count", "5", "--db", "one.db")[1]
    )
    cli("export", "mergeable.db", "--no-text", "--keep-terms", "--db", "one.db")
    digest = hashlib.sha256(Path("one.txt").read_bytes()).hexdigest()[:8].encode()
    assert not any(word in Path("out.db").read_bytes() for word in (b"asbestos", b"cancer", digest))
    assert digest not in Path("mergeable.db").read_bytes()
    assert rows("mergeable.db", "SELECT saved, location, sketch FROM sources") == [(0, None, None)]


@posix
def test_copies_are_as_private_as_the_file(cli):
    Path("kb.db").chmod(0o600)
    Path("old.csv").touch(0o644)
    for command in (["out.db"], ["out.parquet"], ["old.csv", "--overwrite"]):
        cli("export", *command)
        assert Path(command[0]).stat().st_mode & 0o777 == 0o600
    cli("merge", "both.db", "kb.db", "--db", "merged.db")
    assert Path("merged.db").stat().st_mode & 0o777 == 0o600
    Path("kb.db").chmod(0o400)
    cli("export", "to-change.db")
    assert Path("to-change.db").stat().st_mode & 0o777 == 0o600


@posix
def test_a_change_keeps_the_file_s_group_and_a_new_file_gets_the_folder_s(cli):
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("the user is in only one group")
    group = min(groups)
    Path("team").mkdir()
    for name, mode in (("kb.db", 0o660), ("team", 0o2770)):
        os.chown(name, -1, group)
        Path(name).chmod(mode)
    cli("build", "b.jsonl")
    cli("export", "out.csv")
    cli("build", "b.jsonl", "--db", "team/new.db")
    assert {Path(name).stat().st_gid for name in ("kb.db", "out.csv", "team/new.db")} == {group}
    assert Path("kb.db").stat().st_mode & 0o777 == 0o660


@pytest.mark.parametrize("kind", ["FTS5", "FTS4", "own copy", "no content"])
def test_removing_reaches_a_full_text_index(cli, kind):
    with closing(sqlite3.connect("both.db")) as db:
        if kind.startswith("FTS"):
            Database(db).table("statements").enable_fts(["text"], fts_version=kind)
        else:
            content = ", content=''" if kind == "no content" else ""
            db.executescript(
                f"CREATE VIRTUAL TABLE statements_fts USING fts5(text{content});"
                "INSERT INTO statements_fts (rowid, text) SELECT id, text FROM statements"
            )
    code, _, err = cli("remove", "b.jsonl", "--db", "both.db")
    if kind == "no content":
        assert code == 1 and "statements_fts" in err
        return
    assert code == 0 and b"orblax" not in Path("both.db").read_bytes()
    search = "SELECT count(DISTINCT text) FROM statements_fts WHERE statements_fts MATCH 'caused'"
    stated = "SELECT count(DISTINCT text) FROM statements WHERE text LIKE '%caused%'"
    assert rows("both.db", search) == rows("kb.db", stated)


def test_windows_paths_make_sqlite_uris():
    network, local = PureWindowsPath(r"\\server\share\a b.db"), PureWindowsPath(r"C:\a#.db")
    assert opening.sqlite_uri(network, "ro") == "file:////server/share/a%20b.db?mode=ro"
    assert opening.sqlite_uri(local, "ro") == "file:///C:/a%23.db?mode=ro"


@pytest.mark.parametrize("refusals", [2, 999])
def test_a_rename_that_a_reader_blocks_is_retried_and_loses_nothing(cli, monkeypatch, refusals):
    before, rename, attempts = counts("kb.db"), Path.replace, []

    def as_on_windows(source, target):
        if Path(target).name == "kb.db" and len(attempts) < refusals:
            attempts.append(target)
            raise PermissionError(13, "The process cannot access the file")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(replacing, "RENAME_PAUSES", [0] * 5)
    code, _, err = cli("build", "b.jsonl")
    if refusals == 2:
        assert code == 0 and counts("kb.db") == counts("both.db")
    else:
        assert code == 1 and "kb.finished-1.db" in err and counts("kb.db") == before
        assert counts("kb.finished-1.db") == counts("both.db")


def test_an_old_sqlite_stops_a_build_before_it_reads(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    schema.require_sqlite.cache_clear()
    steps = []
    with pytest.raises(kb.KbError, match="3.35"):
        build(["b.jsonl"], Path("new.db"), BuildOptions(), lambda *step: steps.append(step))
    assert not steps and not list(Path().glob("*new.db*"))


@posix
def test_a_writer_that_opened_the_lock_file_as_it_went_does_not_share_the_lock(monkeypatch):
    """It pauses between opening the lock file and locking it, while the holder finishes."""
    import fcntl

    flock, opened, go_on, inside = fcntl.flock, threading.Event(), threading.Event(), []

    def slow_flock(*arguments):
        if threading.current_thread() is waiter and not opened.is_set():
            opened.set()
            go_on.wait()
        return flock(*arguments)

    def hold(wait=True):
        return replacing.replacing(Path("out.csv"), replacing.Replacement, wait)

    def wait_and_write():
        with hold():
            inside.append("waiter")

    waiter = threading.Thread(target=wait_and_write)
    monkeypatch.setattr(fcntl, "flock", slow_flock)
    with hold():
        waiter.start()
        assert opened.wait(10)
    with hold():
        go_on.set()
        time.sleep(0.3)
        inside.append("holder")
    waiter.join()
    assert inside == ["holder", "waiter"] and not list(Path().glob(".out.csv*"))

import gzip
import json
import sqlite3
import subprocess
import sys

import pytest
from helpers import counts, reports, rows, write_lines

import kb


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_build_sums_itself_up_and_leaves_one_file(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.jsonl").write_text('{"text": "Rain caused floods."}\n{"text": broken\n')
    (tmp_path / "in" / "photo.png").write_bytes(b"\x89PNG\0\0")
    code, out, err = cli("build", "in")
    assert code == 0
    assert "1 statement from 1 document" in out and "1 damaged record" in out and "1 pair" in out
    assert "photo.png" in err and "line 2" in err
    assert names(tmp_path) == ["in", "kb.db"]
    assert str(tmp_path).encode() not in (tmp_path / "kb.db").read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "a.txt"), ("", "empty"), (" \n\n", "empty"), ("The cat sat.", "no statement")],
)
def test_input_with_nothing_in_it_writes_nothing(cli, tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.txt").write_text(content)
    code, _, err = cli("build", "a.txt")
    assert code == 1 and message in err
    assert set(names(tmp_path)) <= {"a.txt"}


@pytest.mark.parametrize("kind", ["text", "sqlite", "empty"])
def test_some_other_file_is_not_overwritten(cli, tmp_path, kind):
    other = tmp_path / "other.db"
    other.write_text("my thesis" * 99 * (kind == "text"))
    if kind == "sqlite":
        sqlite3.connect(other).execute("CREATE TABLE mine (a)").connection.close()
    before = other.read_bytes()
    write_lines(tmp_path / "a.jsonl", reports(3))
    for command in (["build", "a.jsonl"], ["query", "rain", "flood"], ["set", "alpha", "1"]):
        code, _, err = cli(*command, "--db", other)
        assert code == 1 and "not a kb file" in err
    assert other.read_bytes() == before


def test_a_truncated_archive_counts_for_nothing(cli, tmp_path):
    write_lines(tmp_path / "good.jsonl", reports(20))
    whole = gzip.compress(write_lines(tmp_path / "big.jsonl", reports(60_000, 1)).read_bytes(), 1)
    (tmp_path / "cut.jsonl.gz").write_bytes(whole[:-200])
    code, _, err = cli("build", "cut.jsonl.gz", "good.jsonl")
    assert code == 1 and "cut.jsonl.gz" in err
    kb.build("good.jsonl", "good.db")
    assert counts("kb.db") == counts("good.db")


def test_rows_alike_are_two_reports_unless_deduplicated(cli, tmp_path):
    (tmp_path / "a.csv").write_text("text\nRain caused floods.\nRain caused floods.\n")
    for options, count in (([], 2), (["--dedupe"], 1)):
        cli("build", "a.csv", "--db", f"{count}.db", *options)
        assert rows(f"{count}.db", "SELECT count, documents FROM pair_counts") == [(count, count)]
        assert len(cli("extract", "a.csv", "--json", *options)[1].splitlines()) == count


def test_extract_reads_stdin_and_writes_nothing(tmp_path):
    command = [sys.executable, "-m", "kb", "extract", "-", "--json"]
    done = subprocess.run(
        command, input=b"Heavy rain caused floods.", capture_output=True, cwd=tmp_path
    )
    found = json.loads(done.stdout)
    del found["cause"]["head"], found["effect"]["head"]
    assert found == {
        "source": "stdin",
        "document": "line 1",
        "text": "Heavy rain caused floods.",
        "cue": "caused",
        "polarity": "asserted",
        "hedged": False,
        "implied": False,
        "cause": {"text": "Heavy rain", "events": ["heavy", "rain"]},
        "effect": {"text": "floods", "events": ["flood"]},
    }
    assert names(tmp_path) == []


def test_pruning_at_the_load_keeps_every_surviving_cs(tmp_path):
    kb.build(reports(100), tmp_path / "full.db")
    kb.build(reports(100), tmp_path / "small.db", min_count=4, max_evidence=20)
    sql = "SELECT * FROM causal_strength WHERE count >= {}"
    assert rows(tmp_path / "small.db", sql.format(1)) == rows(tmp_path / "full.db", sql.format(4))
    assert 10 <= len(rows(tmp_path / "small.db", "SELECT id FROM statements")) <= 20
    with kb.open(tmp_path / "small.db") as base:
        assert base.info().evidence == "partial" and base.top()[0].documents is None


def test_without_evidence_no_sentence_or_id_is_stored(tmp_path):
    (tmp_path / "a.csv").write_text("id,site,text\nCASE-77,Leeds,Rain caused floods.\n")
    kb.build(tmp_path / "a.csv", tmp_path / "a.db", evidence=False, keep_columns="site")
    stored = (tmp_path / "a.db").read_bytes()
    assert not any(text in stored for text in (b"CASE-77", b"Leeds", b"Rain caused"))
    assert rows(tmp_path / "a.db", "SELECT count FROM causal_strength") == [(1,)]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_one_note_to_a_line_in_any_case(tmp_path, case):
    (tmp_path / "a.txt").write_text(case("Leak due to rust\nFall due to ice\nFire due to dust\n"))
    kb.build(tmp_path / "a.txt", tmp_path / "a.db")
    found = rows(tmp_path / "a.db", "SELECT cause, effect FROM causal_strength ORDER BY 1")
    assert found == [("dust", "fire"), ("ice", "fall"), ("rust", "leak")]


def test_a_first_sentence_with_a_comma_is_no_header(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Leak due to corrosion, again.\nFall due to ice.\n")
    assert len(cli("extract", "a.csv", "--json")[1].splitlines()) == 2


def test_extract_reads_as_the_file_was_built(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The road floods when it rains.")
    assert cli("extract", "a.txt")[1] == ""
    cli("build", "a.txt", "--preset", "broad")
    assert "rain → road, flood" in cli("extract", "a.txt")[1]
    assert cli("extract", "a.txt", "--preset", "standard")[1] == ""


def test_extract_with_a_named_file_reads_as_a_build_into_it_would(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The road floods when it rains.")
    cli("build", "a.txt", "--preset", "broad", "--db", "broad.db")
    assert "rain → " in cli("extract", "a.txt", "--db", "broad.db", "--analyzer", "fast")[1]
    for command in ("extract", "build"):
        code, _, err = cli(command, "a.txt", "--db", "broad.db", "--preset", "paper")
        assert code == 1 and "--preset conflicts" in err
    code, _, err = cli("extract", "a.txt", "--db", "missing.db")
    assert code == 1 and "missing.db" in err

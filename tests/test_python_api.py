import subprocess
import sys
from itertools import chain

import polars as pl
import pytest
from helpers import reports

import kb


def test_texts_in_and_frames_out(tmp_path):
    column = pl.Series(["N/A", "Rain caused floods.", None, "Floods were due to rain."])
    summary = kb.build(chain(column, [404, float("nan")]), db=tmp_path / "a.db")
    assert (summary.documents, summary.statements, summary.pairs) == (3, 2, 1)
    with kb.open(tmp_path / "a.db") as base:
        assert pl.DataFrame(base.top()).select("cause", "effect", "count").rows() == [
            ("rain", "flood", 2)
        ]
        assert pl.DataFrame(base.evidence("rain", "flood"))["cue"].to_list() == ["caused", "due to"]


def test_a_missing_file_is_not_taken_for_a_text(tmp_path):
    for name in (
        "reports.csv",
        "my reports.csv",
        "reports",
        "my reports.parquet",
        tmp_path / "gone",
    ):
        with pytest.raises(kb.KbError, match=r"reports|gone"):
            kb.build([name], tmp_path / "a.db")


def test_two_files_are_open_at_once(tmp_path, sample_db):
    kb.build("Corrosion caused a leak.", tmp_path / "a.db")
    with kb.open(tmp_path / "a.db") as small, kb.open(sample_db) as sample:
        assert small.query("corrosion", "leak").count == 1 < sample.query("corrosion", "leak").count


def test_a_script_needs_no_main_guard_and_the_import_is_light(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, kb\n"
        "assert not {'numpy', 'polars', 'typer', 'rich'} & set(sys.modules)\n"
        f"kb.build({reports(20)!r}, jobs=2)\n"
        "print(len(kb.open('kb.db').top(3)))\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("3\n", "")

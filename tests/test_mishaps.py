"""Odd surroundings and damaged files give a message, never a traceback."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import typer.core
from helpers import write_lines

import kb


def test_a_closed_stdin(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "no input to read" in cli("build", "-")[2]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_folder_with_a_latin_1_name(cli, monkeypatch):
    Path(os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(os.fsdecode(b"caf\xe9"))
    write_lines(Path("a.jsonl"), ["Rust caused a leak."])
    with Path("b.parquet").open("wb") as file:
        pl.DataFrame({"text": ["Rain caused a flood."]}).write_parquet(file)
    commands = "build .", "export c.parquet", "export c.db", "merge c.db --db d.db", "remove 1"
    assert [cli(*command.split())[0] for command in commands] == [0] * len(commands)
    assert kb.open("kb.db").query("rain", "flood").count == 1


@pytest.mark.parametrize("command", ["build a.txt", "export a.csv"])
def test_a_huge_count(cli, command):
    code, _, err = cli(*command.split(), "--min-count", 10**30)
    assert code and "--min-count" in err


@pytest.mark.parametrize("value", ["{", "[1]", "7"])
@pytest.mark.parametrize("column", ["documents.kept", "statements.causes", "sources.options"])
def test_bad_json_in_a_received_file(cli, sample_db, column, value):
    shutil.copy(sample_db, "kb.db")
    table, name = column.split(".")
    with closing(sqlite3.connect("kb.db")) as db, db:
        db.execute(f"UPDATE {table} SET {name} = ?", [value])
    commands = ["top", "top --by site", "causes leak --where site=x", "info", "remove 1"]
    shutil.copy(Path(__file__).parent / "sample-reports.jsonl", "again.jsonl")
    for command in ["build again.jsonl", "merge kb.db --db both.db", *commands]:
        code, _, err = cli(*command.split())
        assert code == 0 or err.startswith("Error: ")
    with suppress(kb.KbError), kb.open("kb.db") as base:
        list(base.statements())


def test_a_quoted_glob_reaches_a_build_whole_on_windows(cli, monkeypatch):
    write_lines(Path("in/a.jsonl"), ["Rust caused a leak."])
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert cli("build", "in/*.jsonl")[0] == 0
    assert kb.open("kb.db").info().sources[0].name == "in/a.jsonl"
    assert cli("merge", "k*.db", "--db", "copy.db")[0] == 0

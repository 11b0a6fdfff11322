import os
import signal
import sys

import polars as pl
import pytest
from distributed import LocalCluster
from helpers import counts, reports, write_lines
from test_sources_documents import RUST, archive, message, pdf, word_file

import kb
from kb.builder import building, counting, extracting
from kb.builder.build_options import BuildOptions


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Two files that are split, and many small ones."""
    monkeypatch.setattr(extracting, "PART_BYTES", 20_000)
    monkeypatch.setattr(counting, "ROWS_PER_TASK", 3000)
    write_lines(tmp_path / "in" / "huge.jsonl", reports(3000))
    pl.DataFrame({"text": reports(3000, 1)}).write_parquet(
        tmp_path / "in" / "huge.parquet", compression="uncompressed"
    )
    for seed in range(2, 12):
        write_lines(tmp_path / "in" / f"{seed}.jsonl", reports(30, seed))
    return tmp_path / "in"


def test_a_worker_killed_mid_build_changes_no_count(cluster, corpus, tmp_path):
    kb.build(corpus, tmp_path / "local.db")
    victims, steps = [cluster.workers[0].pid], []

    def kill_a_worker(step, done, total):
        steps.append(step)
        if 0 < done < total and victims:
            os.kill(victims.pop(), signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)

    storage = tmp_path / "shared"
    settings = BuildOptions(scheduler=cluster.scheduler_address, storage=storage.as_uri())
    building.build([str(corpus)], tmp_path / "cluster.db", settings, kill_a_worker)
    assert not victims and steps.count("Reading") > 20
    assert counts(tmp_path / "cluster.db") == counts(tmp_path / "local.db")
    assert list(storage.iterdir()) == []


def test_the_command_adds_to_a_file_and_deduplicates_across_parts(cli, cluster, corpus):
    for name in ("local.db", "kb.db"):
        kb.build(reports(20, 99), name)
    kb.build(corpus, "local.db", dedupe=True)
    assert cli("build", corpus, "--dedupe", "--scheduler", cluster.scheduler_address)[0] == 0
    assert counts("kb.db") == counts("local.db")


@pytest.mark.parametrize("has_storage", [False, True])
def test_workers_read_the_documents_of_an_archive(cluster, tmp_path, has_storage):
    files = {
        "a.pdf": pdf(tmp_path / "a.pdf", ["Frost caused a crack."]).read_bytes(),
        "b.docx": word_file(tmp_path / "b.docx").read_bytes(),
        "c.eml": message(1, RUST).as_bytes(),
    }
    path = archive(tmp_path / "all.zip", files)
    storage = (tmp_path / "shared").as_uri() if has_storage else None
    kb.build(path, tmp_path / "local.db")
    summary = kb.build(
        path, tmp_path / "kb.db", scheduler=cluster.scheduler_address, storage=storage
    )
    assert summary.documents == 3 and counts(tmp_path / "kb.db") == counts(tmp_path / "local.db")

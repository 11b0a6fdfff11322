"""The plugin among Datasette's own pages, and beside files that are not ours."""

import asyncio
import csv
import io
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from datasette import hookimpl
from datasette.plugins import pm
from helpers import rows as stored_rows
from test_released_formats import FIXTURE as FORMAT_1
from test_web_pages import HOME, Site, links, texts, words

import kb


@pytest.fixture(scope="module")
def site(sample_db):
    return Site(sample_db)


@pytest.fixture
def other_db(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.executescript("CREATE TABLE events (cause, text); INSERT INTO events VALUES ('=1', 'b')")
    return tmp_path / "other.db"


def test_a_lone_file_opens_on_our_home_page(site):
    assert site.get("/").headers["location"] == HOME
    assert HOME in links(site.page("/reports"), ".metadata-description a")
    assert "/reports" in links(site.page(HOME), "header a")


def test_every_table_and_column_is_described(site, sample_db):
    with closing(sqlite3.connect(sample_db)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type != 'index'"):
            columns = {row[1] for row in db.execute(f"PRAGMA table_info({table})")} - {"id"}
            page = site.page(f"/reports/{table}")
            assert words(page, ".metadata-description"), table
            assert set(texts(page, ".column-descriptions dt")) == columns, table


@pytest.mark.parametrize("table", ["causal_strength?cause=corrosion", "pair_counts?count__gt=4"])
def test_events_and_counts_lead_to_our_pages(site, table):
    found = links(site.page(f"/reports/{table}"), "td a")
    assert f"{HOME}/event?event=leak" in found
    assert f"{HOME}/pair?cause=corrosion&effect=leak" in found


def test_saved_queries_agree_with_the_commands(site, sample_db):
    def asked(name, column, **arguments):
        rows = site.get(f"/reports/{name}.json", _shape="array", **arguments).json()
        return [row[column] for row in rows]

    with kb.open(sample_db) as base:
        for typed in ("Leaks", "gave up", "a leak or cracks", "leak at the outlet"):
            causes = [row.cause for row in base.causes(typed, 999, "strength")]
            assert causes and asked("causes", "cause", effect=typed) == causes
        effects = [row.effect for row in base.effects("ice", 999, "strength")]
        assert asked("effects", "effect", cause="ice") == effects
        assert asked("top", "cs") == pytest.approx([pair.cs for pair in base.top(200, "strength")])
        assert asked("causes", "cause", effect="zeppelin") == asked("causes", "cause") == []
        answer = base.query("corrosion", "leak", 99)
    said = [statement.text for statement in answer.evidence + answer.counter_evidence]
    assert sorted(asked("evidence", "text", cause="corrosion", effect="leak")) == sorted(said)


def test_a_querys_csv_is_whole_or_says_that_it_is_cut(sample_db):
    site = Site(sample_db, settings={"max_returned_rows": 5})
    with kb.open(sample_db) as base:
        causes = [row.cause for row in base.causes("leak", 999, "strength")]
    saved = csv.DictReader(io.StringIO(site.get("/reports/causes.csv", effect="leak").text))
    assert [row["cause"] for row in saved] == causes and len(causes) > 6
    assert "more than 5 rows" in words(site.page("/reports/causes", effect="leak"), "h3")
    own = site.get("/reports.csv", sql="SELECT text, kind FROM events").text.splitlines()
    assert len(own) == 7 and own[-1].startswith("Cut here")
    assert "Cut" not in site.get("/reports.csv", sql="SELECT text FROM events LIMIT 5").text


def test_a_saved_query_says_why_it_cannot_answer():
    with kb.open() as starter:
        site = Site(starter.path)
    assert site.get("/starter/causes.json", effect="heart attacks").json()["rows"]
    refused = site.page("/starter/causes", 400, effect="rain on the river")
    assert "Ask for one of" in words(refused, ".message-error")


def test_other_plugins_prepare_our_connections(sample_db):
    class Doubling:
        __name__ = "doubling"

        @hookimpl
        def prepare_connection(self, conn):
            conn.create_function("twice", 1, lambda number: 2 * number)

    pm.register(Doubling(), "doubling")
    try:
        assert Site(sample_db).get("/reports.json", sql="SELECT twice(4)").json()["rows"] == [[8]]
    finally:
        pm.unregister(name="doubling")


def test_a_csv_holds_no_formula_and_is_otherwise_whole(tmp_path):
    said = [f'=2+3 and "rain" caused flood {n}, {"la " * 50}'.strip() for n in range(1500)]
    kb.build(said, tmp_path / "sums.db")
    site = Site(tmp_path / "sums.db")
    rows = list(csv.DictReader(io.StringIO(site.get("/sums/statements.csv?_stream=on").text)))
    assert [row["text"] for row in rows] == [f"'{text}" for text in said]
    sql = "SELECT -1.5, '@a' || char(10) || 'b', null"
    assert site.get("/sums.csv", sql=sql, _header="off").text == '-1.5,"\'@a\nb",\r\n'


def test_the_views_of_a_large_file_open():
    with kb.open() as starter:
        site = Site(starter.path, settings={"sql_time_limit_ms": 150})
    assert len(site.page("/starter/pair_strengths").css("tbody tr")) == 100
    for table in ("pair_counts", "pair_strengths", "causal_strength"):
        assert not site.page(f"/starter/{table}").css("th a")  # no sort that would time out


def test_other_files_are_left_alone(sample_db, other_db):
    site = Site(other_db, sample_db)
    assert links(site.page("/"), ".metadata-description a") == [HOME]
    assert not site.page("/other/events").css(".metadata-description, td.col-cause a")
    assert site.get("/other.json").json()["queries"] == []
    assert "\n1,=1,b" in site.get("/other/events.csv").text
    assert site.get("/-/kb/other").status_code == 404
    assert "/-/kb" not in Site(other_db).get("/").text


@pytest.mark.parametrize("name", ["my reports.v2.db", "50%20 #1.db", "Zürich & Co's", "-.db"])
def test_odd_file_names_work(sample_db, tmp_path, name):
    site = Site(sample_db, shutil.copy(sample_db, tmp_path / name))
    _, home = links(site.page("/"), ".metadata-description a")
    page = site.page(home)
    assert site.page(links(page, ".rows a")[0]).css("#asserted li")
    assert "pair_counts" in words(site.page(links(page, "header nav a")[-1]), "body")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_links_follow_the_base_url(sample_db):
    site = Site(sample_db, settings={"base_url": "/causes/"})
    assert site.get("/").headers["location"] == f"/causes{HOME}"
    found = links(site.page(f"{HOME}/event", event="leak"), "link, header a, main a")
    assert all(link.startswith("/causes/") for link in found)


@pytest.mark.parametrize("rule", [{"allow": False}, {"tables": {"statements": {"allow": False}}}])
def test_datasettes_permissions_hold_for_our_pages(sample_db, rule):
    site = Site(sample_db, metadata={"databases": {"reports": rule}})
    for page in (
        "",
        "/pair?cause=corrosion&effect=leak",
        "/complete?text=l",
        "/search?text=a",
        "/download?of=top&as=csv",
    ):
        assert site.get(HOME + page).status_code == 403


def test_a_denied_file_stays_denied_while_it_is_missing(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path)
    site = Site(path, metadata={"databases": {"reports": {"allow": False}}})
    Path(path).unlink()
    assert site.get(HOME).status_code == 403


def test_the_switch_names_no_file_that_is_denied(sample_db, tmp_path):
    others = [shutil.copy(sample_db, tmp_path / name) for name in ("open.db", "secret.db")]
    site = Site(sample_db, *others, metadata={"databases": {"secret": {"allow": False}}})
    assert texts(site.page(HOME), ".files a") == ["open"]


def test_the_file_is_read_only_and_its_schema_untrusted(site):
    sql = "SELECT * FROM pragma_trusted_schema"
    assert asyncio.run(site.datasette.execute("reports", sql)).single_value() == 0
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        asyncio.run(site.datasette.get_database("reports").execute_write("DELETE FROM events"))


def test_loading_the_plugin_imports_nothing_heavy():
    code = "import datasette.app, sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "kb.web.plugin" in loaded
    assert not loaded & {"polars", "spacy", "typer", "kb.query", "kb.web.pages"}


@pytest.mark.parametrize("format_version", [1, 2])
def test_a_number_bound_as_text_filters_as_a_number(sample_db, tmp_path, format_version):
    path = shutil.copy(FORMAT_1 if format_version == 1 else sample_db, tmp_path / "a.db")
    site = Site(path)
    for view, column in [
        ("causal_strength", "cs"),
        ("pair_strengths", "lift"),
        ("pair_probabilities", "p_pair"),
    ]:
        values = sorted(value for (value,) in stored_rows(path, f"SELECT {column} FROM {view}"))
        middle = f"{values[len(values) // 2] * 1.0001:.12f}"
        sql = f"SELECT count(*) FROM {view} WHERE {column} > :least"
        (found,) = site.get("/a.json", sql=sql, least=middle).json()["rows"]
        assert 0 < found[0] == sum(value > float(middle) for value in values) < len(values)
    assert site.get("/a/causal_strength.json", cs__lt="0").json()["rows"] == []
    for page in ("/a/statements", "/a/documents", "/a/evidence?cause=corrosion&effect=leak"):
        assert site.get(page).status_code == 200

"""Our pages, asked for in process."""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape

import numpy as np
import pytest
from datasette.app import Datasette
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import kb
from kb.store.draft import changing
from kb.vectors.trained import write_vectors


class Site:
    """A plain Datasette, which finds the plugin by its entry point."""

    def __init__(self, *paths, **options):
        self.datasette = Datasette([str(path) for path in paths], **options)
        asyncio.run(self.datasette.invoke_startup())

    def get(self, path, **arguments):
        return asyncio.run(self.datasette.client.get(path, params=arguments or None))

    def page(self, path, status=200, **arguments):
        response = self.get(path, **arguments)
        assert response.status_code == status, response.text
        return LexborHTMLParser(response.text)


def add_vectors(path):
    """All alike, which is quicker than learning them and makes every event a neighbour."""
    with changing(path) as draft:
        ids = np.ravel(draft.db.execute("SELECT id FROM events ORDER BY id").fetchall())
        alike = np.ones((2, len(ids), 4))
        write_vectors(draft.db, ids, alike, alike, {"lift": None, "direction": None}, {})


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def words(page, selector="main"):
    return " ".join(texts(page, selector))


def links(page, selector):
    return [unescape(node.attributes["href"]) for node in page.css(selector)]


@pytest.fixture(scope="module")
def site(sample_db):
    return Site(sample_db)


@pytest.fixture(scope="module")
def base(sample_db):
    with kb.open(sample_db) as opened:
        yield opened


HOME = "/-/kb/reports"


def test_home_says_what_the_file_holds_and_ranks_as_the_commands_do(site, base):
    page = site.page(HOME)
    assert texts(page, "a.pair") == [
        f"{pair.cause} → {pair.effect}" for pair in base.top(12, "strength")
    ]
    assert "in 60 documents" in words(page) and "sample-reports.jsonl" in words(page)
    assert "corrosion" in texts(page, ".chips .cause") and "leak" in texts(page, ".chips .effect")
    assert "causes that the text reports" in words(page, "footer")


@pytest.mark.parametrize(
    "typed, expected",
    [
        ("corr", "corrosion"),
        ("Leaks", "leak"),
        ("leaki", "leak"),
        ("gave u", "give up"),
        ("gave", "give up"),
        ("shutting do", "shut down"),
    ],
)
def test_completion_takes_beginnings_and_inflections(site, typed, expected):
    assert expected in site.get(f"{HOME}/complete", text=typed).json()


@pytest.mark.parametrize("sort", ["strength", "cs", "count"])
def test_an_event_page_ranks_as_the_commands_do(site, base, sort):
    page = site.page(f"{HOME}/event", event="Leaks", sort=sort)
    assert texts(page, "#causes tbody th") == [p.cause for p in base.causes("leak", sort=sort)]
    assert texts(page, "#effects tbody th") == [p.effect for p in base.effects("leak", sort=sort)]


def test_the_picture_draws_a_stronger_link_wider(site):
    page = site.page(f"{HOME}/event", event="leak")
    assert texts(page, ".fan.causes li span")[:2] == ["corrosion", "frost"]
    assert links(page, ".fan.causes li a")[0] == f"{HOME}/pair?cause=corrosion&effect=leak"
    edges = [re.findall(r"-?[\d.]+", path.attributes["d"]) for path in page.css(".causes path")]
    widths = [round(float(edge[-1]) - float(edge[1]), 1) for edge in edges]
    assert widths == sorted(widths, reverse=True) and widths[0] > 3 * widths[-1] > 0


def test_an_event_page_lists_the_phrases_that_hold_it(site):
    assert texts(site.page(f"{HOME}/event", event="shut"), "#phrases a") == ["shut down"]


def test_an_unknown_event_offers_close_matches_in_its_place(site):
    page = site.page(f"{HOME}/pair", 404, cause="corosion", effect="leak")
    assert links(page, ".chips a")[0] == f"{HOME}/pair?cause=corrosion&effect=leak"


def test_a_common_event_is_the_likelier_guess():
    with kb.open() as starter:
        page = Site(starter.path).page("/-/kb/starter/event", 404, event="rian")
    assert "rain" in texts(page, ".chips a")[:2]


def test_a_pair_page_shows_numbers_that_produce_its_strength(site, base):
    page = site.page(f"{HOME}/pair", cause="corrosion", effect="leak")
    *shares, necessity, sufficiency, cs = texts(page, ".working dd")
    p, c, e = (int(share.split("/")[0]) / int(share.split("/")[1]) for share in shares)
    assert float(necessity) == pytest.approx(p / (c**0.66 * e), 0.01)
    assert float(sufficiency) == pytest.approx(p / (c * e**0.66), 0.01)
    assert float(cs) == pytest.approx(base.query("corrosion", "leak").cs, 0.01)
    assert "leak → corrosion" in words(page, "#reverse")


def test_evidence_is_marked_and_placed_and_denials_stand_apart(site):
    page = site.page(f"{HOME}/pair", cause="corrosion", effect="leak")
    first = page.css_first("#asserted li")
    assert texts(first, "mark.cause, mark.cue") == ["Corrosion", "caused"]
    assert "leak" in words(first, "mark.effect")
    assert texts(first, ".origin b") == ["R-001", "Leeds", "day"]
    assert "The leak was not caused by corrosion." in texts(page, "#denied blockquote")
    assert "was not caused" not in words(page, "#asserted")


def test_paging_reaches_every_statement_once(tmp_path):
    said = [f"Rain caused a flood. Report {n} ends here." for n in range(45)]
    kb.build([*said, "Rain prevents a flood."], tmp_path / "many.db")
    site, url, seen = Site(tmp_path / "many.db"), "/-/kb/many/pair?cause=rain&effect=flood", []
    while url:
        page = site.page(url)
        seen += texts(page, "#asserted .origin b")
        assert texts(page, "#prevented blockquote") == ["Rain prevents a flood."]
        url = next((a.attributes["href"] for a in page.css(".pager a") if a.text() == "Next"), "")
    assert len(seen) == len(set(seen)) == 45


def test_narrowing_ranks_by_count_and_follows_the_links(site, base):
    page = site.page(f"{HOME}/event", event="leak", **{"where.Site": "leeds", "where.shift": ""})
    expected = base.causes("leak", sort="count", where={"site": "Leeds"})
    assert texts(page, "#causes tbody th") == [pair.cause for pair in expected]
    assert len(expected) < len(base.causes("leak", sort="count"))
    assert "CS" not in texts(page, "thead th") and texts(page, "option[selected]") == ["Leeds"]
    pair = site.page(links(page, "#causes td a")[0])
    assert len(pair.css("#asserted li")) == expected[0].count and not pair.css("#denied")
    assert "in the whole file" in words(pair, "#strength")


def test_narrowing_changes_the_commonest_events(site):
    derby = texts(site.page(HOME, **{"where.site": "Derby"}), ".chips .cause")
    assert derby and "ice" not in derby and "ice" in texts(site.page(HOME), ".chips .cause")


def test_a_file_without_sentences_says_so(tmp_path):
    kb.build(["Rain caused a flood."] * 2, tmp_path / "bare.db", evidence=False, min_count=2)
    site = Site(tmp_path / "bare.db")
    seen = site.page("/-/kb/bare/pair", cause="rain", effect="flood")
    assert "holds no sentences" in words(seen) and "2 times" in words(seen, ".verdict")
    assert "fewer than 2 times" in words(seen, "#reverse")


def test_sentences_get_a_score_and_a_heat_map(site, base):
    sentences = {"cause": "Corrosion ate the zeppelin.", "effect": "It leaked."}
    page = site.page(f"{HOME}/sentences", **sentences)
    score = base.score(*sentences.values()).score
    assert float(texts(page, ".figure")[0]) == pytest.approx(score, 0.01)
    assert links(page, ".heat .shade-6 a") == [f"{HOME}/pair?cause=corrosion&effect=leak"]
    assert "zeppelin (unknown)" in texts(page, ".heat th")
    assert "No score" in words(site.page(f"{HOME}/sentences", cause="Zeppelins.", effect="Leak."))


def test_an_estimate_stands_apart_from_evidence(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path / "reports.db")
    add_vectors(path)
    site = Site(path)
    unseen = site.page(f"{HOME}/pair", cause="vibration", effect="leak")
    unseen = site.page(links(unseen, "#estimate a")[0])
    assert "not evidence" in words(unseen, "#estimate") and not unseen.css("#strength")
    with kb.open(path) as base:
        nearest = base.query("vibration", "leak").estimate.nearest
    assert nearest and texts(unseen, "#estimate .pair") == [
        f"{p.cause} → {p.effect}" for p in nearest
    ]
    assert "No statement" in words(unseen, ".verdict")
    assert not site.page(f"{HOME}/pair", cause="corrosion", effect="leak").css("#estimate")


@pytest.mark.parametrize(
    "page, arguments, message",
    [
        ("top", {"limit": "many"}, "whole number"),
        ("top", {"where.colour": "red"}, "It has: site, shift"),
        ("sentences", {"cause": "rain " * 200, "effect": "flood"}, "500 characters"),
    ],
)
def test_a_mistake_gets_a_message(site, page, arguments, message):
    assert message in words(site.page(f"{HOME}/{page}", 400, **arguments))


@settings(max_examples=60)
@given(
    st.sampled_from(["", "/event", "/pair", "/top", "/sentences", "/complete"]),
    st.dictionaries(
        st.sampled_from(["event", "cause", "effect", "text", "limit", "asserted", "where.site"]),
        st.sampled_from(["leak", "corrosion", "0", "9" * 30, "²", "\0"]) | st.text(max_size=9),
    ),
    st.sampled_from(["", '"><i id=x>']),
)
def test_no_arguments_break_a_page_or_become_markup(site, page, arguments, markup):
    response = site.get(HOME + page, **{name: text + markup for name, text in arguments.items()})
    assert response.status_code in (200, 400, 404) and "<i id" not in response.text


def test_a_file_that_a_build_replaces_is_seen_at_once(tmp_path):
    rows, path = tmp_path / "rows.jsonl", tmp_path / "growing.db"

    def add(text, place):
        rows.with_stem(place).write_text(json.dumps({"text": text, "site": place}))
        kb.build(rows.with_stem(place), path, keep_columns="site")

    add("Rain caused a flood.", "Leeds")
    site = Site(path)
    site.page("/-/kb/growing/event", 404, event="frost")
    assert "Derby" not in texts(site.page("/-/kb/growing"), "option")
    assert len(site.get("/growing/causal_strength.json").json()["rows"]) == 1
    add("Frost caused a crack.", "Derby")
    assert "Derby" in texts(site.page("/-/kb/growing/event", event="frost"), "option")
    assert len(site.get("/growing/causal_strength.json").json()["rows"]) == 2
    path.unlink()
    assert "There is no file" in words(site.page("/-/kb/growing", 400))


def test_a_file_with_an_altered_view_is_refused(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DROP VIEW causal_strength; CREATE VIEW causal_strength AS SELECT 9 AS cs")
    assert "altered outside kb" in words(Site(path).page(HOME, 400))

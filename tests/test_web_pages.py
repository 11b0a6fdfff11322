"""Our pages, asked for in process."""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from datasette.app import Datasette
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from test_released_formats import FIXTURE as FORMAT_1

import kb
from kb.showing import wording
from kb.store.draft import changing
from kb.vectors.trained import write_vectors
from kb.web import home_page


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


def test_home_has_the_main_effects_with_the_causes_that_the_commands_give(site, base):
    page = site.page(HOME)
    cards = {words(card, "h3"): card for card in page.css("#effects .card")}
    assert "leak" in cards and len(cards) > 3
    for effect, card in cards.items():
        causes = base.causes(effect, 5)
        assert texts(card, ".name") == [row.cause for row in causes]
        assert texts(card, ".size") == [str(row.documents) for row in causes]
    assert "in 60 documents" in words(page) and "sample-reports.jsonl" in words(page)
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
        ("leak or corr", "leak or corrosion"),
    ],
)
def test_completion_takes_beginnings_and_inflections(site, typed, expected):
    assert expected in site.get(f"{HOME}/complete", text=typed).json()


@pytest.mark.parametrize("sort", ["strength", "cs", "count"])
def test_an_event_page_ranks_as_the_commands_do(site, base, sort):
    page = site.page(f"{HOME}/event", event="Leaks", sort=sort)
    assert texts(page, "#causes tbody th") == [p.cause for p in base.causes("leak", sort=sort)]
    assert texts(page, "#effects tbody th") == [p.effect for p in base.effects("leak", sort=sort)]


@pytest.mark.parametrize("typed", ["Leaks", "leak or crack", "a leak at the outlet"])
@pytest.mark.parametrize("where", [{}, {"site": ["Leeds", "Derby"]}])
def test_distinct_rows_have_the_numbers_of_the_commands_and_of_their_pairs(
    site, base, typed, where
):
    page = site.page(f"{HOME}/event", event=typed, **{f"where.{c}": v for c, v in where.items()})
    causes = base.causes(typed, where=where)
    assert causes and words(page, "#causes .headline") == wording.headline(causes)
    assert texts(page, "#causes .rows .name") == [row.cause for row in causes]
    assert texts(page, "#causes .rows .share") == [
        wording.share(causes, r.documents) for r in causes
    ]
    assert texts(page, "#causes blockquote") == [row.example.text for row in causes]
    for row, link in zip(causes, links(page, "#causes .rows .name a"), strict=True):
        pair = site.page(link)
        assert f"in {row.documents} document" in words(pair, ".verdict")
        assert len(pair.css("#asserted li")) == row.count


@pytest.mark.parametrize("suffix", ["csv", "svg", "html"])
def test_a_download_is_the_file_that_the_command_writes(site, base, tmp_path, suffix):
    page = site.page(f"{HOME}/event", event="leak", by="site", **{"where.shift": "day"})
    [link] = [link for link in links(page, "#causes .downloads a") if link.endswith(suffix)]
    base.save(base.causes("leak", where={"shift": "day"}, by="site"), tmp_path / f"a.{suffix}")
    download = site.get(link)
    assert download.content == (tmp_path / f"a.{suffix}").read_bytes()
    assert download.headers["content-disposition"].endswith(f"causes-of-leak.{suffix}")


def test_the_picture_draws_a_stronger_link_wider(site):
    page = site.page(f"{HOME}/event", event="leak", sort="strength")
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
    page = site.page(
        f"{HOME}/event", event="leak", sort="cs", **{"where.Site": "leeds", "where.shift": ""}
    )
    expected = base.causes("leak", sort="count", where={"site": "Leeds"})
    assert texts(page, "#causes tbody th") == [pair.cause for pair in expected]
    assert len(expected) < len(base.causes("leak", sort="count"))
    assert "CS" not in texts(page, "thead th") and texts(page, "label:has([checked])") == ["Leeds"]
    pair = site.page(links(page, "#causes th a")[0])
    assert len(pair.css("#asserted li")) == expected[0].count and not pair.css("#denied")
    assert "in the whole file" in words(pair, "#strength")


def test_an_address_may_exclude_a_value(site, base):
    page = site.page(f"{HOME}/event", event="leak", **{"not.site": "Leeds"})
    assert words(page, "#causes .headline") == wording.headline(
        base.causes("leak", where="site!=Leeds")
    )
    assert "site: not Leeds" in texts(page, ".filters summary")


def test_every_link_of_a_format_1_file_works_and_leaves_it_unchanged(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path / "old.db"))
    path.chmod(0o444)
    site, home = Site(path), "/-/kb/old"
    for start in ("", "/event?event=leak&by=site", "/top?where.site=Leeds", "/search?text=leak"):
        page = site.page(home + start)
        assert page.css(".rows li, #found li")
        for link in links(page, "main a")[:25]:
            assert site.get(link).status_code == 200, link
    assert "no rates" in words(site.page(f"{home}/event?event=leak&by=site"))
    assert path.read_bytes() == FORMAT_1.read_bytes() and len(list(tmp_path.iterdir())) == 1


def test_the_starter_opens_on_effects_and_takes_single_events():
    with kb.open() as starter:
        site, home = Site(starter.path), "/-/kb/starter"
        causes = [row.cause for row in starter.causes("flood")]
    assert len(site.page(home).css("#effects .card .rows")) == 6
    assert texts(site.page(f"{home}/event", event="floods"), "#causes tbody th") == causes
    either = texts(site.page(f"{home}/event", event="flood or drought"), "#causes tbody th")
    assert {name.split(" → ")[1] for name in either} == {"flood", "drought"}
    assert "Ask for one of" in words(site.page(f"{home}/event", 400, event="rain on the river"))
    assert "holds no sentences" in words(site.page(f"{home}/search", text="rain"))
    scored = site.page(f"{home}/sentences", cause="The zorblax rained.", effect="It didn't flood.")
    assert words(scored, "#unread b") == "zorblax" or "zorblax (unknown)" in texts(scored, "th")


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
        ("top", {"from.site": "3"}, "compares numbers or dates"),
        ("top", {"by": "colour"}, "It has: site, shift"),
        ("search", {"text": '"" * -'}, "words to search for"),
        ("download", {"of": "top", "as": "pdf"}, "csv, svg, html"),
    ],
)
def test_a_mistake_gets_a_message(site, page, arguments, message):
    assert message in words(site.page(f"{HOME}/{page}", 400, **arguments))


@settings(max_examples=150)
@given(
    st.sampled_from(
        ["", "/event", "/pair", "/top", "/sentences", "/complete", "/search", "/download"]
    ),
    st.dictionaries(
        st.sampled_from(
            [
                "event",
                "cause",
                "effect",
                "text",
                "limit",
                "asserted",
                "where.site",
                "to.site",
                "by",
                "depth",
                "sort",
                "implied",
                "of",
                "as",
            ]
        ),
        st.sampled_from(
            ["leak", "corrosion", "site", "causes", "pair", "csv", "no", "0", "9" * 30, "²", "\0"]
        )
        | st.text(max_size=9),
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
    assert "Derby" not in texts(site.page("/-/kb/growing"), "label")
    assert len(site.get("/growing/causal_strength.json").json()["rows"]) == 1
    add("Frost caused a crack.", "Derby")
    assert "Derby" in texts(site.page("/-/kb/growing/event", event="frost"), "label")
    assert len(site.get("/growing/causal_strength.json").json()["rows"]) == 2
    path.unlink()
    assert "There is no file" in words(site.page("/-/kb/growing", 400))


def test_a_change_that_waits_in_a_journal_is_seen_at_once(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        site = Site(path)
        assert "α = 0.66" in words(site.page(HOME))
        db.execute("UPDATE settings SET value = 0.5 WHERE name = 'alpha'")
        assert "α = 0.5" in words(site.page(HOME))


def test_home_fetches_the_causes_of_a_large_file_afterwards(site, monkeypatch):
    whole = site.page(HOME)
    monkeypatch.setattr(home_page, "_STATEMENTS_AT_ONCE", 1)
    first = site.page(HOME)
    assert "leak" in texts(first, "#effects h3") and not first.css("#effects li")
    [later] = links(first, "a[data-later]")
    assert words(site.page(later), "#effects") == words(whole, "#effects")


def test_a_chart_has_the_values_that_hold_the_answer(tmp_path):
    rows = [{"text": f"Rain caused a flood {n}.", "site": f"big {n % 7}"} for n in range(21)]
    rows += [{"text": "Rust caused a leak.", "site": "small"}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    kb.build(tmp_path / "rows.jsonl", tmp_path / "a.db", keep_columns="site")
    page = Site(tmp_path / "a.db").page("/-/kb/a/event", event="leak", by="site")
    assert {"small", "6 of 8 values", "100%"} <= set(texts(page, "#causes-chart text"))


def test_a_file_with_an_altered_view_is_refused(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DROP VIEW causal_strength; CREATE VIEW causal_strength AS SELECT 9 AS cs")
    assert "altered outside kb" in words(Site(path).page(HOME, 400))

"""The site's forms and links, used in Chromium as a reader uses them."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from itertools import product

import pytest
from playwright.sync_api import expect
from test_web_browser import browser, narrow, page, serving  # noqa: F401

import kb

# ruff: noqa: F811 (the fixtures above)

# Each is reported so many times, at a site, on a date, by a crew of a size.
REPORTS = [
    (6, "Rust caused a leak.", "Leeds", "2024-01-10", 1),
    (44, "Frost caused a leak.", "Cardiff", "2024-03-10", 2),
    (3, "Rain caused rust. Rust caused a leak.", "Derby", "2024-06-10", 10),
    (3, "A leak caused another leak.", "Derby", "2024-06-10", 10),
    (40, "Wind caused a crack.", "North\nYard", "2024-07-10", 2),
    (2, "He gave up because of the noise.", "Leeds", "2024-08-10", 1),
    (2, "The worker slipped and fell.", "Leeds", "2024-08-10", 1),
    (1, "The delay was not caused by fog.", "Leeds", "2024-09-10", 1),
    (1, "Fog prevented the launch.", "Leeds", "2024-09-10", 1),
]
NOUNS = [
    "dust",
    "steam",
    "smoke",
    "grease",
    "sand",
    "salt",
    "acid",
    "mud",
    "oil",
    "hail",
    "snow",
    "heat",
    "pressure",
    "vibration",
]
MISHAPS = ["fire", "spill", "collision", "blockage"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    rare = [
        (1, f"The {a} caused a {b}.", "Derby", "2024-10-10", 2) for a, b in product(NOUNS, MISHAPS)
    ]
    rows = [
        {"id": f"{place}-{copy}", "text": text, "site": site, "date": date, "crew": crew}
        for place, (times, text, site, date, crew) in enumerate(REPORTS + rare)
        for copy in range(times)
    ]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    kb.build(folder / "rows.jsonl", folder / "plant.db", keep_columns=["site", "date", "crew"])
    kb.build(["Moss caused a leak."], folder / "roof.db")
    shutil.copy(folder / "plant.db", folder / "large.db")
    with closing(sqlite3.connect(folder / "large.db")) as db:
        db.executescript("CREATE TABLE padding AS SELECT zeroblob(16000000) AS nothing_at_all")
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with serving("plant.db", "roof.db", "large.db", cwd=folder) as (_, address):
        yield address


@pytest.fixture
def home(page):
    page.get_by_role("link", name="What causes what in plant").first.click()
    return page


def ask(page, event):
    field = page.get_by_role("combobox", name="Search for an event")
    field.fill(event)
    with page.expect_navigation():
        field.press("Enter")


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def expect_causes(page, **documents):
    lines = page.locator("#causes > .rows > li > .line")
    expect(lines.locator(".name")).to_have_text(list(documents))
    expect(lines.locator(".size")).to_have_text(list(map(str, documents.values())))


def test_back_shows_the_filter_of_the_counts_that_it_shows(home):
    ask(home, "leak")
    narrow(home, "site", "Cardiff")
    expect_causes(home, frost=44)
    home.evaluate("history.back()")
    expect_causes(home, frost=44, rust=9)
    expect(home.locator(".filters summary").first).to_contain_text("site: anything")
    expect(home.locator(".filters :checked, .filters details[open]")).to_have_count(0)


def test_a_choice_that_was_not_applied_is_not_sent_with_the_next(home):
    ask(home, "leak")
    home.locator(".filters summary").first.click()
    home.get_by_label("Cardiff").check()
    home.keyboard.press("Escape")
    narrow(home, "crew", "1")
    expect_causes(home, rust=6)


def test_filters_take_several_values_and_ranges(home):
    ask(home, "leak")
    narrow(home, "site", "Leeds", "Derby")
    expect_causes(home, rust=9)
    narrow(home, "date", From="February 2024", To="2024-Q2")
    expect_causes(home, rust=3)
    follow(home, "Show everything")
    expect(home.locator('form[aria-label="crew"] .choices label')).to_have_text(["1", "2", "10"])
    narrow(home, "crew", From="2")
    expect_causes(home, frost=44, rust=3)
    narrow(home, "crew", "1", From="10")
    expect_causes(home, rust=9)
    expect(home.locator("h1")).to_have_text("leak where (crew = 1, or crew >= 10)")


def test_a_wrong_bound_can_be_mended_where_it_is_explained(home):
    ask(home, "leak")
    narrow(home, "date", From="last spring")
    expect(home.get_by_role("alert")).to_contain_text("no clear date")
    narrow(home, "date", From="2024-06")
    expect_causes(home, rust=3)


def test_a_value_with_a_line_break_has_its_reports(home):
    ask(home, "crack")
    narrow(home, "site", "North")
    expect_causes(home, wind=40)


def test_implied_statements_can_be_left_out(home):
    ask(home, "fall")
    expect_causes(home, slip=2)
    narrow(home, "statements", "Leave out implied statements")
    expect(home.locator("#causes .headline")).to_contain_text("0 of")


def test_the_filter_is_shown_and_applied_on_every_page(home):
    def expect_filter():
        expect(home.locator(".menu.on summary")).to_contain_text("site: Cardiff")

    narrow(home, "site", "Cardiff")
    expect(home.locator(".hero")).to_contain_text("44 of 158 documents where site = Cardiff")
    expect(home.locator("#effects h3")).to_have_text(["leak"])
    ask(home, "leek")
    expect_filter()
    follow(home, "Check a link")
    expect_filter()
    home.get_by_role("combobox", name="Cause").fill("rust or frost")
    home.get_by_role("combobox", name="Effect").fill("leaks")
    home.keyboard.press("Enter")
    expect(home.locator(".verdict")).to_contain_text("44 times")
    follow(home, "Search the text")
    home.get_by_role("searchbox").fill("leaking")
    home.keyboard.press("Enter")
    expect(home.locator("#found h2")).to_contain_text("1–20 of 44")
    expect_filter()


def test_a_narrowed_order_by_count_is_one(home):
    follow(home, "Top pairs")
    narrow(home, "site", "Derby")
    follow(home, "count")
    follow(home, "Show more")
    counts = list(map(int, home.locator("#top td:last-child").all_inner_texts()))
    assert counts == sorted(counts, reverse=True) and counts.count(1) > 20 and counts.count(3) > 2


def test_place_sort_and_limit_are_kept(home):
    def expect_to_stay(anchor, action):
        top = home.locator(anchor).bounding_box()["y"]
        action()
        assert home.evaluate("scrollY") > 0
        assert home.locator(anchor).bounding_box()["y"] == pytest.approx(top, abs=2)

    home.set_viewport_size({"width": 1000, "height": 600})
    follow(home, "Top pairs")
    home.evaluate("scrollTo(0, 70)")
    expect_to_stay("#order", lambda: follow(home, "strength"))
    home.get_by_role("link", name="Show more").scroll_into_view_if_needed()
    expect_to_stay("#top-20", lambda: follow(home, "Show more"))
    home.evaluate("scrollTo(0, 70)")
    expect_to_stay("#filters", lambda: narrow(home, "site", "Derby"))
    expect_to_stay("#filters", lambda: follow(home, "Show everything"))
    expect(home.locator(".sorts [aria-current]")).to_have_text("strength")
    assert home.locator("#top tbody tr").count() > 20


def test_another_filter_shows_evidence_from_its_first_page(home):
    follow(home, "frost")
    for change in (
        lambda: narrow(home, "site", "Cardiff"),
        lambda: follow(home, "Show everything"),
    ):
        follow(home, "Last")
        expect(home.locator("#asserted h2")).to_contain_text("41–44")
        change()
        expect(home.locator("#asserted h2")).to_contain_text("1–20 of 44")


def test_a_chain_opens_in_place_by_keyboard(home):
    ask(home, "leak")
    address = home.url
    expect(home.locator("#chains")).to_contain_text("opens the next link")
    home.locator("#causes > .rows .name a", has_text="rust").focus()
    home.keyboard.press("Tab")
    home.keyboard.press("Enter")
    expect(home.locator(".chain[open] .line")).to_have_text(re.compile(r"rain\s+3 of 9"))
    expect(home.locator(".chain[open] blockquote")).to_be_visible()
    assert home.url == address and home.locator("#causes .chain").count() == 1


def test_a_chart_is_drawn_and_its_table_downloaded(home):
    ask(home, "leak or crack")
    home.get_by_label("Chart by").select_option("date, by quarter")
    home.get_by_role("button", name="Draw").click()
    expect(home.locator("#causes-chart svg")).to_contain_text("2024-Q3")
    with home.expect_download() as started:
        home.locator("#causes-chart").get_by_role("link", name="table").click()
    assert started.value.suggested_filename == "causes-of-leak-or-crack.csv"
    rows = csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines())
    assert [row["value_documents"] for row in rows if row["cause"] == "rust"] == list("6300")


def test_an_event_that_is_only_denied_or_prevented_has_its_sentences(home):
    ask(home, "fog")
    expect(home.locator("#denied blockquote")).to_have_text("The delay was not caused by fog.")
    expect(home.locator("#prevented blockquote")).to_have_text("Fog prevented the launch.")


def test_a_search_of_spaces_gets_a_message(home):
    ask(home, "   ")
    expect(home.get_by_role("alert")).to_contain_text("Type a word")


def test_a_completion_is_not_broken_in_a_narrow_field(home):
    home.set_viewport_size({"width": 320, "height": 640})
    home.get_by_role("combobox", name="Effect").fill("vibr")
    box = home.get_by_role("option", name="vibration").bounding_box()
    assert box["height"] < 40 and box["x"] + box["width"] <= 320


def test_pasted_sentences_are_scored_whole_or_not_at_all(home):
    def score(cause):
        home.get_by_label("Cause", exact=True).clear()
        home.keyboard.insert_text(cause)
        home.get_by_label("Effect", exact=True).fill("There was a leak.")
        home.get_by_role("button", name="Score").click()

    follow(home, "Sentences")
    score("There was wind. " * 200)
    expect(home.get_by_role("alert")).to_contain_text("Nothing was scored")
    score("There was wind. " * 33 + "Then came rust.")
    expect(home.locator(".heat tbody th").last).to_have_text("rust")
    home.locator(".heat .shade-0 a[title^=wind]").click()
    expect(home.locator("h1")).to_have_text("wind → leak")


def test_a_large_files_statements_are_filtered_and_start_on_the_first_screen(page, url):
    page.goto(f"{url}-/kb/large")
    follow(page, "Tables & SQL")
    follow(page, "statements")
    expect(page.locator("tbody tr").first).to_be_in_viewport()
    page.locator("[name=_filter_column]").select_option("text")
    page.locator("[name=_filter_op]").select_option("contains")
    page.locator("[name=_filter_value]").fill("noise")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_text("What the columns mean").click()
    expect(page.get_by_text("The words that link cause and effect.")).to_be_visible()


def test_a_saved_query_takes_an_inflected_phrase(home):
    follow(home, "Tables & SQL")
    follow(home, "What leads to an event")
    home.locator("[name=effect]").fill("gave up")
    home.keyboard.press("Enter")
    expect(home.locator("td.col-cause")).to_have_text(["noise"])


def test_the_switch_keeps_the_question_and_survives_a_moved_file(home, folder, url):
    ask(home, "leak")
    narrow(home, "site", "Leeds")
    home.get_by_text("Switch file").click()
    follow(home, "roof")
    expect_causes(home, moss=1)
    (folder / "plant.db").rename(folder / "moved.db")
    try:
        for path in ("", "roof", "roof/statements", "roof/top", "-/kb/roof"):
            assert home.goto(url + path).status == 200, path
        expect(home.locator(".files a")).to_have_text(["large"])
        home.goto(f"{url}-/kb/plant")
        expect(home.get_by_role("alert")).to_contain_text("There is no file")
    finally:
        (folder / "moved.db").rename(folder / "plant.db")
    assert home.goto(f"{url}plant/statements").status == 200

"""Full-text search of the statements."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_web_pages import Site, texts, words

import kb
from kb.query.text_search import TextIndex
from kb.web import finding_pages

SAID = [
    "Ice caused a fall from the ladder.",
    "He fell because the ladder broke.",
    "Rust caused a leak in the café.",
    "The leak was not caused by frost.",
    "Vibration caused a crack.",
]
SEARCH = "/-/kb/said/search"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "said.db"
    kb.build(SAID, path)
    return path


@pytest.fixture(scope="module")
def site(path):
    return Site(path)


def searched(site, typed):
    while "Indexing" in words(page := site.page(SEARCH, text=typed)):
        pass
    return page


@pytest.mark.parametrize(
    "typed, places, matched",
    [
        ("falling", [0, 1], ["fall", "fell"]),
        ("LADDERS ice", [0], ["Ice", "ladder"]),
        ("“ladder broke”", [1], ["ladder broke"]),
        ('"broke ladder"', [], []),
        ("leak rust or frost", [2, 3], ["Rust", "leak", "leak", "frost"]),
        ("lad*", [0, 1], ["ladder", "ladder"]),
        ("vibrati*", [4], ["Vibration"]),
        ("cafe", [2], ["café"]),
        ('NOT (frost"', [3], ["not", "frost"]),
    ],
)
def test_it_finds_and_marks_what_was_typed(site, typed, places, matched):
    page = searched(site, typed)
    assert sorted(texts(page, "blockquote")) == sorted(SAID[place] for place in places)
    assert sorted(texts(page, ".match")) == sorted(matched)


def test_a_denial_is_found_and_called_one(site):
    assert texts(searched(site, "frost"), "#found .tag") == ["denied"]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(["leak", "or", "NEAR", *"\"*()^:-+{}' \0"]) | st.text(max_size=3)))
def test_nothing_typed_is_taken_for_the_indexs_own_syntax(site, parts):
    response = site.get(SEARCH, text="".join(parts))
    assert response.status_code == 200 or "words to search for" in response.text


def test_it_says_when_there_are_more_than_it_counts(path, monkeypatch):
    monkeypatch.setattr(finding_pages, "MOST_FOUND", 2)
    assert "the first 2, and there are more" in words(searched(Site(path), "caused"))


def test_a_slow_index_shows_its_progress_and_then_the_results(path, monkeypatch):
    may_start, fill = threading.Event(), TextIndex.fill
    monkeypatch.setattr(TextIndex, "fill", lambda index: may_start.wait() and fill(index))
    site = Site(path)
    waiting = site.page(SEARCH, text="rust")
    assert "0%" in words(waiting, "[role=status]") and waiting.css("meta[http-equiv=refresh]")
    may_start.set()
    assert texts(searched(site, "rust"), "blockquote") == [SAID[2]]


def test_it_writes_nothing_and_forgets_a_removed_source(tmp_path, cli):
    for name, text in (("a.txt", SAID[0]), ("b.txt", SAID[2])):
        (tmp_path / name).write_text(text)
        kb.build(tmp_path / name, tmp_path / "said.db")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    site = Site(tmp_path / "said.db")
    assert texts(searched(site, "rust"), "blockquote") == [SAID[2]]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert cli("remove", "b.txt", "--db", "said.db")[0] == 0
    assert "No statement" in words(searched(site, "rust"))

import json
from pathlib import Path

import polars as pl
import pytest
from helpers import extractor, pairs, statements
from hypothesis import given, settings
from hypothesis import strategies as st


def cases(name):
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def faults(case):
    """The pairs that are wrongly there, and those that are missing."""
    found = pairs(case["text"])
    wrong = found if case["none"] else found & set(map(tuple, case["forbid"]))
    return wrong, set(map(tuple, case["expect"])) - found


CASES = cases("kinds") + cases("development")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:50])
def test_case(case):
    assert faults(case) == (set(), set())


def test_the_hard_probes_get_no_worse():
    found = list(map(faults, cases("probes")))
    assert sum(bool(wrong) for wrong, _ in found) <= 7
    assert sum(bool(wrong or missing) for wrong, missing in found) <= 20


def test_capitals_change_nothing():
    different = [c["text"] for c in CASES if pairs(c["text"].upper()) != pairs(c["text"])]
    assert different == []


@pytest.mark.parametrize(
    ("text", "polarity", "hedged"),
    [
        ("Rust caused the leak.", "asserted", False),
        ("Rust could cause a leak.", "asserted", True),
        ("The leak was probably due to rust.", "asserted", True),
        ("Rust did not cause the leak.", "denied", False),
        ("Rust caused no leak.", "denied", False),
        ("The cause of the leak was not rust.", "denied", False),
        ("We doubt that rust caused the leak.", "denied", False),
        ("There is no doubt that rust caused the leak.", "asserted", False),
        ("Rust not only caused the leak.", "asserted", False),
        ("Rust prevented the leak.", "prevented", False),
    ],
)
def test_stance(text, polarity, hedged):
    [found] = statements(text)
    assert (found["causes"], found["effects"]) == (["rust"], ["leak"])
    assert (found["polarity"], found["hedged"]) == (polarity, hedged)


def test_offsets_count_characters():
    [found] = statements("Émile said “the café’s 😀 roof leaked because of\nhail”.")
    spans = (found["text"][found[f"{p}_start"] : found[f"{p}_end"]] for p in ("cue", "cause"))
    assert list(spans) == ["because of", "hail"]


def test_no_link_crosses_a_paragraph_or_a_document():
    assert pairs("The pump failed.\n\nThis caused a leak.") == set()
    assert extractor().extract(pl.Series(["The pump failed.", "This caused a leak."])).is_empty()


def test_lines_without_full_stops_are_sentences():
    found = pairs("Pump failed due to rust\nValve jammed because of ice")
    assert found == {("rust", "pump"), ("rust", "fail"), ("ice", "valve"), ("ice", "jam")}


def test_broad_adds_what_follows_what():
    for text in ("If it rains, the road floods.", "The road flooded when it rained."):
        assert ("rain", "flood") in pairs(text, preset="broad")
        assert pairs(text) == set()


def test_evidence_from_an_endless_sentence_stays_short():
    found = statements("the rain caused a flood and " * 4000)
    assert len(found) == 4000
    assert max(len(row["text"]) for row in found) < 1000


WORDS = "because caused by so that the not rain pump failed gave up it this due to cause of is was"
OTHERS = "if then and which whether rather than Dr. p.m. 2.5 é 😀 's , . ; ? ( ) \" ' - :"
PIECES = st.sampled_from([*WORDS.split(), *OTHERS.split(), "\n", "\n\n", "\u0301", "\x00"])
TEXTS = st.lists(PIECES, max_size=25).map(" ".join) | st.text(max_size=30)


@settings(max_examples=120)
@given(st.lists(TEXTS, max_size=4), st.sampled_from(["paper", "standard", "broad"]))
def test_a_document_gives_the_same_in_any_company(texts, preset):
    together = extractor(preset).extract(pl.Series(texts, dtype=pl.String)).rows(named=True)
    alone = [
        row | {"document": place}
        for place, text in enumerate(texts)
        for row in statements(text, preset=preset)
    ]
    assert together == alone
    for row in together:
        for part in ("cause", "cue", "effect"):
            assert 0 <= row[f"{part}_start"] < row[f"{part}_end"] <= len(row["text"])


def test_what_did_not_happen_is_nobodys_effect():
    assert pairs("The storm caused no damage because it stayed at sea.") == set()

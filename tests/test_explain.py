import json

import polars as pl
from extraction_cases import cases
from helpers import extractor

from kb.extract.text.grammar import Word, word_lists


def test_a_user_sees_the_tags_the_slots_and_the_guard(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The path led to a statue. Rust caused a leak. We sat.")
    code, out, _ = cli("extract", "a.txt", "--explain")
    assert code == 0 and "path/NOUN led/FINITE" in out
    assert "A led to B: rejected, because the noun on its left is in `not_subject`" in out
    assert "[Rust] caused [a leak]." in out and "No cue of the preset stands here." in out


def test_as_json(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Did rust cause a leak? Rust caused a \x1b[31m leak.")
    asked, stated = map(json.loads, cli("extract", "a.txt", "--explain", "--json")[1].splitlines())
    assert asked["tokens"][1] == {"text": "rust", "tag": "NOUN"}
    assert "the sentence is a question" in [c["rejected"] for c in asked["candidates"]]
    [counted] = [c for c in stated["candidates"] if not c["rejected"]]
    assert counted["cause"] == {"text": "Rust", "events": ["rust"], "head": "rust"}


def test_every_candidate_has_either_a_statement_or_a_reason():
    texts = pl.Series([case["text"] for case in cases("probes") + cases("constructions")])
    attempts = [a for sentence in extractor().explain(texts) for a in sentence.attempts]
    assert all(bool(attempt.statement) != bool(attempt.rejected) for attempt in attempts)
    assert sum(bool(attempt.statement) for attempt in attempts) == len(extractor().extract(texts))


def test_the_classes_of_words_are_those_of_the_data():
    assert set(word_lists()) == set(Word)

import json
import subprocess
import sys
from itertools import product
from statistics import mean

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kb
from kb.errors import KbError
from kb.scoring import crossing, sentences
from kb.scoring.families import FAMILIES, Pool
from kb.scoring.method_options import Method
from kb.scoring.strengths import Strengths

TEXTS = [
    "John gave up using the product because he was tired of the service.",
    "She gave up because she was tired.",
    "Heavy rain caused a flood.",
    "The rain caused a delay.",
    "The flood caused a delay.",
    "Smoke did not cause the alarm.",
    "The dog caused the decision.",
    "The machine stopped because the fuse did not work.",
]
TIRED, GAVE_UP = "John was tired of the service.", "John gave up using the product."
METHODS = ["cs", "cs-words", "luo", "families"]
WORDS = ["rain", "flood", "delay", "tired", "gave up", "not work", "poodle", "decide", "zebra", "."]
sentence = st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path = tmp_path_factory.mktemp("scoring") / "kb.db"
    kb.build(TEXTS, path)
    with kb.open(path) as opened:
        yield opened


def strengths(base, multiword):
    sql = "SELECT cause, effect, cs FROM pair_strengths WHERE multiword = ?"
    return {(cause, effect): cs for cause, effect, cs in base.db.execute(sql, [multiword])}


def test_the_papers_example_is_equation_4(base):
    result, cs = base.score(TIRED, GAVE_UP), strengths(base, True)
    pairs = list(product(["tired", "service"], ["give", "up", "give up", "use", "product"]))
    assert result.score == pytest.approx(mean(cs[pair] for pair in pairs))
    assert result.reverse == 0
    assert {(p.cause, p.effect): p.strength for p in result.pairs} == {p: cs[p] for p in pairs}
    assert result.pairs == sorted(result.pairs, key=lambda pair: -pair.strength)


def test_an_unknown_event_counts_in_equation_4_and_not_for_luo(base):
    cs = strengths(base, False)["rain", "flood"]
    result = base.score("rain and zebras", "a flood", "cs-words")
    assert [(e.event, e.known) for e in result.cause_events] == [("rain", True), ("zebra", False)]
    assert result.score == pytest.approx(cs / (2 * 1))
    assert base.score("rain and zebras and lions", "a flood", "luo").score == pytest.approx(cs / 2)


def test_cs_words_is_cs_on_a_build_without_mwps(base, tmp_path):
    (tmp_path / "other.txt").write_text("kick the bucket\n")
    kb.build(TEXTS, tmp_path / "words.db", lexicon=tmp_path / "other.txt", preset="paper")
    kb.build(TEXTS, tmp_path / "both.db", preset="paper")
    with kb.open(tmp_path / "words.db") as words, kb.open(tmp_path / "both.db") as both:
        expected = words.score(TIRED, GAVE_UP).score
        assert both.score(TIRED, GAVE_UP, "cs-words").score == pytest.approx(expected)
        assert both.score(TIRED, GAVE_UP).score != pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cause", ["", "the", "zebra", "smoke", "\udcff"])
def test_nothing_known_is_none(base, cause, method):
    result = base.score(cause, "a flood", method)
    assert (result.score, result.reverse, result.pairs) == (None, None, [])


def test_known_events_that_never_met_score_zero(base):
    assert base.score("rain", "product").score == 0


def test_lambda_can_be_tried_without_writing_the_file(base):
    pair = base.query("rain", "flood")
    sides = [base.scoring.sentences([text]) for text in ("rain", "flood")]
    for value, expected in [(0, pair.sufficiency), (0.7, pair.cs), (1, pair.necessity)]:
        scorer = base.scoring.scorer(Method(lambda_=value))
        assert scorer.scores(*sides) == pytest.approx([expected])


def test_frequent_words_are_skipped_in_a_large_file_only(base, tmp_path):
    method = Method(skip_frequent=True)
    assert base.scoring.scorer(method).skipped == []
    kb.build([f"The pump{n} caused the leak{n}." for n in range(100)], tmp_path / "varied.db")
    with kb.open(tmp_path / "varied.db") as varied:
        assert varied.info().events == 200 and varied.scoring.scorer(method).skipped == []
    with kb.open() as starter:
        skipped = starter.scoring.scorer(method).skipped
        assert len(skipped) == 10 and {"go", "make"} < set(skipped)
        assert starter.score("go", "make").score > 0


def test_families_reach_derived_forms_hypernyms_and_negations(base):
    for cause, effect in [("dogs", "decide"), ("a poodle", "decision"), ("work", "stop")]:
        assert base.score(cause, effect).score is None
        result = base.score(cause, effect, "families")
        assert result.score > result.reverse > 0


def test_a_familys_strength_is_seen_over_expected(base):
    rain, flood = base.event("rain"), base.event("flood")
    (total,) = base.db.execute("SELECT total FROM totals WHERE multiword").fetchone()
    expected = rain.as_cause / 2 * (flood.as_cause + flood.as_effect) / 2 / total
    result = base.score("rain", "flood", "families")
    assert (result.score, result.reverse) == pytest.approx((2 / 3 / expected, 1 / 3 / expected))


@pytest.mark.parametrize("kind", ["cs", "words", "families"])
def test_the_matrix_and_the_probes_agree(base, kind):
    pool = Pool(base.db, pl.read_parquet(FAMILIES))
    table = pool.counts if kind == "families" else Strengths(base.db, "cs", kind == "cs")
    ids = np.flatnonzero(pool.marginal) if kind == "families" else np.arange(40)
    causes, effects = np.array(list(product([0, *ids], repeat=2))).T
    probed = table.of(causes, effects)
    assert table._matrix is None and probed.any()
    table._probes = 10**9
    assert np.array_equal(table.of(causes, effects), probed)
    assert table._matrix is not None


@settings(max_examples=15)
@given(st.lists(st.tuples(sentence, sentence), max_size=5), st.sampled_from(METHODS))
def test_a_batch_scores_as_its_pairs_do_alone(base, pairs, method):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crossing, "_PAIRS_PER_SLICE", 3)
        patch.setattr(sentences, "_BYTES_PER_SLICE", 20)
        rows = base.score_many(iter(pairs), method)
    for row, (cause, effect) in zip(rows, pairs, strict=True):
        alone = base.score(cause, effect, method)
        assert (row.score, row.reverse) == pytest.approx((alone.score, alone.reverse))
        assert row.reverse == pytest.approx(base.score(effect, cause, method).score)
        assert row.cause_known == sum(event.known for event in alone.cause_events)


def test_rows_go_into_a_data_frame(base):
    table = pl.DataFrame(base.score_many([("rain", "flood"), ["rain", None]]))
    assert table["score"].is_null().to_list() == [False, True]
    assert base.score_many([("rain", float("nan"))])[0].score is None


@pytest.mark.parametrize(
    "pairs", [["ab"], [("rain",)], [3], [{"cause": "rain", "effect": "flood"}], [("rain", 3)]]
)
def test_what_is_no_pair_of_texts_is_refused(base, pairs):
    with pytest.raises(KbError, match="text"):
        base.score_many(pairs)


def test_the_command_explains_the_score(base, cli):
    code, out, _ = cli("score", TIRED + " Zebras!", GAVE_UP, "--db", base.path, "-n", 3)
    assert code == 0
    assert "2 of 3 known: tired, service; unknown: zebra" in out and "and 7 more" in out
    printed = json.loads(cli("score", "zebra", "flood", "--db", base.path, "--json")[1])
    assert printed["score"] is None
    assert printed["effect_events"] == [{"event": "flood", "known": True}]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["rain"], "two texts"),
        (["rain", "flood", "--pairs", "p.csv"], "two texts"),
        (["rain", "flood", "--method", "magic"], "cs, cs-words, luo"),
        (["rain", "flood", "--model", "m"], "takes no model"),
        (["rain " * 30_000, "flood"], "100,000 characters"),
    ],
)
def test_mistakes_get_a_message(base, cli, arguments, message):
    code, out, err = cli("score", *arguments, "--db", base.path)
    assert (code, out) == (1, "") and message in err


def test_listing_the_commands_loads_no_heavy_library():
    code = "import sys, kb.commands.scoring, kb.commands.evaluating; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

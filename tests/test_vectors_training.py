import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kb
from kb.vectors.calibration import Odds
from kb.vectors.learning import count_matrix as counts
from kb.vectors.learning.held_out import hold_out
from kb.vectors.learning.training import auc, train
from kb.vectors.load import load_space

TOPICS, SIZE = "bdfghjklmp", "bdfghjklmnprstvz"


def cause(topic, place):
    return f"zo{TOPICS[topic]}a{SIZE[place]}ux"


def effect(topic, place):
    return f"qi{TOPICS[topic]}a{SIZE[place]}ux"


def planted(linked=True, rows=6000):
    """Each topic's causes lead to its effects, but no word to the one at its own place."""
    chooser = random.Random(0)
    for _ in range(rows):
        topic, other = chooser.choices(range(len(TOPICS)), k=2)
        one, two = chooser.sample(range(len(SIZE)), 2)
        yield f"The {cause(topic, one)} caused the {effect(topic if linked else other, two)}."


def built(folder, texts, **options):
    path = folder / "kb.db"
    kb.build(list(texts), path, **options)
    return path


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT * FROM event_vectors").fetchall()


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    path = built(tmp_path_factory.mktemp("planted"), planted(), evidence=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kb.vectors.learning.training.MIN_HELD_OUT", 100)
        return path, train(path)


@pytest.fixture
def trained(training):
    return training[0]


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copy(trained, tmp_path / "copy.db")


def test_planted_links_are_found_in_held_out_pairs(training):
    result = training[1]
    assert result.held_out == "pairs" and result.gives_numbers
    assert result.auc > 0.9 and result.reversed_auc > 0.9


def test_noise_gives_no_number(tmp_path):
    path = built(tmp_path, planted(linked=False, rows=12_000))
    result = train(path)
    assert result.held_out == "sentences" and result.auc == pytest.approx(0.5, abs=0.05)
    with kb.open(path) as base:
        assert base.query(cause(0, 0), effect(0, 0)).estimate.lift is None


def test_an_unseen_pair_gets_an_estimate_and_its_nearest_seen_pairs(trained):
    with kb.open(trained) as base:
        likely = base.query(cause(0, 0), effect(0, 0))
        unlikely = base.query(cause(0, 0), effect(1, 0)).estimate
        backwards = base.query(effect(0, 0), cause(0, 0)).estimate
    assert (likely.count, likely.cs, likely.estimate.stale) == (0, 0, False)
    assert likely.estimate.lift > 2 and unlikely.lift < 0.5
    assert likely.estimate.forward > 0.9
    assert likely.estimate.forward + backwards.forward == pytest.approx(1, abs=1e-3)
    assert len(likely.estimate.nearest) == 5
    for pair in likely.estimate.nearest:
        assert pair.count and (pair.cause[:3], pair.effect[:3]) == ("zob", "qib")


def test_seen_pairs_and_untrained_files_get_none(trained, sample_db):
    with kb.open(trained) as base:
        seen = base.top(1)[0]
        assert base.query(seen.cause, seen.effect).estimate is None
        assert base.query(seen.effect, seen.cause).estimate.forward is None
    with kb.open(sample_db) as base:
        answer = base.query(*[base.top(1)[0].cause] * 2)
        assert not answer.count and answer.estimate is None


def test_a_seen_pair_is_answered_without_numpy(trained):
    script = (
        "import kb, sys; base = kb.open(sys.argv[1]); pair = base.top(1)[0]; "
        "base.query(pair.cause, pair.effect); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, trained]).returncode == 0


def test_the_command_line_keeps_an_estimate_apart(cli, trained):
    asked = "query", cause(0, 0), effect(0, 0), "--db", trained
    counted, estimated = cli(*asked)[1].split("Estimate from vectors, not evidence")
    assert "never seen" in counted and "times as likely" in estimated
    assert "Nearest seen" in estimated and "Stale" not in estimated
    assert set(json.loads(cli(*asked, "--json")[1])["estimate"]) >= {"lift", "nearest", "stale"}


def test_a_build_makes_vectors_stale_until_they_are_trained_again(cli, copy):
    kb.build([f"The {cause(0, 0)} caused a flood."], copy)
    with kb.open(copy) as base:
        assert base.query(cause(0, 0), effect(0, 0)).estimate.stale
        assert base.query(cause(0, 1), "flood").estimate.lift is None
    assert "kb vectors train" in cli("query", cause(0, 1), "flood", "--db", copy)[1]
    train(copy)
    with kb.open(copy) as base:
        estimate = base.query(cause(0, 1), "flood").estimate
    assert not estimate.stale and estimate.nearest


def test_twenty_rows_give_neighbours_but_no_number(cli, tmp_path):
    texts = ["Rain and wind caused a delay.", "Rain caused a flood.", *planted(rows=18)]
    built(tmp_path, texts)
    code, out, _ = cli("vectors", "train")
    assert code == 0 and "too little" in out and "AUC" not in out
    estimate = json.loads(cli("query", "wind", "flood", "--json")[1])["estimate"]
    assert estimate["lift"] is None
    assert ("rain", "flood") in [(pair["cause"], pair["effect"]) for pair in estimate["nearest"]]


def test_the_seed_decides_the_vectors(tmp_path):
    path, runs = built(tmp_path, ["Rain caused a flood."]), []
    for seed in (1, 1, 2):
        train(path, seed)
        runs.append(stored(path))
    assert runs[0] == runs[1] != runs[2]


def test_vectors_are_plain_arrays(training):
    path, result = training
    rows = stored(path)
    vectors = np.array([np.frombuffer(blob, "<f2") for row in rows for blob in row[1:]])
    assert vectors.shape == (2 * result.events, result.dimensions) and np.isfinite(vectors).all()


def test_refusals_name_the_remedy(cli, copy, tmp_path):
    assert "kb export" in cli("vectors", "train")[2]
    built(tmp_path, ["Rain did not cause the flood."])
    assert "no pairs" in cli("vectors", "train")[2]
    assert "kb vectors train" in cli("vectors", "centre", "kb.db")[2]
    assert "kb vectors train" in cli("score", "a", "b", "--method", "blend")[2]
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute("UPDATE event_vectors SET as_cause = x'00'")
    assert "damaged" in cli("query", cause(0, 0), effect(0, 0), "--db", copy)[2]


def test_a_large_file_is_cut_to_its_commonest_events_and_pairs(copy, monkeypatch):
    monkeypatch.setattr(counts, "MAX_EVENTS", 200)
    monkeypatch.setattr(counts, "MAX_PAIRS", 1000)
    result = train(copy)
    assert 100 < result.events <= 200 and 100 < result.pairs <= 1000


@pytest.mark.parametrize("evidence", [True, False])
def test_held_out_pairs_are_hidden_and_false_ones_unseen_and_as_common(tmp_path, evidence):
    with kb.open(built(tmp_path, planted(rows=2000), evidence=evidence)) as base:
        whole = counts.read_counts(base.db)
        held = hold_out(base.db, whole, np.random.default_rng(0))
    assert held.true.shape[1] > 50 and whole.matrix[*held.true].all()
    assert not held.rest.matrix[*held.true].any() and not whole.matrix[*held.false].any()
    for role, sizes in enumerate(held.rest.marginals):
        assert sizes[held.true[role]] == pytest.approx(sizes[held.false[role]], rel=0.1)


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=20)] * 2)
def test_auc_is_the_share_of_contests_won(true, false):
    points = [(a > b) + (a == b) / 2 for a in true for b in false]
    assert auc(np.array(true), np.array(false)) == pytest.approx(np.mean(points))


def test_fitted_odds_are_the_likelihood_ratio():
    normal = np.random.default_rng(0).normal
    odds = Odds.fit(normal(0.5, 1, (20_000, 1)), normal(-0.5, 1, (20_000, 1)))
    assert odds.of(np.array([[-1], [0], [2]])) == pytest.approx(np.exp([-1, 0, 2]), rel=0.08)
    assert odds.of(np.array([[100]])) < 30


def test_a_trained_file_is_a_model(cli, trained):
    words = cause(0, 0), cause(0, 1), cause(1, 0)
    space = load_space(trained, set(words))
    one, alike, other = (space.matrix[space.find(word)] for word in words)
    assert one @ alike > one @ other
    code, out, _ = cli("vectors", "predict", trained, "--db", trained, "--top", 30, "--json")
    assert code == 0 and json.loads(out)["pairs"] == 30


def test_blend_ranks_pairs_that_the_counts_cannot(trained):
    texts = [(f"A {cause(0, 0)} came.", f"The {effect(topic, 0)} followed.") for topic in (0, 1)]
    with kb.open(trained) as base:
        assert [pair.score for pair in base.score_many(texts)] == [0, 0]
        likely, unlikely, unknown = base.score_many([*texts, ("Rain.", "")], "blend")
        alone = base.score(*texts[0], "blend")
    assert likely.score > unlikely.score and unknown.score is None
    assert alone.score == pytest.approx(likely.score, rel=1e-4)


def test_blend_is_the_sum_of_its_pairs(trained):
    with kb.open(trained) as base:
        causes, effects = (" and ".join(f(0, n) for n in (0, 1, 2)) for f in (cause, effect))
        score = base.score(causes, f"{effects} and rain", "blend")
    assert len(score.pairs) == 9
    assert sum(pair.strength for pair in score.pairs) == pytest.approx(score.score, rel=1e-4)

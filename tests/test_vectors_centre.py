import json
import subprocess
import sys
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.errors import KbError
from kb.vectors.centre import find_centre
from kb.vectors.controls import CONTROLS
from kb.vectors.figure import draw_figure
from kb.vectors.lines import Lines
from kb.vectors.pairs import place_pairs, read_pairs, wordnet_pairs
from kb.vectors.prediction import compare_methods, fit_equation, predict_effects

COUNT, DIMENSIONS = 30, 20
PAIRS = [(f"w{n}", f"w{n + COUNT}") for n in range(COUNT)]
CENTRE = np.linspace(-2, 2, DIMENSIONS)


def planted(causes, noise):
    return 0.6 * causes + 0.4 * CENTRE + 0.02 * noise


def unrelated(causes, noise):
    return noise


def write_model(path, matrix, words=None):
    words = words or [f"w{n}" for n in range(len(matrix))]
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, matrix, strict=True))
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def model(tmp_path):
    """Makes noise in which each effect follows from its cause by the given rule."""

    def make(rule, seed=0, spread=1.0):
        matrix = np.random.default_rng(seed).normal(size=(300, DIMENSIONS))
        matrix[: 2 * COUNT] *= spread
        matrix[COUNT : 2 * COUNT] = rule(matrix[:COUNT], matrix[COUNT : 2 * COUNT])
        return write_model(tmp_path / f"{rule.__name__}.txt", matrix)

    return make


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(5, 12), st.integers(2, 16), st.integers(0, 1000))
def test_centres_agree_with_plain_least_squares(count, dimensions, seed):
    causes, effects = np.random.default_rng(seed).normal(3, size=(2, count, dimensions))
    across = np.array([np.eye(dimensions) - np.outer(d, d) / (d @ d) for d in effects - causes])
    feet = np.einsum("nij,nj->ni", across, causes)

    def centre(kept):
        return np.linalg.lstsq(np.vstack(across[kept]), feet[kept].ravel())[0]

    lines, everyone = Lines(causes, effects), np.arange(count)
    assert lines.centre() == pytest.approx(centre(everyone), abs=1e-5)
    held_out = [np.linalg.norm(across[n] @ centre(everyone != n) - feet[n]) for n in everyone]
    assert lines.held_out_distances() == pytest.approx(held_out, abs=1e-5)


def test_parallel_lines_get_the_point_among_their_words():
    causes = np.random.default_rng(0).normal(size=(8, 3))
    lines = Lines(causes, causes + 1)
    assert lines.centre() == pytest.approx(causes.mean(axis=0) + 0.5, abs=1e-4)
    assert np.isfinite(lines.held_out_distances()).all()


def test_a_planted_centre_is_recovered(model):
    result = find_centre(place_pairs(model(planted), PAIRS), draws=99)
    assert result.has_centre
    assert result.centre == pytest.approx(CENTRE, abs=0.1)
    assert all(each.t_test_p < 0.001 for each in result.comparisons)


def test_noise_has_no_centre_and_its_p_values_are_even(model):
    results = [
        find_centre(place_pairs(model(unrelated, seed), PAIRS), seed, draws=39)
        for seed in range(20)
    ]
    assert not any(result.has_centre for result in results)
    assert all(result.held_out_distance > result.distance for result in results)
    p_values = np.array([[each.held_out_p for each in r.comparisons] for r in results])
    assert p_values.mean(axis=0) == pytest.approx([0.5] * len(CONTROLS), abs=0.2)
    assert (p_values <= 0.05).mean() <= 0.1


def test_clustered_words_pass_makrais_test_but_not_the_controls(model):
    result = find_centre(place_pairs(model(unrelated, spread=0.5), PAIRS), draws=99)
    assert result.comparisons[0].t_test_p < 0.001
    assert "re-paired" in result.not_beaten


def test_similar_words_have_no_centre(model):
    def similar(causes, noise):
        return 0.8 * causes + 0.6 * noise

    pairs = place_pairs(model(similar), PAIRS)
    result = find_centre(pairs, draws=99)
    assert not result.has_centre
    assert result.comparisons[0].distance < result.distance
    fit = compare_methods(pairs)
    assert fit.reversed_weight == pytest.approx(fit.weight, abs=0.1)


@pytest.mark.parametrize(("noise_size", "found"), [(0.2, True), (0.4, False)])
def test_how_tight_a_centre_must_be(model, noise_size, found):
    path = model(lambda causes, noise: 0.5 * causes + noise_size * noise)
    assert find_centre(place_pairs(path, PAIRS), draws=99).has_centre == found


def test_the_seed_decides_and_the_correction_multiplies(model):
    pairs = place_pairs(model(planted), PAIRS)
    result = find_centre(pairs, 1, draws=99, models_tried=3)
    assert result == find_centre(place_pairs(model(planted), PAIRS[::-1]), 1, 99, 3)
    assert result.comparisons != find_centre(pairs, 2, 99, 3).comparisons
    for each in result.comparisons:
        assert each.held_out_p_corrected == pytest.approx(3 * each.held_out_p)
        assert each.t_test_p_corrected == 3 * each.t_test_p
    with pytest.raises(KbError, match="at least 480"):
        find_centre(pairs, draws=99, models_tried=24)


def test_controls_keep_what_they_promise(tmp_path):
    verbs = ["kill", "die", "eat", "give", "have", "see", "teach", "learn", "sit"]
    words = [*verbs, "table", "water", "valve", "green", "zzz"]
    path = write_model(tmp_path / "v.txt", np.random.default_rng(0).normal(size=(14, 4)), words)
    given = ["kill die", "see die", "teach see", "give have", "have water", "see table"]
    pairs = place_pairs(path, [tuple(pair.split()) for pair in given])
    is_verb = np.isin(np.arange(14), [pairs.space.rows[verb] for verb in verbs])

    def draws(name):
        return np.array(list(islice(CONTROLS[name](pairs, np.random.default_rng(0)), 50)))

    assert all((draws(name)[..., 0] != draws(name)[..., 1]).all() for name in CONTROLS)
    assert len(np.unique(draws("random words"))) == 14
    assert (np.sort(draws("re-paired"), axis=1) == np.sort(pairs.rows, axis=0)).all()
    assert (draws("equally near")[..., 0] == pairs.rows[:, 0]).all()
    for name in ("same part of speech", "equally near"):
        assert (is_verb[draws(name)] == is_verb[pairs.rows]).all()
    repeats = sorted(Counter(pairs.rows.flat).values())
    assert all(sorted(Counter(d.flat).values()) == repeats for d in draws("same part of speech"))


def test_the_equation_is_recovered_and_predicts_held_out_effects(model):
    pairs = place_pairs(model(planted), PAIRS[1:])
    equation = fit_equation(*pairs.vectors())
    assert equation.shift / (1 - equation.weight) == pytest.approx(CENTRE, abs=0.05)
    result = compare_methods(pairs)
    assert (result.weight, result.reversed_weight) == pytest.approx((0.6, 1 / 0.6), abs=0.02)
    scores = {each.method: each.mean_reciprocal_rank for each in result.accuracies}
    assert scores["equation"] == 1 > scores["nearest neighbours"] > scores["mean effect"]
    assert predict_effects(pairs, ["W0"], limit=1)[0].effect == PAIRS[0][1]


def test_a_held_out_pair_does_not_help_to_predict_itself(tmp_path):
    # With few pairs and many dimensions, a leak would put every effect near the top.
    path = write_model(tmp_path / "v.txt", np.random.default_rng(0).normal(size=(200, 300)))
    result = compare_methods(place_pairs(path, PAIRS[:10]))
    assert all(each.median_rank > 30 for each in result.accuracies)


def test_unusable_pairs_are_counted(model):
    path = model(lambda causes, noise: np.vstack([causes[:1], noise[1:]]))
    pairs = place_pairs(path, [*PAIRS, ("w1", "W1"), ("w1", "absent"), PAIRS[1][::-1]])
    assert len(pairs.rows) == COUNT - 1
    assert list(pairs.left_out.values()) == [1, 1, 1, 1]
    for given_pairs, message in [
        (PAIRS[:4], "only 3 usable pairs"),
        ([("w1", f"w{n}") for n in range(2, 9)], "Every pair holds 'w1'"),
        (PAIRS * 100, "at most 2,000"),
    ]:
        with pytest.raises(KbError, match=message):
            place_pairs(path, given_pairs)


def test_wordnets_pairs_include_makrais_table():
    table = ["give have", "show see", "encourage hope", "feed eat", "kill die", "raise rise"]
    assert {tuple(pair.split()) for pair in table} <= set(wordnet_pairs())


def test_pairs_from_a_table(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("Effect;Note;Cause\ndie;;kill\n;;\ngrow up;x;rear\n")
    assert read_pairs(path) == [("kill", "die"), ("rear", "grow up")]
    path.write_text("kill,die\nfeed,eat\n")
    with pytest.raises(KbError, match="header row"):
        read_pairs(path)


def test_the_figure_names_words_and_overwrites_nothing(model, tmp_path):
    pytest.importorskip("matplotlib")
    pairs, path = place_pairs(model(planted), PAIRS), tmp_path / "figure.svg"
    draw_figure(pairs, path)
    assert all(text in path.read_text() for text in ("30 causal pairs", "re-paired", "<!-- w"))
    with pytest.raises(KbError, match="--overwrite"):
        draw_figure(pairs, path)


def test_the_command_corrects_for_the_models_named(model, tmp_path):
    table = tmp_path / "pairs.tsv"
    table.write_text("\n".join(map("\t".join, [("cause", "effect"), *PAIRS])))
    command = [sys.executable, "-m", "kb", "vectors", "centre", model(planted), model(unrelated)]
    options = ["--pairs", table, "--draws", "99", "--json"]
    results = json.loads(subprocess.check_output(command + options))
    assert [(r["has_centre"], r["models_tried"]) for r in results] == [(True, 2), (False, 2)]


def test_pairs_come_from_a_knowledge_base_only_when_asked(tmp_path, monkeypatch):
    def kb(*arguments):
        return subprocess.run([sys.executable, "-m", "kb", *arguments], capture_output=True)

    words = [
        "rain",
        "flood",
        "fire",
        "smoke",
        "virus",
        "fever",
        "frost",
        "crack",
        "heat",
        "drought",
        "stress",
        "error",
    ]
    statements = (
        f"The {a} caused the {b}.\n\n" for a, b in zip(words[::2], words[1::2], strict=True)
    )
    (tmp_path / "text.txt").write_text("".join(statements))
    monkeypatch.setenv("KB_DB", str(tmp_path / "x.db"))
    assert kb("build", tmp_path / "text.txt").returncode == 0
    path = write_model(tmp_path / "v.txt", np.random.default_rng(0).normal(size=(12, 4)), words)
    assert json.loads(kb("vectors", "predict", path, "--top", "5", "--json").stdout)["pairs"] == 5
    assert b"0 usable pairs of the 220" in kb("vectors", "predict", path).stderr

from collections import Counter
from itertools import product

import pytest
from helpers import counts, reports, rows, write_lines
from hypothesis import given, settings
from hypothesis import strategies as st

import kb
from kb.builder import counting, shards
from kb.store import pair_counts as stored_counts

SLOTS = st.sets(
    st.sampled_from(["rain", "wind", "fog", "snow", "mud", "dust"]), min_size=1, max_size=3
)


@settings(max_examples=8)
@given(st.lists(st.tuples(SLOTS, SLOTS), min_size=1, max_size=30), st.floats(0, 1), st.floats(0, 1))
def test_the_views_are_equations_1_to_3(tmp_path_factory, slots, alpha, lambda_):
    from kb.store.settings import set_setting

    db = tmp_path_factory.mktemp("views") / "kb.db"
    kb.build([f"{' and '.join(c)} caused {' and '.join(e)}." for c, e in slots], db, preset="paper")
    set_setting(db, "alpha", alpha)
    set_setting(db, "lambda", lambda_)

    seen = Counter(pair for causes, effects in slots for pair in product(causes, effects))
    expected = {}
    for (cause, effect), count in seen.items():
        p_cause = sum(n for pair, n in seen.items() if pair[0] == cause) / seen.total()
        p_effect = sum(n for pair, n in seen.items() if pair[1] == effect) / seen.total()
        necessity = count / seen.total() / (p_cause**alpha * p_effect)
        sufficiency = count / seen.total() / (p_cause * p_effect**alpha)
        cs = necessity**lambda_ * sufficiency ** (1 - lambda_)
        expected[cause, effect] = pytest.approx((count, necessity, sufficiency, cs))
    assert {row[:2]: row[2:] for row in rows(db, "SELECT * FROM causal_strength")} == expected


def test_the_words_view_equals_a_build_without_multiword_events(tmp_path):
    (tmp_path / "none.txt").write_text("never occurs\n")
    kb.build(reports(80), tmp_path / "with.db", preset="paper")
    kb.build(reports(80), tmp_path / "without.db", preset="paper", lexicon=tmp_path / "none.txt")
    sql = "SELECT cause, effect, count, cs FROM pair_strengths WHERE multiword = {} ORDER BY 1, 2"
    assert rows(tmp_path / "with.db", sql.format(0)) == rows(tmp_path / "without.db", sql.format(1))
    assert rows(tmp_path / "with.db", sql.format(0)) != rows(tmp_path / "with.db", sql.format(1))


@settings(max_examples=5)
@given(st.integers(0, 99), st.sets(st.integers(1, 119), max_size=5), st.integers(1, 3))
def test_counts_do_not_depend_on_jobs_files_or_batches(tmp_path_factory, seed, cuts, jobs):
    folder, texts = tmp_path_factory.mktemp("cuts"), reports(120, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored_counts, "FREQUENT_PAIRS", 25)
        kb.build(write_lines(folder / "all.jsonl", texts), folder / "whole.db", jobs=1)
        bounds = [0, *sorted(cuts), len(texts)]
        for start, end in zip(bounds, bounds[1:], strict=False):
            (folder / "parts").mkdir(exist_ok=True)
            (folder / "parts" / f"{start}.txt").write_text("\n\n".join(texts[start:end]))
        patch.setattr(shards, "BATCH_BYTES", 1000)
        patch.setattr(counting, "ROWS_PER_TASK", 150)
        kb.build(folder / "parts", folder / "cut.db", jobs=jobs, paragraphs=True)
    assert counts(folder / "cut.db") == counts(folder / "whole.db")


def test_set_changes_every_answer(cli):
    kb.build(reports(40), "kb.db")
    before = rows("kb.db", "SELECT necessity, cs FROM causal_strength")
    assert cli("set", "lambda", "1")[0] == 0
    assert [cs for (cs,) in rows("kb.db", "SELECT cs FROM causal_strength")] == [
        n for n, _ in before
    ]
    assert "from 0 to 1" in cli("set", "lambda", "2")[2]
    assert "alpha or lambda" in cli("set", "gamma", "1")[2]

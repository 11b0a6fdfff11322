import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

import kb
from kb.scoring.pretrained import load_model

MINI = "sentence-transformers/all-MiniLM-L6-v2"
RAIN, WET, PIANO = "It rained all night.", "The streets were wet.", "She tuned the piano."

needs_extra = pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason="needs the neural extra"
)


@pytest.fixture(scope="module")
def base(sample_db):
    with kb.open(sample_db) as opened:
        yield opened


def classifier(folder, labels):
    """A small model that answers 0, 1 and 2 for its three labels, whatever it reads."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

    config = AutoConfig.from_pretrained(MINI, num_hidden_layers=1, id2label=dict(enumerate(labels)))
    model = AutoModelForSequenceClassification.from_config(config)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.arange(3.0)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MINI).save_pretrained(folder)
    return str(folder)


@needs_extra
def test_a_model_scores_what_the_file_does_not_know(base):
    pairs = [(RAIN, WET), (RAIN, " "), (RAIN, PIANO), ("word " * 5000, WET)]
    wet, blank, piano, long = base.score_many(pairs, "neural", MINI)
    assert wet.score > piano.score + 0.2 and blank.score is None and long.score is not None
    assert base.score(RAIN, WET, "neural", MINI).score == pytest.approx(wet.score, abs=1e-4)


@needs_extra
def test_the_counts_add_direction(base):
    pair = base.top(1)[0]
    score = base.score(pair.cause, pair.effect, "neural", MINI)
    assert score.score > score.reverse


@needs_extra
def test_an_inference_model_is_read_by_its_labels(base, tmp_path):
    first = classifier(tmp_path / "a", ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])
    last = classifier(tmp_path / "b", ["entailment", "neutral", "contradiction"])
    assert load_model(first).scores([RAIN], [WET]) == pytest.approx([2.313], abs=0.01)
    assert load_model(last).scores([RAIN], [WET]) == pytest.approx([-0.687], abs=0.01)
    alone, both = (base.score(RAIN, WET, "neural", m).score for m in (MINI, f"{MINI}, {first}"))
    assert both > alone


@needs_extra
def test_the_command_line(cli, sample_db, tmp_path):
    asked = "score", RAIN, WET, "--db", sample_db, "--method", "neural", "--model"
    code, out, _ = cli(*asked, MINI, "--json")
    assert code == 0 and json.loads(out)["score"] > 0.2
    assert "Could not load" in cli(*asked, tmp_path)[2]
    assert "commas" in cli(*asked, "")[2]
    assert "contradiction" in cli(*asked, classifier(tmp_path / "c", ["sad", "calm", "glad"]))[2]


def test_without_the_extra_the_message_names_it(cli, sample_db, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    code, _, error = cli("score", RAIN, WET, "--db", sample_db, "--method", "neural")
    assert code == 1 and ".[neural]" in error


def test_nothing_else_imports_the_extra():
    script = (
        "import sys, kb.commands, kb.scoring.blend, kb.vectors.learning.training; "
        "kb.commands.create_app(); sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

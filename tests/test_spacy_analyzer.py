import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from helpers import counts, pairs, reports

import kb
from kb.extract.text import spacy_parser as parser

needs_model = pytest.mark.skipif(
    not find_spec(parser.MODEL) and not os.environ.get("CI"), reason=f"{parser.MODEL} is missing"
)


@needs_model
@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("The stain came out because I bleached the shirt.", ("bleach shirt", "stain come out")),
        ("The fuel pump failed because of rust.", ("rust", "fuel pump")),
        ("He bled because the saw slipped.", ("saw", "bleed")),
        ("He ran because he saw a bear.", ("see", "run")),
        ("THE MAYOR CALLED THE PARADE OFF BECAUSE OF THE HAIL.", ("hail", "call off")),
        ("The stain did not come out, so I wept.", ("not stain come out", "weep")),
    ],
)
def test_events_come_from_the_parse(text, pair):
    assert pair in pairs(text, analyzer="spacy")


@needs_model
def test_processes_change_nothing_and_queries_need_no_spacy(tmp_path):
    texts = reports(400)
    for jobs in (1, 2):
        kb.build(texts, tmp_path / f"{jobs}.db", analyzer="spacy", jobs=jobs)
    assert counts(tmp_path / "1.db") == counts(tmp_path / "2.db")
    program = (
        "import sys, kb; assert kb.open(sys.argv[1]).query('rain', 'crews gave up').count; "
        "assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "1.db"], check=True)


def test_a_missing_model_is_explained(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(parser, "MODEL", "en_no_such_model")
    (tmp_path / "a.txt").write_text("Rain caused floods.")
    code, _, err = cli("build", "a.txt", "--analyzer", "spacy")
    assert code == 1 and "python -m spacy download" in err
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]

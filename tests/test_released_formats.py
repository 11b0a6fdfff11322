"""A file of each released format version must open, whole, in every later release.

Never regenerate a fixture once its version is released. format-1.db was made with:

    kb build data/sample-reports.jsonl --keep-column site --keep-column shift --db made.db
    kb vectors train --db made.db
    kb export tests/fixtures/format-1.db --db made.db
"""

import shutil
from pathlib import Path

import pytest
from helpers import counts

import kb

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.db"


def test_format_1_opens_whole(cli):
    shutil.copy(FIXTURE, "kb.db")
    with kb.open("kb.db") as base:
        info, answer = base.info(), base.query("Corrosion", "leaks", limit=99)
        assert (info.documents, info.statements, info.events, info.pairs) == (60, 69, 147, 221)
        assert (info.mwps, info.settings) == (3634, {"alpha": 0.66, "lambda": 0.7})
        assert (answer.count, answer.documents, answer.denied) == (6, 6, 2)
        assert answer.cs == pytest.approx(3.0071279)
        first = answer.evidence[0]
        assert (first.document, first.kept["site"]) == ("R-001", "Leeds")
        assert ("Corrosion", "cause") in first.pieces()
        assert base.causes("leak", where={"site": "Cardiff"})[0].cause == "frost"
        assert base.score("There was corrosion.", "The pipe leaked.").score > 0
        assert base.query("ice", "leak").estimate is not None
    assert cli("export", "copy.db")[0] == 0
    assert counts("copy.db") == counts(FIXTURE)

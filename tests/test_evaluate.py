import hashlib
import io
import json
import math
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kb
from kb.evaluate import copa
from kb.evaluate.answers import Answers
from kb.evaluate.items import items_in_xml
from kb.evaluate.pmi import WindowCounts
from kb.evaluate.statistics import interval, paired_p
from kb.extract.text.vocabulary import Vocabulary, bundled_forms

TEXTS = ["Rain caused a flood.", "The flood caused a delay.", "Smoke caused the alarm."]
# Premise, alternatives, question and answer. `cs` gets two right, one wrong, and ties on the last.
ITEMS = [
    ("It rained.", "There was a flood.", "There was an alarm.", "effect", 1),
    ("There was a flood.", "There was a delay.", "It rained.", "cause", 2),
    ("There was smoke.", "There was an alarm.", "People coughed.", "effect", 2),
    ("A zebra ran.", "A lion came.", "A bird sang.", "cause", 1),
]
PROLOGUE = '<?xml version="1.0"?>\n<!DOCTYPE copa-corpus SYSTEM "copa.dtd">\n'
XML = PROLOGUE + "<copa-corpus>{}</copa-corpus>".format(
    "".join(
        f'<item id="{n}" asks-for="{asks}" most-plausible-alternative="{answer}">'
        f"<p>{p}</p><a1>{a1}</a1><a2>{a2}</a2></item>"
        for n, (p, a1, a2, asks, answer) in enumerate(ITEMS, 1)
    )
)


def table(*names):
    rows = pl.DataFrame(ITEMS, ["premise", *names, "label"], orient="row")
    return rows.with_columns(pl.col("label") - 1)


SUPERGLUE = table("choice1", "choice2", "question")
FORMS = {
    "copa.xml": XML.encode(),
    "windows.xml": XML.replace("\n", "\r\n").encode("utf-16"),
    "superglue.jsonl": SUPERGLUE.with_row_index("idx").write_ndjson().encode(),
    "e-care.jsonl": table("hypothesis1", "hypothesis2", "ask-for").write_ndjson().encode(),
    "sheet.csv": SUPERGLUE.write_csv(separator=";").upper().encode(),
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("evaluate") / "kb.db"
    kb.build(TEXTS, path)
    return path


@pytest.fixture
def evaluate(cli, db):
    Path("items.xml").write_text(XML)
    return lambda *arguments: cli("eval", "--db", db, *arguments)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_accuracy(evaluate, name):
    Path(name).write_bytes(FORMS[name])
    result = json.loads(evaluate(name, "--json")[1])
    expected = {"method": "cs", "items": 4, "accuracy": 62.5, "ties": 1, "coverage": 75}
    assert expected.items() <= result.items()
    assert result["interval"][0] < 62.5 < result["interval"][1]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.xml", XML[:-9], "not valid XML"),
        ("a.xml", "<html></html>", "no items"),
        ("a.xml", XML.replace('"cause"', '"why"'), "item 2 needs to ask for"),
        ("a.xml", XML.replace("<p>It rained.</p>", ""), "item 1 needs a premise"),
        ("a.xml", XML.replace('id="2"', 'id="1"'), "an id of its own"),
        ("a.jsonl", SUPERGLUE.drop("label").write_ndjson(), "no column 'label'"),
        ("a.jsonl", SUPERGLUE.with_columns(label=-1).write_ndjson(), "as 0 or 1"),
        ("a.csv", "", "no column 'premise'"),
    ],
)
def test_faulty_items_are_named(evaluate, name, content, message):
    Path(name).write_text(content)
    code, _, err = evaluate(name)
    assert code == 1 and message in err


def test_no_score_loses_to_a_positive_one_and_ties_with_the_rest():
    first, second = [np.nan, np.nan, np.nan, 0.1 + 0.2], [1, -1, np.nan, 0.3]
    answers = Answers.from_scores("", items_in_xml(XML, ""), np.array(first + second))
    assert answers.choices.tolist() == [2, 0, 0, 0]


@pytest.mark.parametrize("name", ["ours.csv", "ours.jsonl"])
def test_answers_can_be_written_and_compared(evaluate, name):
    assert "62.5%" in evaluate("items.xml", "--answers", name)[1]
    assert "--overwrite" in evaluate("items.xml", "--answers", name)[2]
    Path("sasaki").write_text("QuestionNumber Output Correct\nQ1 * 1\nQ2 2 2\nQ3 2 2\nQ4 1 1\n")
    Path("flags").write_text("1 0 1\n2 1 0\n3 1 0\n4 0 0\n5 1 0\n")
    systems = [f"--compare={system}" for system in (name, "sasaki", "flags")]
    tests = json.loads(evaluate("items.xml", *systems, "--json")[1])["comparisons"]
    assert [(t["second_accuracy"], t["wins"], t["losses"]) for t in tests] == [
        (62.5, 0, 0),
        *[(87.5, 1, 2), (12.5, 2, 0)] * 2,
        (12.5, 4, 0),
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        ("Q1 1 1\n", "no answer (1, 2 or tie) for item 2"),
        ("Q1 1 1\nQ2 1 1\nQ3 1 1\nQ4 1 1\n", "another right answer for item 2"),
        ("id,answer\n1,1\n1,2\n2,1\n3,1\n4,1\n", "two answers for item 1"),
    ],
)
def test_answers_to_other_items_are_refused(evaluate, content, message):
    Path("theirs.csv").write_text(content)
    assert message in evaluate("items.xml", "--compare", "theirs.csv")[2]


def test_wilsons_interval():
    assert interval(np.arange(100) < 50) == pytest.approx((40.38, 59.62), abs=0.01)
    assert interval(np.ones(10)) == pytest.approx((72.25, 100), abs=0.01)


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from([0, 0.5, 1])] * 2), min_size=1, max_size=8))
def test_the_paired_test_counts_every_way_to_swap_answers(points):
    one, other = np.array(points).T
    gaps = np.array(list(product([1, -1], repeat=len(one)))) @ (one - other)
    assert paired_p(one, other) == pytest.approx(np.mean(abs(gaps) >= abs(gaps[0])))


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(bundled_forms())


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(["rains", "flood", "the", ","]), max_size=12), max_size=3))
def test_pmi_is_counted_forwards_within_a_window_and_a_document(vocabulary, documents):
    documents = [["the"] * 30, *documents]
    sides = (pl.DataFrame({"text": [0], "event": [word]}) for word in ("rain", "flood"))
    counts = WindowCounts(vocabulary, *sides, windows=[2, 5])
    counts.add(pl.Series([" ".join(words) for words in documents]))
    documents = [[word for word in words if word != ","] for words in documents]
    text = sum(documents, [])
    for window in (2, 5):
        seen = sum(
            words[at + 1 : at + 1 + window].count("flood")
            for words in documents
            for at, word in enumerate(words)
            if word == "rains"
        )
        lift = seen and seen * len(text) / (text.count("rains") * text.count("flood") * window)
        assert counts.scores(window, 1) == pytest.approx([math.log2(max(lift, 1))])


def test_table_1(evaluate):
    Path("corpus.txt").write_text("Rain, so it was said by all, and a flood." + " The end." * 50)
    options = "--dev", "items.xml", "--test", "items.xml", "--corpus", "corpus.txt"
    result = json.loads(evaluate(*options, "--json", "--method", "families")[1])
    rows = {row["method"]: row for row in result["rows"]}
    assert list(rows) == ["random", "pmi-5", "pmi-25", "luo", "cs-words", "cs", "families"]
    assert [row["test"]["accuracy"] for row in rows.values()][:6] == [50, 50, 75, 62.5, 62.5, 62.5]
    assert (rows["cs"]["published"], rows["families"]["published"]) == (71.2, None)
    assert [(t["first"], t["second"]) for t in result["comparisons"]] == [
        ("cs", "cs-words"),
        ("families", "cs"),
    ]
    out = evaluate(*options, "--plot", "lambda.png")[1]
    assert "CS with MWPs" in out and "Published: Table 1 of Sasaki" in out
    assert Path("lambda.png").read_bytes().startswith(b"\x89PNG")


def test_lambda_is_chosen_on_dev_alone(cli):
    # Necessity prefers the flood, which nothing else causes; sufficiency the commoner delay.
    kb.build(
        ["Rain caused a flood.", "Snow caused a delay."] + ["Rain caused a delay."] * 3, "kb.db"
    )
    for name, label in (("flood.csv", 0), ("delay.csv", 1)):
        Path(name).write_text(
            f"premise,choice1,choice2,question,label\nrain,flood,delay,effect,{label}\n"
        )
    for dev, test in (("flood.csv", "delay.csv"), ("delay.csv", "flood.csv")):
        row = json.loads(cli("eval", "--dev", dev, "--test", test, "--json")[1])["rows"][-1]
        assert len(row["dev_by_lambda"]) == 11
        assert (row["dev_accuracy"], row["test"]["accuracy"]) == (100, 0)


@pytest.mark.parametrize("options", [["--dev", "items.xml"], ["items.xml", "--corpus", "c.txt"]])
def test_half_a_table_is_refused(evaluate, options):
    assert "both --dev and --test" in evaluate(*options)[2]


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Stands in for COPA's host, with an archive of our own items."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name in ("dev", "test"):
            member = tarfile.TarInfo(f"COPA-resources/datasets/copa-{name}.xml")
            member.size = len(XML)
            tar.addfile(member, io.BytesIO(XML.encode()))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.requests += 1
            self.send_response(host.status)
            self.end_headers()
            self.wfile.write(host.body)

    host = HTTPServer(("127.0.0.1", 0), Handler)
    host.requests, host.status, host.body = 0, 200, archive.getvalue()
    threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(copa, "URL", f"http://127.0.0.1:{host.server_port}/COPA-resources.tgz")
    monkeypatch.setattr(copa, "SHA256", hashlib.sha256(host.body).hexdigest())
    monkeypatch.setattr(copa, "cached_archive", lambda: tmp_path / "cache" / "copa.tgz")
    yield host
    host.shutdown()
    host.server_close()


def test_copa_is_downloaded_once_unless_the_copy_is_damaged(evaluate, server):
    assert [json.loads(evaluate("--json")[1])["accuracy"] for _ in range(2)] == [62.5, 62.5]
    assert server.requests == 1
    copa.cached_archive().write_bytes(server.body[:50])
    assert evaluate()[0] == 0 and server.requests == 2


@pytest.mark.parametrize("status, message", [(200, "SHA-256 differs"), (503, "Could not download")])
def test_a_failed_download_says_where_to_get_copa(evaluate, server, status, message):
    server.status, server.body = status, b"Sign in to this network"
    code, _, err = evaluate()
    assert code == 1 and message in err and f"Get {copa.URL}" in err
    assert not copa.cached_archive().exists()

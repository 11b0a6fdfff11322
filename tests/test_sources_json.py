"""JSON Lines, and JSON as programs write it."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_sources_reading import REPORTS, batches, damaged, documents, texts, write

from kb.errors import KbError
from kb.sources import json_lines, stream

RECORDS = [{"id": n, "text": text} for n, text in enumerate(REPORTS)]


def test_text_and_id_are_the_defaults_in_any_case(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"ID": 7, "Text": "One."}\n\n{"text": "Two."}\n')
    assert documents(path) == [("7", "One."), ("line 3", "Two.")]
    assert batches(path)[0].layout.key_column == "id"


def test_nested_fields_are_found_and_kept(tmp_path):
    records = [{"report": {"body": text}, "meta": {"cost": 1.5, "tags": [1]}} for text in REPORTS]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    [batch] = batches(path, keep_columns=("Meta.Cost", "meta.tags"))
    assert batch.documents["text"].to_list() == REPORTS
    assert json.loads(batch.documents["kept"][0]) == {"meta.cost": "1.5", "meta.tags": "[1]"}
    assert batch.notes == ["a.jsonl: text read from column 'report.body'"]


@pytest.mark.parametrize("few", [1, 1000])
def test_damage_takes_no_neighbour(tmp_path, monkeypatch, few):
    monkeypatch.setattr(json_lines, "FEW_BYTES", few)
    lines = [
        '{"id": 1.0, "text": "One."}',
        '{"text": "Cut sho',
        "[1]",
        '{"text": "Tw\to.", "score": NaN}',
        '{"title": "No text"}',
        '{"text": null}',
        '{"text": ["Three.", "Four."]}',
    ]
    path = write(tmp_path / "a.jsonl", "\n".join(lines))
    [first] = documents(write(tmp_path / "b.jsonl", lines[0]))
    assert documents(path) == [first, ("line 4", "Tw\to."), ("line 7", "Three.\nFour.")]
    assert damaged(path) == [
        "a.jsonl, line 2: not a valid JSON object",
        "a.jsonl, line 3: not a valid JSON object",
        "a.jsonl, line 5: no field 'text'",
    ]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text('a é\r\n\0[]{"', max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("k"), inner),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.dictionaries(st.sampled_from(["id", "text", "more"]), VALUES), max_size=4))
def test_polars_and_python_agree_whatever_the_batches(tmp_path_factory, records):
    lines = map(json.dumps, [{"id": 1, "text": "One.", "more": 1}, *records])
    path = write(tmp_path_factory.mktemp("json") / "a.jsonl", "\n".join(lines))

    def outcome():
        found = batches(path, keep_columns=("more",))
        return [(batch.documents.rows(), batch.damaged) for batch in found]

    with patch.object(json_lines, "FEW_BYTES", 1):
        with_polars = outcome()
    assert with_polars == outcome()


@pytest.mark.parametrize("few", [1, 1000])
def test_half_a_surrogate_pair_costs_no_record(tmp_path, monkeypatch, few):
    monkeypatch.setattr(json_lines, "FEW_BYTES", few)
    path = write(
        tmp_path / "a.jsonl", '{"text": "It broke \\ud83d today."}\n{"text": "\\udc00 Ok"}'
    )
    assert [text.split()[-1] for text in texts(path)] == ["today.", "Ok"]


@pytest.mark.parametrize("name", ["a.json", "a"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps(REPORTS),
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps({"meta": {"pages": 1}, "results": RECORDS}),
        json.dumps({"response": {"docs": RECORDS}}),
        json.dumps({"text": REPORTS, "id": [1, 2, 3]}),
        json.dumps({"text": dict(enumerate(REPORTS))}),
        json.dumps({f"r{n}": {"text": text} for n, text in enumerate(REPORTS)}),
    ],
    ids=range(10),
)
def test_layouts(tmp_path, name, content):
    path = write(tmp_path / name, content)
    assert texts(path) == REPORTS
    with patch.object(stream, "BATCH_BYTES", 23):
        assert texts(path) == REPORTS


def test_an_array_survives_a_damaged_record_but_not_truncation(tmp_path):
    content = json.dumps(RECORDS, indent=1)
    path = write(tmp_path / "a.json", content.replace('\\"', '"'))
    assert texts(path) == REPORTS[::2]
    assert damaged(path) == ["a.json, record 2: not a valid JSON object"]
    for cut in (1, 20):
        with pytest.raises(KbError, match="cut short"):
            texts(write(path, content[:-cut]))


def test_two_records_on_a_line_shift_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "FEW_BYTES", 1)
    path = write(tmp_path / "a.jsonl", '{"text": "A"},{"text": "B"}\n{"text": "C"}')
    assert (documents(path), len(damaged(path))) == ([("line 2", "C")], 1)


def test_prose_is_not_json(tmp_path):
    path = write(tmp_path / "a.jsonl", REPORTS[0])
    with pytest.raises(KbError, match="holds no JSON object"):
        texts(path)
    assert texts(path, format="txt") == REPORTS[:1]

"""The model-written cases in tests/cases. Run this file to list those that fail."""

import json
from itertools import product
from pathlib import Path

import polars as pl
from helpers import extractor

from kb.extract.text.vocabulary import bundled_forms

FOLDER = Path(__file__).parent / "cases"
# The held-out sets are only measured, by benchmarks/extraction.py, so that nobody tunes on them.
CASE_FILES = sorted(path.stem for path in FOLDER.glob("*.jsonl") if "held-out" not in path.stem)


def cases(name):
    return list(map(json.loads, (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()))


def outcomes(name, analyzer="fast"):
    """For each case "forbidden", "missing" or None."""
    items = cases(name)
    reader = extractor("broad" if name.endswith("broad") else "standard", analyzer)
    found = [set() for _ in items]
    statements = reader.extract(pl.Series([item["text"] for item in items]))
    for row in statements.filter(polarity="asserted").rows(named=True):
        found[row["document"]] |= set(product(row["causes"], row["effects"]))
    # A case may name an event as its text spells it: "mould" for mold.
    forms = bundled_forms().with_columns(event=pl.col("form").gather("event"))
    lemmas = forms.filter(pl.col("lemma") == pl.int_range(pl.len()))
    respelt = dict(lemmas.filter(pl.col("form") != pl.col("event")).select("form", "event").rows())

    def outcome(item, pairs):
        expected, forbidden = (
            {tuple(respelt.get(e, e) for e in pair) for pair in item[key]}
            for key in ("expect", "forbid")
        )
        if pairs if item["none"] else pairs & forbidden:
            return "forbidden"
        return "missing" if expected - pairs else None

    return list(map(outcome, items, found))


def failures(name):
    """Each failing case's text, as JSON, with how it fails."""
    results = zip(cases(name), outcomes(name), strict=True)
    return {json.dumps(case["text"]): outcome for case, outcome in results if outcome}


def known_failures(name):
    lines = (FOLDER / "known-failures.tsv").read_text("utf-8").splitlines()
    return [line for line in lines if line.startswith(f"{name}\t")]


if __name__ == "__main__":
    for name in CASE_FILES:
        for text, outcome in failures(name).items():
            print(name, outcome, text, sep="\t")

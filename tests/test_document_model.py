"""Random adds, edits, merges and removals, beside a plain dictionary of documents."""

import csv
import json
import os
import random
from collections import Counter

import pytest
from helpers import CAUSES, counts, reusing_the_extractor, rows
from hypothesis import given, settings
from hypothesis import strategies as st

import kb
from kb.builder.merging import merge
from kb.builder.removing import remove


class Office:
    """Two sites that number their reports alike, and export a stretch of them now and then."""

    def __init__(self, folder, chance):
        self.folder, self.chance, self.day = folder, chance, 0
        self.reports = {"Leeds": {}, "York": {}}

    def report(self, site, number):
        claims = [f"{cause.capitalize()} caused a leak." for cause in self.chance.sample(CAUSES, 2)]
        text = " ".join([f"{site} report {number}.", *claims[: self.chance.randint(0, 2)]])
        return text, self.chance.choice(["day", "night"])

    def export(self):
        """Its path, and its documents by site and number."""
        self.day += 1
        site = self.chance.choice(list(self.reports))
        reports = self.reports[site]
        # The first few are in every export and never change, so that the ids can be believed.
        lasting = range(1, 7)
        for number in range(len(reports) + 1, max(len(reports), 8) + self.chance.randint(1, 3)):
            reports[number] = self.report(site, number)
        for number in self.chance.sample(range(7, len(reports) + 1), 2):
            reports[number] = self.report(site, number)
        numbers = [*lasting, *range(self.chance.randint(7, len(reports)), len(reports) + 1)]
        self.chance.shuffle(numbers)
        path = self.folder / f"{self.day}.csv"
        with path.open("w", newline="") as file:
            lines = [(number, *reports[number], self.day) for number in numbers]
            csv.writer(file).writerows([("case", "text", "shift", "exported"), *lines])
        os.utime(path, (1e9 + self.day * 86400,) * 2)
        return path, {(site, number): reports[number] for number in numbers}


@pytest.fixture(autouse=True, scope="module")
def quick_builds():
    with reusing_the_extractor():
        yield


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_any_history_equals_a_dictionary_of_documents(tmp_path_factory, seed):
    folder, chance = tmp_path_factory.mktemp("model"), random.Random(seed)
    office, db = Office(folder, chance), folder / "kb.db"
    exports = dict(office.export() for _ in range(7))
    kb.build(["Hail caused dents."], db)
    held = set()
    for step in range(7):
        paths = chance.sample(list(exports), chance.randint(1, 3))
        action = chance.choice(["build", "merge", "remove"])
        if action == "remove" and held:
            held.remove(path := chance.choice(sorted(held)))
            remove(db, path.name)
        elif action == "merge":
            kb.build(paths, folder / f"{step}.db", keep_columns="shift")
            merge([folder / f"{step}.db"], db)
            held.update(paths)
        else:
            kb.build(paths, db, keep_columns="shift")
            held.update(paths)

        documents = {}
        for path in filter(held.__contains__, exports):  # from the oldest to the newest
            documents |= exports[path]
        stored = rows(db, "SELECT name, kept FROM documents WHERE kept IS NOT NULL")
        assert Counter((int(name), json.loads(kept)["shift"]) for name, kept in stored) == Counter(
            (number, shift) for (_, number), (_, shift) in documents.items()
        )
        expected = folder / f"expected-{step}.db"
        kb.build(["Hail caused dents.", *(text for text, _ in documents.values())], expected)
        assert counts(db) == counts(expected)
        totals = "SELECT sum(counted_documents), sum(counted_statements) FROM sources"
        assert rows(db, totals) == rows(expected, totals)

    for path in held:
        remove(db, path.name)
    assert rows(db, "SELECT count(*) FROM spare_statements") == [(0,)]
    assert b"caused a leak" not in db.read_bytes()

"""What several test files need."""

import json
import random
import sqlite3
from contextlib import closing
from functools import cache
from itertools import product
from unittest.mock import patch

import polars as pl

from kb.builder import extracting
from kb.extract.extractor import Extractor
from kb.extract.recipe import make_recipe

CAUSES = ["rain", "frost", "dust", "heat", "rust", "vibration", "heavy snow", "metal fatigue"]
EFFECTS = ["a flood", "a leak", "a crack", "a delay", "a fire", "an outage", "a heart attack"]
WORDINGS = [
    "{cause} caused {effect}.",
    "{effect} was caused by {cause}.",
    "Because of {cause}, the crew gave up.",
    "{cause} did not cause {effect}.",
    "The crew saw {cause}. This led to {effect}.",
    "The crew had lunch.",
]


@cache
def extractor(preset="standard", analyzer="fast"):
    return Extractor(make_recipe(str(preset), analyzer=analyzer))


def reusing_the_extractor():
    """Loading its tables is most of a tiny build, and some tests make hundreds of those."""
    return patch.object(extracting, "Extractor", lambda *_: extractor())


def statements(text, **recipe):
    return extractor(**recipe).extract(pl.Series([text])).rows(named=True)


def pairs(text, **recipe):
    counted = (row for row in statements(text, **recipe) if row["polarity"] == "asserted")
    return {pair for row in counted for pair in product(row["causes"], row["effects"])}


def reports(count, seed=0):
    """Generated reports, all different."""
    chance = random.Random(seed)

    def sentence():
        words = {"cause": chance.choice(CAUSES), "effect": chance.choice(EFFECTS)}
        text = chance.choice(WORDINGS).format(**words)
        return text[0].upper() + text[1:]

    return [
        f"Report {seed}.{number} follows. "
        + " ".join(sentence() for _ in range(chance.randint(1, 3)))
        for number in range(count)
    ]


def write_lines(path, texts):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8")
    return path


def rows(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def counts(path):
    """Everything counted in a file, free of ids."""
    queries = {
        "pairs": "SELECT multiword, cause, effect, count, documents, round(cs, 9) "
        "FROM pair_strengths",
        "events": "SELECT text, kind, as_cause, as_effect, as_cause_of_words, as_effect_of_words "
        "FROM events",
        "totals": "SELECT * FROM totals",
        "forms": "SELECT * FROM word_forms",
        "frequent": "SELECT cause, effect FROM frequent_pairs "
        "JOIN pair_strengths USING (cause_id, effect_id)",
        "evidence": "SELECT e.text, role, s.text, polarity FROM statement_events "
        "JOIN events AS e ON e.id = event_id JOIN statements AS s ON s.id = statement_id",
    }
    return {name: sorted(rows(path, sql)) for name, sql in queries.items()}

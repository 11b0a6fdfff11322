"""Reading a file of format 1 as if it were of today's format, without changing it."""

import sqlite3

# The fingerprint of each table, index and view, as `kb.store.schema` computes it.
FINGERPRINTS = {
    "settings": 0x251D1BC3,
    "about": 0x063AB479,
    "mwp_lexicon": 0x3408015C,
    "events": 0x9B779C67,
    "totals": 0xD2316C2C,
    "word_forms": 0x72B9FE49,
    "pair_counts": 0xFE87FB15,
    "pair_counts_by_effect": 0xE95C5731,
    "frequent_pairs": 0x48D620B2,
    "sources": 0x8444B056,
    "documents": 0xC92F740D,
    "statements": 0x310CEBD7,
    "statement_events": 0xB02BC785,
    "vector_training": 0x5D84FDF1,
    "event_vectors": 0xE177E41D,
    "pair_probabilities": 0x81D2FFD7,
    "pair_strengths": 0x0BB03FEE,
    "causal_strength": 0x8FF38E13,
}

# A temporary view hides the table of its name, for this connection alone.
_TABLES = """
CREATE TEMP VIEW sources AS
SELECT
    id, name, digest, options, documents, statements,
    documents AS counted_documents, statements AS counted_statements, 0 AS all_remembered,
    (SELECT extractor_version FROM about) AS extractor_version
FROM main.sources;
CREATE TEMP VIEW documents AS SELECT id, source_id, name, kept, NULL AS line FROM main.documents;
CREATE TEMP VIEW statements AS
SELECT *, 0 AS line, 0 AS implied, NULL AS cause_head, NULL AS effect_head FROM main.statements;
CREATE TEMP TABLE aliases (alias, name, alias_events, name_events);
"""
# The stored views give their computed columns no type, so that "cs > '0.5'" is never true.
_VIEWS = """
CREATE TEMP VIEW pair_probabilities AS SELECT {probabilities} FROM main.pair_probabilities;
CREATE TEMP VIEW pair_strengths AS SELECT {probabilities}, {strengths} FROM main.pair_strengths;
CREATE TEMP VIEW causal_strength AS
SELECT cause, effect, count, necessity, sufficiency, cs FROM pair_strengths WHERE multiword = 1;
"""
_STORED = "multiword, cause_id, effect_id, cause, effect, cause_kind, effect_kind, count, documents"


def present_tables(db: sqlite3.Connection) -> None:
    db.executescript(_TABLES)


def present_views(db: sqlite3.Connection) -> None:
    """For a client that binds numbers as text, as Datasette does."""
    probabilities = f"{_STORED}, {_as_real('p_pair', 'p_cause', 'p_effect')}"
    strengths = _as_real("alpha", "lambda", "necessity", "sufficiency", "lift", "cs")
    db.executescript(_VIEWS.format(probabilities=probabilities, strengths=strengths))


def _as_real(*columns: str) -> str:
    return ", ".join(f"CAST({column} AS REAL) AS {column}" for column in columns)

"""Bringing a draft of a released format up to today's."""

import sqlite3

from sqlite_utils import Database, Migrations

from kb.store.schema import FORMAT_VERSION, definitions, format_version


def _to_format_2(db: Database) -> None:
    """Large tables only gain columns, which costs nothing, and spares indexes that users added."""
    create = definitions()
    for column in ("line", "implied"):
        db.execute(f"ALTER TABLE statements ADD COLUMN {column} INTEGER NOT NULL DEFAULT 0")
    for column in ("cause_head", "effect_head"):
        db.table("statements").add_column(column, str)
    db.table("documents").add_column("line", int)
    db.execute("CREATE TEMP TABLE old_sources AS SELECT * FROM sources")
    views = ("pair_probabilities", "pair_strengths", "causal_strength")
    for view in views:
        db.view(view).drop()
    db.table("sources").drop()
    for name in ("sources", "aliases", "documents_by_kept", "statements_by_document", *views):
        db.execute(create[name])
    db.execute(
        "INSERT INTO sources SELECT id, name, digest, options, documents, statements, documents, "
        "statements, 0, (SELECT extractor_version FROM about), has_ids, all_digests "
        "FROM old_sources"
    )
    db.execute("DROP TABLE old_sources")


# Each step, under the version that it leads to.
_STEPS = {2: _to_format_2}


def migrate(db: sqlite3.Connection) -> None:
    migrations = Migrations("kb")
    # The file's user_version is the lasting record, so this table is dropped again.
    migrations.migrations_table = "_kb_migrations"
    for version in range(format_version(db) + 1, FORMAT_VERSION + 1):
        # A draft has no journal to roll back with: if a step fails, it is thrown away.
        migrations(transactional=False)(_STEPS[version])
    migrations.apply(Database(db, execute_plugins=False))
    db.executescript(
        f"DROP TABLE {migrations.migrations_table}; PRAGMA user_version = {FORMAT_VERSION}"
    )

"""What schema.sql defines, and whether a file still has it. This module imports nothing heavy."""

import re
import sqlite3
import zlib
from contextlib import closing
from functools import cache

from kb.errors import KbError
from kb.resources import SCHEMA
from kb.store import format_1

APPLICATION_ID = 1801610099
FORMAT_VERSION = 2
# Where the statement `s` stands in the document `d`: "line 7", "page 7", or the document's name.
PLACE_SQL = "coalesce(rtrim(d.name, '0123456789') || (d.line + s.line), d.name)"


def create_schema(db: sqlite3.Connection) -> None:
    db.executescript(SCHEMA.read_text("utf-8"))


@cache
def definitions() -> dict[str, str]:
    """The SQL that makes each table, index and view of today's format."""
    statements = re.finditer(r"^CREATE \w+ (\w+).*?(?=;$)", _without_comments(), re.M | re.S)
    return {statement[1]: statement[0] for statement in statements}


def _without_comments() -> str:
    return re.sub(r" *--.*", "", SCHEMA.read_text("utf-8"))


def _fingerprint(sql: str) -> int:
    """The same for definitions that differ only in comments, spacing or quoted names."""
    return zlib.crc32("".join(re.sub(r'--.*|"', "", sql).split()).encode())


def is_knowledge_base(db: sqlite3.Connection) -> bool:
    return db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID


def format_version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def check(db: sqlite3.Connection, name: str) -> None:
    """Refuse a file unless it is ours, and its views compute what we say they do."""
    if not is_knowledge_base(db):
        raise not_ours(name)
    version = format_version(db)
    if version > FORMAT_VERSION:
        raise KbError(
            f"{name} has format version {version}, and this kb reads up to {FORMAT_VERSION}. "
            "Upgrade kb to open it."
        )
    expected = format_1.FINGERPRINTS
    if version != 1:
        expected = {key: _fingerprint(sql) for key, sql in definitions().items()}
    rows = db.execute("SELECT name, type, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
    found = {key: _fingerprint(sql) for key, _, sql in rows}
    altered = [key for key, fingerprint in expected.items() if found.get(key) != fingerprint]
    altered += [key for key, kind, _ in rows if kind == "trigger"]
    if altered:
        raise KbError(
            f"{name} was altered outside kb: {altered[0]} does not match the schema of format "
            f"version {version}. Get an unaltered copy, or build it again."
        )


def not_ours(name: str) -> KbError:
    return KbError(
        f"{name} is not a kb file. Name one that `kb build` made, or a new one to build."
    )


@cache
def require_sqlite() -> None:
    """Stop before any work if this Python's SQLite cannot run the views."""
    oldest = (3, 35)
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT pow(2, 2), json_valid('1')")
            has_functions = True
        except sqlite3.OperationalError:
            has_functions = False
    if sqlite3.sqlite_version_info < oldest or not has_functions:
        raise KbError(
            "kb needs a Python whose SQLite is 3.35 or later, with its math and JSON functions. "
            f"This one has SQLite {sqlite3.sqlite_version}. Install a newer Python."
        )

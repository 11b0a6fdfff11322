"""The closed classes of English words."""

import tomllib
from functools import cache

from kb.resources import DATA


@cache
def grammar() -> dict[str, list[str]]:
    return tomllib.loads((DATA / "grammar.toml").read_text("utf-8"))

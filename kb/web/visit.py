"""One request for one of our pages: the open file, the arguments, and links onward."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from kb.errors import KbError
from kb.knowledge_base import KnowledgeBase
from kb.query.kept_columns import folded
from kb.web.files import STATIC, ServedFile

WHERE = "where."
# A kept column with more values than this is typed, and not chosen from a list.
MOST_CHOICES = 200


@lru_cache(maxsize=16)
def _kept_values(file: ServedFile, version: tuple[int, ...]) -> dict[str, list[str]]:
    with KnowledgeBase(file.path) as base:
        columns = base.reader.columns
        names = columns.names if base.reader.has_evidence else []
        return {name: columns[name].commonest()[: MOST_CHOICES + 1] for name in names}


class Visit:
    def __init__(self, file: ServedFile, page: str, arguments: Mapping[str, str]) -> None:
        self.file, self.page = file, page
        # A form sends its empty fields too.
        self.arguments = {name: value.strip() for name, value in arguments.items() if value.strip()}
        self.narrowing = {k: v for k, v in self.arguments.items() if k.startswith(WHERE)}
        self.where = {name.removeprefix(WHERE): value for name, value in self.narrowing.items()}

    @cached_property
    def base(self) -> KnowledgeBase:
        return KnowledgeBase(self.file.path)

    def close(self) -> None:
        if "base" in self.__dict__:
            self.base.close()

    def text(self, name: str) -> str:
        return self.arguments.get(name, "")

    def number(self, name: str, default: int, most: int) -> int:
        text = self.text(name) or str(default)
        if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
            raise KbError(f"'{name}' must be a whole number from 1 to {most:,}.")
        return int(text)

    def choices(self) -> list[tuple[str, str, list[str], bool]]:
        """Each kept column with its chosen value, its values, and whether those are all it has."""
        chosen = {folded(column): value for column, value in self.where.items()}
        found = []
        for column, values in _kept_values(self.file, self.file.version()).items():
            value = chosen.get(folded(column), "")
            spellings = {folded(v): v for v in [*filter(None, [value]), *values]}
            value, whole = spellings.get(folded(value), ""), len(values) <= MOST_CHOICES
            found.append((column, value, sorted(spellings.values(), key=str.casefold), whole))
        return found

    def url(self, page: str = "", **arguments: object) -> str:
        """Another page, narrowed as this one is."""
        return self.file.url(page, arguments | self.narrowing)

    def changed(self, changes: Mapping[str, object]) -> str:
        """This page with some arguments changed. None takes one out."""
        arguments = {**self.arguments, **changes}
        return self.file.url(self.page, {k: v for k, v in arguments.items() if v is not None})

    def static(self, name: str) -> str:
        return self.file.ds.urls.path(f"{STATIC}/{name}")

    def tables_url(self, table: str = "") -> str:
        urls, name = self.file.ds.urls, self.file.name
        return urls.table(name, table) if table else urls.database(name)

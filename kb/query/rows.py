"""What a ranking returns."""

from dataclasses import dataclass, field

from kb.query.results import Evidence, Pair


@dataclass
class Companion:
    """An event that stands in one slot with a row's phrase, and in how many documents."""

    event: str
    documents: int


@dataclass
class Group:
    """A row's documents that have one value of a kept column."""

    value: str
    documents: int
    # All documents with that value. None if the file forgot those without a statement.
    of: int | None


@dataclass
class Difference:
    """Something in a row's groups that chance does not explain."""

    # "higher" or "lower" at the value than elsewhere; or, with no value, "rising" or "falling".
    direction: str
    value: str | None
    # Multiplied by the number of tests in the whole ranking.
    p: float


@dataclass
class Row(Pair):
    """A row of a ranking. Its numbers are those that a query gives for its cause and effect."""

    example: Evidence | None = None
    # JSON calls it "with".
    with_: list[Companion] = field(default_factory=list)
    # These are None unless the question has `by`.
    by: list[Group] | None = None
    differences: list[Difference] | None = None


@dataclass
class CauseRow(Row):
    """With the causes of its cause. Those count only the documents that hold the whole chain."""

    causes: list = field(default_factory=list)


@dataclass
class EffectRow(Row):
    """With the effects of its effect."""

    effects: list = field(default_factory=list)


def links(row: Row) -> list[Row]:
    """The rows under a row of a chain."""
    return getattr(row, "causes", None) or getattr(row, "effects", [])


@dataclass
class Grouping:
    """How the rows of a ranking are split."""

    column: str
    # For dates: "year", "quarter" or "month", and each one from the first to the last.
    unit: str | None
    periods: list[str]
    # The groups of all the documents that answer the question.
    groups: list[Group]


class Ranking(list[Row]):
    """A list of rows, with what a reader must know to understand them."""

    def __init__(self, sides: tuple[str, ...], asked: str | None, order: str) -> None:
        # What the rows name: ("cause",), ("effect",) or both. `asked` is the other side.
        self.sides, self.asked, self.order = sides, asked, order
        # The documents that answer, how many of them are in no row, and all that were searched.
        self.documents: int | None = None
        self.other: int | None = None
        self.of: int | None = None
        # The conditions, in words and as they can be given again; and if implied statements count.
        self.where, self.implied = "", True
        self.conditions: list[str] = []
        # Each row's best statements, its example first, by its cause and effect.
        self.quotes: dict[tuple[str, str], list[Evidence]] = {}
        self.grouping: Grouping | None = None
        # Events of the file that may be worth asking too.
        self.related: list[str] = []
        self.notes: list[str] = []

"""The filter bar: from an address to conditions, and from kept columns to what its forms offer."""

from collections.abc import Mapping
from dataclasses import dataclass

from kb.errors import KbError
from kb.query.grouping import MOST_VALUES
from kb.query.kept_columns import Column, folded

# An argument "from.date=2024" is the condition "date >= 2024".
OPERATORS = {"where": "=", "not": "!=", "from": ">=", "to": "<="}
IMPLIED = "implied"
# A column's commonest values are listed, and the others are typed.
MOST_CHOICES = 200

Arguments = Mapping[str, list[str]]


def is_filter(name: str) -> bool:
    prefix, dot, _ = name.partition(".")
    return name == IMPLIED or bool(dot) and prefix in OPERATORS


def conditions(arguments: Arguments) -> list[str]:
    """As `--where` takes them."""
    found = []
    for name, values in arguments.items():
        prefix, dot, column = name.partition(".")
        if dot and prefix in OPERATORS:
            found += [f"{column} {OPERATORS[prefix]} {value}" for value in values]
    return found


@dataclass
class Offer:
    """What a kept column can be narrowed to."""

    column: str
    values: list[str]
    has_more_values: bool
    # Its first and last date or number, if it holds those.
    span: tuple[str, str] | None
    can_split: bool
    holds_dates: bool


def offer(column: Column) -> Offer:
    values = column.commonest()
    try:
        order: Mapping = column.dates or column.numbers
    except KbError:  # dates that do not show whether the day comes first are mere values
        order = {}
    holds_dates = bool(order) and column.holds_dates
    listed = [] if holds_dates else sorted(values[:MOST_CHOICES], key=str.casefold)
    listed.sort(key=lambda value: column.numbers.get(value, float("inf")))
    return Offer(
        column.name,
        listed,
        has_more_values=not holds_dates and len(values) > MOST_CHOICES,
        span=(min(order, key=order.__getitem__), max(order, key=order.__getitem__))
        if order
        else None,
        can_split=holds_dates or len(values) < MOST_VALUES,
        holds_dates=holds_dates,
    )


class Filter:
    """One column's form, as an address has set it."""

    def __init__(self, offer: Offer, arguments: Arguments) -> None:
        self.offer = offer
        # The arguments that this form replaces. An address may spell the column in any case.
        self.names = [
            name
            for name in arguments
            if is_filter(name) and folded(name.partition(".")[2]) == folded(offer.column)
        ]
        given: dict[str, list[str]] = {prefix: [] for prefix in OPERATORS}
        for name in self.names:
            given[name.partition(".")[0]] += arguments[name]
        spellings = {folded(value): value for value in offer.values}
        self.chosen = list(dict.fromkeys(spellings.get(folded(v), v) for v in given["where"]))
        self.excluded = given["not"]
        self.start, self.end = (next(iter(given[bound]), "") for bound in ("from", "to"))

    @property
    def choices(self) -> list[str]:
        """With those chosen values first that are not among the listed ones."""
        return [v for v in self.chosen if v not in self.offer.values] + self.offer.values

    @property
    def summary(self) -> str:
        bounds = [f"{word} {at}" for word, at in (("from", self.start), ("to", self.end)) if at]
        included = " or ".join(filter(None, [*self.chosen, " ".join(bounds)]))
        return (
            ", ".join(filter(None, [included, *(f"not {v}" for v in self.excluded)])) or "anything"
        )

"""One ranking from the statements: distinct rows, with their examples, groups and chains."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from kb.query import distinct, evidence, matching
from kb.query.distinct import documents_of
from kb.query.kinship import are_kin
from kb.query.matching import CAUSE, EFFECT, ROLES, Match, Sides, SlotSearch
from kb.query.naming import Slot, noun_phrase, text_of, words_of
from kb.query.phrases import Asked
from kb.query.reader import Reader
from kb.query.results import CauseRow, EffectRow, Evidence, Ranking, Row
from kb.query.scope import Scope

if TYPE_CHECKING:
    from kb.query.grouping import Splitter

# So many other statements show which words are everywhere.
_BACKGROUND = 1000
# Names are proposed by their heads and placed by their documents, so some more are counted than
# are shown. The same are counted for any short list, so that -n 5 gives the first rows of -n 20.
_SHORT_LIST, _SPARE = 20, 10
# The most rows under one row of a chain.
_BRANCHES = 5
# A second word of a family joins a row's name if it is this share as common as the first.
_WORTH_NAMING = 0.2
# How many statements a page quotes for a row.
QUOTES = 3


@dataclass
class Found:
    """A row to be: what its slots hold, and its statements."""

    sides: list[Asked]
    matches: list[Match]


def own_words(asked: Asked | None) -> frozenset[str]:
    return words_of(event.text for event in asked.events) if asked else frozenset()


def _by_weight(rows: list[Found]) -> list[Found]:
    def weights(row: Found) -> tuple[int, int]:
        return distinct.weight(row.matches), len(documents_of(row.matches))

    return sorted(rows, key=weights, reverse=True)


class Ranker:
    """Ranks the roles that `sides` leaves open: one of them, or both."""

    def __init__(self, reader: Reader, sides: Sides, scope: Scope, splitter: "Splitter | None"):
        self._reader, self._db = reader, reader.db
        self._sides, self._scope, self._splitter = sides, scope, splitter
        self._roles = [role for role in (CAUSE, EFFECT) if not sides[role]]

    def _matches(self, sides: Sides) -> list[Match]:
        return matching.matches(self._db, sides, self._roles, self._scope, bool(self._splitter))

    @cached_property
    def answering(self) -> list[Match]:
        """The statements that answer the question. Where nothing is asked, a sample of all."""
        if any(self._sides):
            return self._matches(self._sides)
        columns = self._reader.columns
        share = (self._scope.documents(columns) or columns.total) / max(columns.total, 1)
        return matching.sample(self._db, self._scope, distinct.SAMPLE, share)

    @cached_property
    def _background(self) -> list[Match]:
        return matching.sample(self._db, Scope(), _BACKGROUND)

    def _everywhere(self, found: list[Match], slots: list[Slot]) -> Callable[[str], bool]:
        if not any(self._sides):
            return distinct.on_both_sides(self._background)
        own = {match.id for match in found}
        others = [match for match in self._background if match.id not in own]
        return distinct.everywhere_test(slots, distinct.slots_of(others, self._roles[0]))

    def _counted(self, sides: Sides, names: distinct.Names, among: SlotSearch) -> Found | None:
        """A name is read as if it were typed, so that a query for it finds the same statements."""
        phrases = [self._reader.phrases.find(text_of(name)) for name in names]
        own = [Asked([phrase]) for phrase in phrases if phrase]
        if len(own) < len(names):
            return None
        if not any(sides):
            return Found(own, self._matches(own))
        events = [event.text for event in own[0].events]
        return Found([asked or own[0] for asked in sides], among.holding(events))

    def _distinct(
        self, sides: Sides, found: list[Match], limit: int, taken: frozenset[str]
    ) -> tuple[list[Found], Callable[[str], bool]]:
        """The rows, none of which repeats the `taken` words; and which words are everywhere."""
        some = distinct.thinned(found, distinct.SAMPLE)
        slots = {role: distinct.slots_of(some, role) for role in self._roles}
        is_everywhere = self._everywhere(found, slots[self._roles[0]])
        proposed = distinct.proposals(some, slots, is_everywhere, taken)
        wanted = max(limit, _SHORT_LIST) + _SPARE if limit else 0
        search = SlotSearch(found, self._roles[0])
        counted = (self._counted(sides, names, search) for names in proposed)
        rows = list(islice((row for row in counted if row and row.matches), wanted))
        rows = _by_weight(self._families_joined(_by_weight(rows), any(sides)))
        kept: list[Found] = []
        covered: set[int] = set()
        for row in rows:
            own = {match.id for match in row.matches}
            if 2 * len(own & covered) <= len(own):
                kept.append(row)
                covered |= own
        return list(map(self._as_written, kept[:limit])), is_everywhere

    def _families_joined(self, rows: list[Found], is_asked: bool) -> list[Found]:
        """ "flood" and "flooding" make one row, "flood or flooding". A rare form is left out."""
        families: list[list[Found]] = []
        for row in rows:
            for family in families:
                pairs = ((row.sides[role].text, family[0].sides[role].text) for role in self._roles)
                if all(are_kin(*pair) for pair in pairs):
                    if len(row.matches) >= _WORTH_NAMING * len(family[0].matches):
                        family.append(row)
                    break
            else:
                families.append([row])
        return [self._joined(family, is_asked) for family in families]

    def _joined(self, family: list[Found], is_asked: bool) -> Found:
        if len(family) == 1:
            return family[0]
        sides = list(family[0].sides)
        for role in self._roles:
            phrases = {row.sides[role].text: row.sides[role].phrases[0] for row in family}
            sides[role] = Asked(list(phrases.values()))
        if not is_asked:
            return Found(sides, self._matches(sides))
        matches = {match.id: match for row in family for match in row.matches}
        return Found(sides, sorted(matches.values(), key=lambda match: match.id))

    def _as_written(self, found: Found) -> Found:
        """A row is called "worn seal", and not "wear seal", if a query reads the two alike."""
        for role in self._roles:
            phrase, *others = found.sides[role].phrases
            texts = (match.text for match in distinct.thinned(found.matches, _SHORT_LIST))
            is_one_phrase = len(phrase.events) == 2 and not others
            if is_one_phrase and (text := noun_phrase(texts, phrase.events[1].text)):
                written = self._reader.phrases.find(text)
                if written and written.events == phrase.events:
                    found.sides[role] = Asked([written])
        return found

    def _quotes(self, found: Found, count: int) -> list[Evidence]:
        words = own_words(found.sides[CAUSE]) | own_words(found.sides[EFFECT])
        best = distinct.best_examples(found.matches, self._roles, words)
        return evidence.statements(self._db, best[:count])

    def _described(self, found: Found, row: Row, is_everywhere: Callable[[str], bool]) -> Row:
        words = own_words(found.sides[CAUSE]) | own_words(found.sides[EFFECT])
        [row.example] = self._quotes(found, 1)
        row.with_ = distinct.companions(found.matches, self._roles[0], words, is_everywhere)
        return row

    def _row(self, found: Found, depth: int, is_link: bool = False) -> Row:
        cause, effect = found.sides
        counts = len(found.matches), len(documents_of(found.matches))
        kind = Row if depth == 1 else EffectRow if self._sides[CAUSE] else CauseRow
        if is_link:
            return kind(cause.text, effect.text, *counts, None, None, None, None)
        return kind(**vars(self._reader.pair(cause, effect, self._scope, counts)))

    def _follow(self, found: Found, row: Row, steps: int, path: list[Found], limit: int) -> None:
        """Add the rows whose effect is this row's cause in the same document, or the reverse."""
        [role] = self._roles
        sides: list[Asked | None] = [None, None]
        sides[1 - role] = found.sides[role]
        path = [*path, found]
        used = {match.id for link in path for match in link.matches}
        documents = documents_of(found.matches)
        near = matching.matches_in(self._db, sides, role, self._scope.anywhere(), documents)
        onward = [match for match in near if match.id not in used]
        taken = frozenset[str]().union(*(own_words(side) for link in path for side in link.sides))
        branches, is_everywhere = self._distinct(sides, onward, min(limit, _BRANCHES), taken)
        for branch in branches:
            link = self._described(branch, self._row(branch, steps + 1, True), is_everywhere)
            getattr(row, f"{ROLES[role]}s").append(link)
            if self._splitter:
                kept = {match.document: match.kept for match in found.matches}
                branch.matches = [m._replace(kept=kept[m.document]) for m in branch.matches]
                link.by, link.differences = self._splitter.groups(branch.matches), []
            if steps > 1:
                self._follow(branch, link, steps - 1, path, limit)

    def fill(self, ranking: Ranking, limit: int, depth: int) -> None:
        """With the distinct rows."""
        taken = own_words(self._sides[CAUSE]) | own_words(self._sides[EFFECT])
        rows, is_everywhere = self._distinct(self._sides, self.answering, limit, taken)
        ranking += [self._described(row, self._row(row, depth), is_everywhere) for row in rows]
        if copied := [
            r for r in rows if 2 * distinct.weight(r.matches) <= len(documents_of(r.matches))
        ]:
            name = " → ".join(copied[0].sides[role].text for role in self._roles)
            ranking.notes.append(
                f"Copies of a long sentence weigh once in the order, so '{name}' stands lower "
                "than its number of documents would put it."
            )
        self._finish(ranking, rows, limit, depth)

    def extend(self, ranking: Ranking, limit: int, depth: int) -> None:
        """Give examples, groups and chains to rows that were ranked some other way."""
        rows = []
        for place, row in enumerate(ranking):
            sides = [
                asked or self._reader.phrases.asked([text])
                for asked, text in zip(self._sides, (row.cause, row.effect), strict=True)
            ]
            rows.append(Found(sides, self._matches(sides)))
            ranking[place] = self._described(
                rows[-1], self._row(rows[-1], depth), set().__contains__
            )
        self._finish(ranking, rows, limit, depth)

    def _finish(self, ranking: Ranking, rows: list[Found], limit: int, depth: int) -> None:
        if any(self._sides):
            documents = documents_of(self.answering)
            ranking.documents = len(documents)
            ranking.other = len(documents.difference(*(documents_of(r.matches) for r in rows)))
        if self._splitter:
            ranking.grouping = self._splitter.grouping(self.answering if any(self._sides) else None)
        for found, row in zip(rows, ranking, strict=True):
            ranking.quotes[row.cause, row.effect] = self._quotes(found, QUOTES)
            if self._splitter:
                row.by = self._splitter.groups(found.matches)
                row.differences = self._splitter.differences(row.by, row.documents or 0, len(rows))
            if depth > 1:
                self._follow(found, row, depth - 1, [], limit)

"""Choosing rows that differ from each other, among the statements that answer a question."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, product

from kb.query.kinship import are_kin
from kb.query.matching import EFFECT, Match, SlotSearch
from kb.query.naming import Name, Slot, is_vague, name_slots, whole_events, words_of
from kb.query.rows import Companion

# A row's name on each side that is ranked.
Names = tuple[Name, ...]
# Two people may write the same short sentence. One of this many characters has been copied.
LONG_SENTENCE = 60
# Names are proposed from at most this many statements, and then counted in all.
SAMPLE = 6000
# A word is everywhere if it is under this many times as common here as in the file's other slots,
_BARELY_COMMONER = 1.2
# and if it stands in this share of those slots, and in this many. Rarer words prove nothing.
_COMMON_SHARE, _COMMON_COUNT = 0.02, 10
_UBIQUITOUS_SHARE = 0.1
# A name must speak for this share of the slots that hold it. "ladder" mostly just stands by.
_OFTEN_NAMED = 0.3
# A phrase displaces one of its words if it has this share of the word's slots, and this many.
_MUCH, _FEWEST_TO_PREVAIL = 0.4, 3
_COMPANIONS = 3
# So many of a row's statements are enough to choose its companions, and its examples.
_FOR_COMPANIONS, _FOR_EXAMPLES = 400, 150


def voices(found: Sequence[Match]) -> list[int]:
    """Each statement's document; for a copy of a long sentence, the first that holds it."""
    first: dict[str, int] = {}
    return [
        first.setdefault(match.text, match.document)
        if len(match.text) >= LONG_SENTENCE
        else match.document
        for match in found
    ]


def documents_of(found: Sequence[Match]) -> set[int]:
    return {match.document for match in found}


def thinned(found: list[Match], size: int) -> list[Match]:
    """At most so many, evenly spread."""
    if len(found) <= size:
        return found
    return [found[place * len(found) // size] for place in range(size)]


def slots_of(found: Sequence[Match], role: int) -> list[Slot]:
    lists = json.loads(f"[{','.join(m.effects if role else m.causes for m in found)}]")
    return [
        Slot(events, match.head(role), match.text)
        for events, match in zip(lists, found, strict=True)
    ]


def everywhere_test(here: list[Slot], elsewhere: list[Slot]) -> Callable[[str], bool]:
    """Whether a word is about as common in the other slots, as "employee" is in reports."""
    own, other = (Counter(chain.from_iterable(s.events for s in ss)) for ss in (here, elsewhere))
    common = max(_COMMON_COUNT, _COMMON_SHARE * len(elsewhere))
    return {
        event
        for event, count in other.items()
        if count >= common and own[event] * len(elsewhere) < _BARELY_COMMONER * count * len(here)
    }.__contains__


def on_both_sides(some: list[Match]) -> Callable[[str], bool]:
    """Whether a word is everywhere in a whole file: very common among causes and effects alike."""
    causes, effects = (
        Counter(chain.from_iterable(slot.events for slot in slots_of(some, role)))
        for role in (0, 1)
    )
    common = max(_COMMON_COUNT, _UBIQUITOUS_SHARE * len(some))
    return {event for event, count in (causes & effects).items() if count >= common}.__contains__


def _is_part(one: Names, other: Names) -> bool:
    """Whether, on each side, the words of one name are among those of the other."""
    sides = zip(map(words_of, one), map(words_of, other), strict=True)
    return all(ours <= theirs or theirs <= ours for ours, theirs in sides)


def _commonest_phrases(places: dict[Names, list[int]]) -> Counter[Names]:
    """For a word as the first name, the statements of the commonest phrase that holds it."""
    most = Counter[Names]()
    for (name, *other), own in places.items():
        if len(own) >= _FEWEST_TO_PREVAIL and len(words := words_of(name)) > 1:
            for word in words:
                most[(word,), *other] = max(most[(word,), *other], len(own))
    return most


def proposals(
    found: list[Match],
    slots: dict[int, list[Slot]],
    is_everywhere: Callable[[str], bool],
    asked: Collection[str],
) -> Iterator[Names]:
    """Names for rows, the best supported first. `slots` holds those of each role that is ranked.

    A name is passed over if earlier ones speak for over half of its statements.
    """
    named = [name_slots(own, is_everywhere, asked) for own in slots.values()]
    places: dict[Names, list[int]] = {}
    for place, sides in enumerate(zip(*named, strict=True)):
        for names in product(*sides):
            places.setdefault(names, []).append(place)
    voice = voices(found)
    support = {names: len({voice[place] for place in own}) for names, own in places.items()}
    search, phrases = SlotSearch(found, min(slots)), _commonest_phrases(places)
    chosen: dict[str, list[Names]] = {}
    covered: set[int] = set()
    for names in sorted(places, key=lambda names: (-support[names], places[names][0])):
        first = words_of(names[0])
        is_circular = len(names) > 1 and any(
            are_kin(*two) for two in product(first, words_of(names[1]))
        )
        if is_circular or 2 * len(covered.intersection(places[names])) > len(places[names]):
            continue
        if any(_is_part(names, other) for word in first for other in chosen.get(word, [])):
            continue
        holders = search.holding(list(names[0]))
        if len(names) > 1:
            holders = SlotSearch(holders, EFFECT).holding(list(names[1]))
        if len(places[names]) < _OFTEN_NAMED * len(holders):
            continue
        # The word "change" gives way to "climate change" if that is much of it.
        if phrases[names] >= _MUCH * len(holders):
            continue
        for word in first:
            chosen.setdefault(word, []).append(names)
        covered.update(places[names])
        yield names


def companions(
    found: list[Match], role: int, own: Collection[str], is_everywhere: Callable[[str], bool]
) -> list[Companion]:
    """The telling events that most often share a slot with a row's own words."""
    slots = slots_of(thinned(found, _FOR_COMPANIONS), role)
    counts = Counter(chain.from_iterable(whole_events(slot.events) for slot in slots))
    search = SlotSearch(found, role)
    others: list[Companion] = []
    for event, count in counts.most_common():
        if count < 2 or len(others) > _COMPANIONS:
            break
        if not (is_vague(event) or is_everywhere(event) or words_of([event]).issubset(own)):
            others.append(Companion(event, len(documents_of(search.holding([event])))))
    others.sort(key=lambda companion: -companion.documents)
    return [companion for companion in others if companion.documents > 1][:_COMPANIONS]


def best_examples(found: list[Match], own: Collection[str]) -> list[int]:
    """The statements' ids: first those whose heads are the row's words, in a sentence of a line."""

    def unfitness(match: Match) -> tuple[int, int]:
        other_heads = sum(words_of([match.head(role) or ""]).isdisjoint(own) for role in (0, 1))
        return other_heads, max(0, len(match.text) - LONG_SENTENCE) // 20

    different: dict[str, int] = {}
    for match in sorted(thinned(found, _FOR_EXAMPLES), key=unfitness):
        different.setdefault(match.text, match.id)
    return list(different.values())

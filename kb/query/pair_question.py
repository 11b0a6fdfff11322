"""A question about one pair: its numbers and its statements."""

from itertools import product

from kb.query import events, evidence, matching
from kb.query.matching import Sides
from kb.query.phrases import Asked, Phrase
from kb.query.reader import Reader
from kb.query.results import Answer, Event, Pair
from kb.query.scope import Scope


def single(event: Event) -> Asked:
    return Asked([Phrase(event.text, [event])])


def notes_on(sides: Sides, scope: Scope) -> list[str]:
    unknown = [text for asked in sides if asked for text in asked.unknown]
    return [f"No statement holds '{text}', so it adds nothing." for text in unknown] + scope.notes


def answer(reader: Reader, cause: Asked, effect: Asked, scope: Scope, limit: int) -> Answer:
    db, complete = reader.db, reader.has_evidence
    for asked in (cause, effect):
        reader.require_single_events(asked)
        if not asked.stored:
            reader.require_evidence(f"count '{asked.text}' together", "Ask for each in turn.")
    found = matching.by_polarity(db, (cause, effect), scope)
    shown = {name: evidence.statements(db, list(own)[:limit]) for name, own in found.items()}
    counts = len(found["asserted"]), len(set(found["asserted"].values()))
    parts = []
    if cause.stored and effect.stored:
        words = product(events.parts(db, cause.stored), events.parts(db, effect.stored))
        parts = [map(single, pair) for pair in words if pair != (cause.stored, effect.stored)]
    result = Answer(
        **vars(reader.pair(cause, effect, scope, counts)),
        reverse=reader.pair(effect, cause, scope),
        parts=[reader.pair(one, other, scope) for one, other in parts],
        evidence=shown["asserted"],
        denied=len(found["denied"]) if complete else None,
        prevented=len(found["prevented"]) if complete else None,
        counter_evidence=shown["denied"] + shown["prevented"],
        min_count=reader.about.min_count,
        notes=notes_on((cause, effect), scope),
    )
    if not result.count:
        result.related = _related_pairs(reader, cause, effect, scope)
    return result


def _related_pairs(reader: Reader, cause: Asked, effect: Asked, scope: Scope) -> list[Pair]:
    """The pairs that were seen, with a related event in place of one side."""
    from kb.query import related

    causes, effects = (
        list(map(single, related.near(reader.db, asked, role)))
        for role, asked in enumerate((cause, effect))
    )
    others = [*product(causes, [effect]), *product([cause], effects)]
    seen = [pair for one, other in others if (pair := reader.pair(one, other, scope)).count]
    return sorted(seen, key=lambda pair: -(pair.count or 0))[: related.MOST]

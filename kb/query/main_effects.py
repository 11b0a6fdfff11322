"""The effects that a file most often explains, for a reader who has no question yet."""

from itertools import islice

from kb.query import distinct, matching, rankings
from kb.query.kinship import are_kin
from kb.query.matching import EFFECT
from kb.query.naming import is_vague, part_of_speech, text_of
from kb.query.reader import Reader
from kb.query.scope import Scope

# So many statements show which effects are the commonest few.
_SAMPLE = 3000
# How many names to consider for each that is wanted, since some join and some are passed over.
_POOL = 3


def main_effects(reader: Reader, scope: Scope, limit: int) -> list[str]:
    """Each as it can be asked for. Words of one family are one effect: "die or death"."""
    wanted = _POOL * limit
    names = _heads(reader, scope, wanted) if reader.has_evidence else _events(reader, wanted)
    families: list[list[str]] = []
    for name in filter(reader.phrases.find, names):
        if family := next((f for f in families if are_kin(f[0], name)), None):
            family.append(name)
        else:
            families.append([name])
    return [" or ".join(family) for family in families[:limit]]


def _heads(reader: Reader, scope: Scope, limit: int) -> list[str]:
    some = matching.sample(reader.db, scope, _SAMPLE, scope.share(reader.columns))
    slots = {EFFECT: distinct.slots_of(some, EFFECT)}
    proposed = distinct.proposals(some, slots, distinct.on_both_sides(some), frozenset())
    return [text_of(name) for (name,) in islice(proposed, limit)]


def _events(reader: Reader, limit: int) -> list[str]:
    """Counts do not tell which word heads a slot, so these are the best explained events."""
    explained = rankings.best_explained(reader.db)
    named = (e for e in explained if not is_vague(e) and part_of_speech(e) not in ("a", "r"))
    return list(islice(named, limit))

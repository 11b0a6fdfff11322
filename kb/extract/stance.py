"""Whether a cue's link is asserted, hedged, denied, prevented, or only asked about."""

import numpy as np

from kb.extract.clauses import Clauses
from kb.extract.columns import Places, following, previous
from kb.extract.cues import Matches, Rules
from kb.extract.slots import ASSERTED, DENIED, PREVENTED
from kb.extract.tags import Tag
from kb.extract.tokens import Tokens


def negators(tokens: Tokens) -> np.ndarray:
    """ "Not" and its kin, but for "not only"; "failed to" is one of them."""
    plain = tokens["negators"] & ~following(tokens["limiters"])
    return plain | tokens["failures"] & following(tokens["to"])


def stance(
    tokens: Tokens,
    found: Matches,
    rules: Rules,
    clauses: Clauses,
    glue_start: np.ndarray,
    left_start: np.ndarray,
    right_start: np.ndarray,
    silent: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which cues state anything, their polarity and their hedging. A denying "no" goes silent."""
    rule, start = found.rule, found.start
    verb, noun = rules.verb[rule], rules.noun[rule]
    negation = Places(negators(tokens))
    pause = tokens["commas"] | tokens.tagged(Tag.COORDINATOR) | tokens.edge
    pauses = Places(pause & ~tokens["negators"])
    # Only what stands in the cue's own phrase can deny it: not "could not, so".
    own_start = np.maximum(glue_start, pauses.last(start - 1) + 1)
    deniable = verb | noun | rules.cause_on_right[rule]
    denied = deniable & negation.within(own_start, start)
    defining = noun & (rules.divided[rule] | rules.links[rule])
    denied |= defining & negation.within(
        np.maximum(found.divider_start - 2, found.end - 1), right_start
    )

    # "Caused no damage", "no injuries resulted from".
    nothing = tokens["nothings"] & ~following(tokens["limiters"] | tokens["fillers"])
    subject = Places(~tokens.tagged(Tag.MARK, Tag.SUBORDINATOR, Tag.COORDINATOR)).next(left_start)
    own_subject = (
        (subject < glue_start)
        & (own_start == glue_start)
        & ~clauses.finites.within(subject, glue_start)
    )
    for place, applies in ((right_start, verb), (subject, (verb | noun) & own_subject)):
        negated = applies & nothing[place]
        silent[place[negated]] = True
        denied |= negated

    # "There is no evidence that", "it is unlikely that".
    opener = clauses.starts.last(np.minimum(start - 1, glue_start - 1) + (glue_start == start) * 0)
    opener = np.maximum(
        opener, Places(tokens["that"] & previous(tokens["beliefs"] | tokens["doubts"])).last(start)
    )
    frame_start = np.maximum(pauses.last(opener) + 1, opener - 6)
    nearby = np.maximum(frame_start, opener - 3)
    framed = ~tokens.edge[opener] & (tokens["that"][opener] | clauses.new_subject[opener])
    negated = Places(tokens["negators"]).within(frame_start, opener)
    disbelieved = Places(tokens["beliefs"]).within(nearby, opener) & negated
    denied |= framed & (disbelieved | Places(tokens["doubts"]).within(nearby, opener) & ~negated)

    asked = tokens["whether"] | tokens["conditions"] & previous(tokens["inquiries"])
    stops = Places(tokens["commas"] | tokens["contrasts"] | tokens.edge)
    inquiry = Places(asked).within(stops.last(np.maximum(glue_start - 1, 0)) + 1, start)
    inquiry &= glue_start > tokens.edges.last(start)
    question = Places(tokens["question_marks"]).within(start, tokens.edges.next(start))
    prevents = rules.prevents[rule]
    # "Did not prevent" says nothing about cause.
    stated = ~inquiry & ~question & ~(prevents & denied)

    hedges = Places(tokens["hedges"])
    hedged = hedges.within(own_start, np.where(noun, found.end, start)) | (
        defining & hedges.within(found.divider_start - 2, right_start)
    )
    hedged |= verb & tokens["conditions"][opener]
    return stated, np.select([prevents, denied], [PREVENTED, DENIED], ASSERTED), hedged

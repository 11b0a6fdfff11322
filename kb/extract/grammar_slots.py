"""Filling slots with the subject, object or clause that each cue governs."""

import numpy as np

from kb.extract.clauses import Clauses
from kb.extract.columns import Places, cover, following, previous
from kb.extract.cues import Matches, Rules
from kb.extract.slots import Slots
from kb.extract.stance import stance
from kb.extract.tags import NOMINALS, Tag
from kb.extract.tokens import Tokens


def grammar_slots(tokens: Tokens, found: Matches, rules: Rules, asides: np.ndarray) -> Slots:
    return _Filler(tokens, found, rules, asides).fill()


class _Filler:
    """Each attribute is an array with one entry to a cue, unless it is a mask or `Places`.

    Between a cue and the words on its left stands glue: ", which in turn may have".
    """

    def __init__(self, tokens: Tokens, found: Matches, rules: Rules, asides: np.ndarray) -> None:
        self.tokens, self.found, self.rules, self.asides = tokens, found, rules, asides
        rule = found.rule
        self.verb, self.noun, self.links = rules.verb[rule], rules.noun[rule], rules.links[rule]
        self.backward, self.takes_clause = rules.cause_on_right[rule], rules.takes_clause[rule]
        self.connective = ~self.verb & ~self.noun
        self.sentence_start = tokens.edges.last(found.start) + 1
        self.sentence_end = tokens.edges.next(found.start)
        self.in_cue = cover(len(tokens), found.start, found.end)
        self.in_cue |= cover(len(tokens), found.divider_start, found.divider_end)
        self._tag_verbs()
        self.clauses = Clauses(tokens, cover(len(tokens), found.start, found.end * self.connective))
        self.commas = Places(tokens["commas"])
        self.content = self._last_content(found.start)

    def _tag_verbs(self) -> None:
        """A verb that passed its guards is a verb, whatever the tagger made of it."""
        tokens, at = self.tokens, self.found.start[self.verb]
        before = Places(~tokens.tagged(Tag.ADVERB)).last(at - 1)
        after_auxiliary = tokens["auxiliaries"][before] | tokens["to"][before]
        passive = (
            self.backward
            & (
                tokens.vocabulary.text.gather(tokens.form[self.found.divider_end - 1]) == "by"
            ).to_numpy()
        )[self.verb]
        gerund = np.array(
            [tokens.text[end - 3 : end].lower() == "ing" for end in tokens.end[at].tolist()], bool
        )
        gerund &= tokens.form[at] != tokens.vocabulary.verb[tokens.form[at]]
        tokens.tag[at] = np.select(
            [gerund, passive | after_auxiliary], [Tag.GERUND, Tag.PARTICIPLE], Tag.FINITE
        )

    def _last_content(self, start: np.ndarray) -> np.ndarray:
        """The last token before each cue's glue."""
        tokens = self.tokens
        pointing = tokens["anaphors"] & ~following(tokens.tagged(Tag.NOUN, Tag.ADJECTIVE))
        pointing |= tokens["anaphors"] & following(self.in_cue | tokens["shell_nouns"])
        self.pointing = pointing | tokens["shell_nouns"] & previous(pointing)
        lone_edge = tokens.edge & ~previous(tokens.edge) & ~following(tokens.edge)
        glue = tokens["auxiliaries"] | tokens["negators"] | tokens["fillers"] | tokens["commas"]
        glue |= tokens["relatives"] | tokens.tagged(Tag.COORDINATOR) | self.asides | lone_edge
        glue |= tokens["catenatives"] & following(tokens["to"]) | tokens["hedges"]
        glue |= tokens["terminals"] & ~tokens["question_marks"]
        # "It" points back only as a subject.
        self.pointing &= ~(
            previous(
                tokens.tagged(
                    Tag.FINITE, Tag.INFINITIVE, Tag.GERUND, Tag.PARTICIPLE, Tag.PREPOSITION
                )
            )
            & ~tokens["relatives"]
        )
        self.glue = glue | self.pointing
        self.contents = Places(~self.glue)
        past_adverbs = Places(~self.glue & ~tokens.tagged(Tag.ADVERB)).last(start - 1)
        content = self.contents.last(start - 1)
        # An adverb next to the verb or noun before it stays in the slot: "slipped away causing".
        kept = (
            np.minimum(Places(self.glue | ~tokens.tagged(Tag.ADVERB)).next(past_adverbs + 1), start)
            - 1
        )
        after_subject = NOMINALS[tokens.tag[past_adverbs]] & (tokens.tag[start] != Tag.GERUND)
        opening = tokens.edge[past_adverbs]
        return np.where(
            self.connective, content, np.where(after_subject | opening, past_adverbs, kept)
        )

    def _in_glue(self, mask: np.ndarray) -> np.ndarray:
        return Places(mask).within(self.content + 1, self.found.start)

    def fill(self) -> Slots:
        tokens, found, rules = self.tokens, self.found, self.rules
        self.has_comma = self._in_glue(tokens["commas"])
        self.has_and = self._in_glue(tokens.tagged(Tag.COORDINATOR))
        self.has_auxiliary = self._in_glue(tokens["auxiliaries"])
        self.has_relative = self._in_glue(tokens["relatives"] & ~tokens.tagged(Tag.SUBORDINATOR))
        self.points_back = self._in_glue(self.pointing)
        self.opens_sentence = self.content < self.sentence_start
        # A slot ends where the next cue's glue begins.
        self.limit = np.minimum(np.append(self.content[1:] + 1, len(tokens)), self.sentence_end)
        later_sentence = np.append(found.start[1:], 0) > self.sentence_end
        self.limit = np.where(later_sentence, self.sentence_end, self.limit)

        divider = self._fronted_dividers()
        fronted = divider > 0
        left_start, left_end = self._left(divider)
        right_start = found.divider_end.copy()
        inner_is_left = rules.inner_is_left[found.rule]
        inner_is_right = (
            rules.divided[found.rule] & ~inner_is_left & ~rules.inner_is_aside[found.rule]
        )
        takes_clause = self.takes_clause | fronted

        # "The cause of B was found to be A".
        defining = self.noun & (rules.divided[found.rule] | self.links)
        reporting = (
            tokens["findings"]
            | tokens["auxiliaries"]
            | tokens["negators"]
            | tokens["fillers"]
            | tokens["hedges"]
        )
        first_word = Places(~reporting).next(right_start)
        takes_clause |= defining & tokens["that"][first_word - 1]
        right_start = np.where(defining, first_word, right_start)
        no_answer = tokens["unknowns"][first_word] | tokens["unknowns"][first_word + 1]
        no_answer |= ~Places(tokens.tagged(Tag.NOUN, Tag.GERUND)).within(
            first_word, np.minimum(first_word + 5, self.limit)
        )
        no_answer |= tokens.tag[first_word] == Tag.PREPOSITION

        opens_with_cue = fronted | ~rules.has_left[found.rule]
        left_start = np.where(opens_with_cue, found.end, left_start)
        left_end = np.where(inner_is_left, found.divider_start, left_end)
        left_end = np.where(fronted, np.minimum(divider, self.limit), left_end)
        right_start = np.where(fronted, divider, right_start)
        # The effect of "because of A caused by C, B" lies beyond the next cue.
        cue_starts = np.append(self.content + 1, len(tokens))
        beyond = cue_starts[np.searchsorted(found.start, right_start)]
        self.limit = np.where(fronted, np.minimum(beyond, self.sentence_end), self.limit)
        right_end = self._right_end(right_start, takes_clause)
        right_start = np.where(inner_is_right, found.end, right_start)
        right_start = np.minimum(right_start, self.embedded_start)
        left_end = np.where(rules.is_event[found.rule], found.start + 1, left_end)
        right_end[defining & no_answer] = 0

        silent = self.in_cue | self.asides
        silent |= cover(len(tokens), self.content + 1, found.start) & ~tokens.tagged(Tag.NOUN)
        silent[found.start[rules.is_event[found.rule]]] = False
        glue_start = np.where(fronted, found.start, self.content + 1)
        stated, polarity, hedged = stance(
            tokens, found, rules, self.clauses, glue_start, left_start, right_start, silent
        )
        right_end[~stated] = 0
        cause_on_right = self.backward & ~fronted
        return Slots(
            left_start, left_end, right_start, right_end, cause_on_right, polarity, hedged, silent
        )

    def _fronted_dividers(self) -> np.ndarray:
        """For "because A, B", where B starts. For other cues, 0."""
        tokens, found, clauses = self.tokens, self.found, self.clauses
        opener = clauses.starts.last(self.content)
        after_opener = self.opens_sentence | self.has_and | self._in_glue(tokens["relatives"])
        after_opener |= tokens["colons"][self.content] | (
            tokens.tag[self.content] == Tag.SUBORDINATOR
        )
        verbless = ~clauses.verbs.within(opener, found.start)
        after_phrase = verbless & (self.has_comma | (tokens.tag[opener + 1] == Tag.PREPOSITION))
        auxiliary_next_to_cue = Places(tokens["auxiliaries"]).within(
            np.maximum(self.content + 1, self.sentence_start), found.start
        )
        self.may_front = self.connective & self.backward & ~auxiliary_next_to_cue
        self.repeats = (
            self.may_front
            & self.has_and
            & previous(self.connective & self.backward)
            & (previous(found.start) >= self.sentence_start)
            & (previous(found.start) < found.start)
            & ~previous(self.opens_sentence)
        )
        candidates = self.may_front & (after_opener | after_phrase) & ~self.repeats

        verb = clauses.finites.next(found.end)
        comma = self.commas.next(found.end + 1)
        # A clause has its own verb before the main one's subject; a phrase has none.
        own_verb = (self.takes_clause & (verb < comma)) | (
            tokens.tag[Places(~tokens.in_noun_phrase()).next(found.end)] == Tag.RELATIVE
        )
        after_comma = Places(clauses.after_comma).next(verb)
        new_subject = Places(clauses.new_subject).next(verb)
        of_clause = np.where(after_comma < self.sentence_end, after_comma, new_subject)
        of_clause = np.where(
            (comma < self.sentence_end) & (of_clause >= self.sentence_end), comma + 1, of_clause
        )
        subject, sureness = clauses.subject_start(
            found.end + 1, np.minimum(verb, self.sentence_end)
        )
        of_phrase = np.where((sureness > 0) & (verb < self.sentence_end), subject, comma + 1)
        of_phrase = np.where(
            (comma < np.minimum(verb, self.sentence_end)) & (of_phrase <= comma),
            comma + 1,
            of_phrase,
        )
        divider = np.where(own_verb, of_clause, of_phrase)
        self.dangling = (
            candidates & (divider >= self.sentence_end) & (self.opens_sentence | self.has_and)
        )
        return np.where(candidates & (divider < self.sentence_end), divider, 0)

    def _left(self, divider: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tokens, found, clauses = self.tokens, self.found, self.clauses
        content, tag = self.content, tokens.tag[found.start]
        bare = ~(self.has_and | self.has_relative | self.points_back | self.opens_sentence)

        # "The storm, which began at noon, caused": the subject stands before the commas.
        opening_comma = self.commas.last(content)
        interrupted = self.verb & ((tag == Tag.FINITE) | self.has_auxiliary) & self.has_comma & bare
        interrupted &= (opening_comma > self.sentence_start) & (
            tokens.tag[opening_comma + 1] != Tag.FINITE
        )
        interrupted &= NOMINALS[tokens.tag[opening_comma - 1]]
        content = np.where(interrupted, opening_comma - 1, content)

        # "The fish therefore spoils": the cue stands inside its effect.
        opener = clauses.starts.last(content)
        embedded = (
            self.links
            & self.connective
            & ~self.has_comma
            & bare
            & ~clauses.verbs.within(opener, content + 1)
        )
        embedded &= ~self.rules.divided[found.rule]
        self.embedded_start = np.where(embedded, opener, len(tokens))
        content = np.where(embedded, self.contents.last(opener - 1), content)

        whole_clause = self.takes_clause & ~self.backward
        start = np.where(
            whole_clause, clauses.major_starts.last(content), clauses.starts.last(content)
        )
        # "Damage caused by", "a leak that caused": only the noun phrase is meant.
        reduced = self.verb & self.backward & ~self.has_auxiliary & (tag != Tag.FINITE) & bare
        narrow = (
            ~self.has_comma
            & ~self.opens_sentence
            & ~self.has_and
            & (reduced | self.has_relative & ~self.connective)
        )
        verb = clauses.verbs.last(content)
        start = np.where(
            narrow & ~tokens["copulas"][verb] & (verb < content), np.maximum(start, verb + 1), start
        )

        # The slot begins after the cue before it, or the main clause that such a cue opened.
        ends = np.where(divider > 0, divider, found.divider_end)
        earlier = np.searchsorted(found.start, content, side="right") - 1
        bound = np.where(
            earlier >= 0, np.where(ends[earlier] <= content, ends[earlier], found.end[earlier]), 0
        )
        follows = (earlier >= 0) & (bound >= start)
        start, end = np.maximum(start, bound), content + 1
        # "B because A, so C": C follows from all of it.
        explained = (self.connective & self.backward & (divider == 0))[earlier]
        consequence = ~self.backward & (
            self.connective | self.has_comma | self.opens_sentence | (tag == Tag.GERUND)
        )
        start = np.where(follows & explained & consequence & ~interrupted, start[earlier], start)
        # "A causes B and leads to C", "B because of A and because of C": the left is shared.
        same_subject = (
            self.verb
            & self.verb[earlier]
            & self.has_and
            & ~self.has_relative
            & ~self.points_back
            & (tag != Tag.GERUND)
            & ~self.opens_sentence
        )
        shares = (follows & same_subject | self.repeats) & (earlier >= 0)
        for _ in range(2):
            start, end = (
                np.where(shares, start[earlier], start),
                np.where(shares, end[earlier], end),
            )

        crosses = content < self.sentence_start
        may_cross = self.links | self.points_back & (self.verb | self.noun | self.has_auxiliary)
        lost = (
            crosses & ~may_cross
            | tokens.edge[content]
            | tokens["question_marks"][content]
            | self.dangling
        )
        return start, np.where(lost, 0, end)

    def _right_end(self, start: np.ndarray, takes_clause: np.ndarray) -> np.ndarray:
        tokens, clauses = self.tokens, self.clauses
        comma, coordinator = tokens["commas"], tokens.tagged(Tag.COORDINATOR)
        verb = tokens.tagged(Tag.FINITE)
        listing = following(tokens.in_noun_phrase() | coordinator)
        ends_phrase = clauses.any_start | verb | tokens.tagged(Tag.RELATIVE) | comma & ~listing
        ends_phrase |= coordinator & following(verb | tokens.tagged(Tag.ADVERB) & following(verb))
        ends_phrase |= tokens["openers"] | tokens["closers"]
        phrase_end = Places(ends_phrase).next(start + 1)
        clause_end = clauses.loose_starts.next(
            np.minimum(clauses.finites.next(start), start + 8) + 1
        )
        clause_end = np.minimum(clause_end, clauses.loose_starts.next(start + 3))
        end = np.minimum(np.where(takes_clause, clause_end, phrase_end), self.limit)
        # The "and" before a new subject belongs to neither side.
        return end - coordinator[end - 1]

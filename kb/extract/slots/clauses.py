"""Where clauses start, as far as word classes can tell."""

import numpy as np

from kb.arrays import Positions, following, previous, spread
from kb.extract.text.tags import NOMINALS, VERBS, Tag
from kb.extract.text.tokens import Tokens

# A subject is looked for this far before its verb, so that long sentences take linear time.
_REACH = 30
# How surely a token opens a subject, from least to most.
_LAST_NOUN, _AFTER_PHRASE, _AFTER_AND, _ARTICLE_AFTER_AND, _AFTER_COMMA, _ARTICLE_AFTER_COMMA = (
    range(1, 7)
)
_AFTER_COMMA_AND = 7


class Clauses:
    def __init__(self, tokens: Tokens, dividers: np.ndarray) -> None:
        """`dividers` marks the cues, which part clauses as conjunctions do."""
        self._tokens = tokens
        self._sureness = _subject_sureness(tokens)
        finite = tokens.tagged(Tag.FINITE)
        self.finites, self.verbs = Positions(finite), Positions(VERBS.take(tokens.tag))
        comma, relative = tokens["commas"], tokens.tagged(Tag.RELATIVE)
        subordinator = tokens.tagged(Tag.SUBORDINATOR)
        major = tokens.edge | tokens["colons"] | tokens["contrasts"]
        major |= subordinator & tokens["that"] | tokens["whether"]
        minor = subordinator | relative & previous(comma)
        opener = major | minor | dividers

        # A verb with a subject of its own starts a clause, unless a conjunction has done so.
        verbs = np.flatnonzero(finite)
        opened, earlier = Positions(opener).last(verbs), self.finites.last(verbs - 1)
        relatives = Positions(relative)
        pronoun = relatives.last(verbs)
        subject = tokens.past_adverbs(verbs - 1)
        has_subject = NOMINALS[tokens.tag[subject]] & (pronoun <= np.maximum(earlier, opened))
        # In "the man who drove the van caused it", the second verb is the first of its clause.
        resumes = (pronoun > opened) & (self.finites.next(opened) > pronoun)
        resumes &= self.finites.last(earlier - 1) < pronoun
        second = (earlier > opened) & ~resumes
        lead = tokens.tag[opened + 1]
        after_phrase = (earlier <= opened) & np.isin(lead, [Tag.PREPOSITION, Tag.ADVERB])
        chosen = has_subject & (second | after_phrase)
        start, sureness = self.subject_start(np.maximum(earlier, opened)[chosen] + 1, verbs[chosen])
        sure = sureness >= np.where(second[chosen], _LAST_NOUN, _AFTER_PHRASE)
        sure &= second[chosen] | ~np.isin(sureness, [_AFTER_AND, _ARTICLE_AFTER_AND])
        start, sureness = start[sure], sureness[sure]

        self.new_subject = np.zeros(len(tokens), bool)
        self.new_subject[start] = True
        joined = np.zeros(len(tokens), bool)
        joined[start[np.isin(sureness, [_AFTER_AND, _ARTICLE_AFTER_AND])]] = True
        self.after_comma = np.zeros(len(tokens), bool)
        self.after_comma[start[sureness >= _AFTER_COMMA]] = True
        # "And" without a comma binds two clauses closely enough to be one cause.
        self.any_start = major | minor | self.new_subject
        self.starts = Positions(self.any_start)
        self.major_starts = Positions(major | self.new_subject & ~joined)
        self.loose_starts = Positions(
            (major | minor) & ~(tokens["that"] & ~previous(comma)) | self.after_comma
        )

    def subject_start(self, first: np.ndarray, verb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each verb's subject most likely starts, from `first` on, and how surely."""
        owner, place = spread(np.maximum(first, verb - _REACH), verb)
        best = np.zeros(len(verb), np.int64)
        np.maximum.at(best, owner, self._sureness[place].astype(np.int64) << 40 | place)
        return best & (1 << 40) - 1, best >> 40


def _subject_sureness(tokens: Tokens) -> np.ndarray:
    article = tokens.tagged(Tag.DETERMINER, Tag.PRONOUN) & ~tokens.attached
    phrase = tokens.in_noun_phrase
    after_comma = previous(tokens["commas"])
    after_and = previous(tokens.tagged(Tag.COORDINATOR))
    word_before = ~previous(tokens.tagged(Tag.PREPOSITION, Tag.DETERMINER, Tag.MARK))
    noun = tokens.tagged(Tag.NOUN)
    ranked = {
        _LAST_NOUN: phrase & ~previous(phrase | tokens.tagged(Tag.PREPOSITION))
        | noun & previous(noun) & following(tokens.tagged(Tag.FINITE)),
        _AFTER_PHRASE: article & word_before,
        _AFTER_AND: after_and & phrase,
        _ARTICLE_AFTER_AND: after_and & article,
        _AFTER_COMMA: after_comma & (phrase | tokens.tagged(Tag.ADVERB, Tag.GERUND)),
        _ARTICLE_AFTER_COMMA: after_comma & article,
        _AFTER_COMMA_AND: after_and & previous(after_comma) & phrase,
    }
    sureness = np.zeros(len(tokens), np.uint8)
    for rank, mask in ranked.items():
        np.maximum(sureness, mask.view(np.uint8) * np.uint8(rank), out=sureness)
    return sureness

"""The events among tokens: words, multiword expressions, and their negations."""

import numpy as np
import polars as pl

from kb.arrays import Positions, cover, following, previous
from kb.extract.cues.preset import Preset
from kb.extract.events.mentions import Mentions
from kb.extract.events.multiwords import MultiwordFinder
from kb.extract.events.parsed_events import larger_events
from kb.extract.text.parse import Parse
from kb.extract.text.tags import VERBS, Tag, tag_set
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import STAND_INS, UNKNOWN_WORD, Name, Vocabulary
from kb.spelling import fold

_JARGON_TAGS = VERBS | tag_set(Tag.NOUN, Tag.ADJECTIVE)
# Anything longer is a hash or a web address.
_LONGEST_JARGON = 40
_LONGEST_NEGATION = 12


class EventFinder:
    def __init__(self, preset: Preset, predicates: list[str], vocabulary: Vocabulary) -> None:
        self._preset, self._vocabulary = preset, vocabulary
        self._multiwords = MultiwordFinder(preset, predicates, vocabulary)
        is_word = vocabulary.in_wordnet.copy()
        if preset.jargon:
            is_word |= _JARGON_TAGS[vocabulary.tag]
        if not preset.literal:
            letter = (vocabulary.text.str.len_bytes() == 1).to_numpy()
            is_word &= ~letter & (vocabulary.tag != Tag.NUMBER) & ~vocabulary.classes["auxiliaries"]
        is_word[:STAND_INS] = False
        is_word[UNKNOWN_WORD:STAND_INS] = preset.jargon
        stop = vocabulary.among(preset.all_stop_words(), inflected=True)
        self._own = vocabulary.among([*preset.aliases, *preset.phrases], inflected=True)
        self._is_word = is_word & ~stop | self._own

    def find(
        self, tokens: Tokens, wanted: np.ndarray, silent: np.ndarray, parse: Parse | None
    ) -> Mentions:
        """The events that start at a wanted token. Silent tokens are in none, and negate none."""
        preset, wanted = self._preset, wanted & ~silent
        predicates = self._multiwords.predicates(tokens, wanted, parse)
        is_word = self._is_word.take(tokens.form) & ~self._names(tokens)
        # The paper counts "up" beside "give up".
        if preset.literal:
            inside = cover(len(tokens), predicates.first, predicates.last + 1)
            is_word |= inside & self._vocabulary.in_wordnet.take(tokens.form)
        else:
            is_word[predicates.last[tokens["particles"][predicates.last]]] = True
            is_word &= ~tokens.negates
        words = self._spelt(tokens, np.flatnonzero(is_word & wanted), parse)
        parts = [words, predicates, self._multiwords.compounds(tokens, wanted)]
        for part in parts:
            part.text = part.text.replace(preset.aliases)
        if parse and not preset.literal:
            parts += larger_events(parse, words, predicates)
        mentions = Mentions.joined(parts)
        if not preset.literal:
            negated = _under_negation(tokens, silent)
            at = np.flatnonzero(negated[mentions.first] | negated[mentions.last])
            mentions.text = mentions.text.scatter(at, "not " + mentions.text.gather(at))
        return mentions

    def _spelt(self, tokens: Tokens, at: np.ndarray, parse: Parse | None) -> Mentions:
        """Each word's lemma. Jargon stays as it is written."""
        size = tokens.end[at] - tokens.start[at]
        at = at[(tokens.form[at] >= STAND_INS) | (size > 1) & (size <= _LONGEST_JARGON)]
        form = tokens.form[at]
        text = self._vocabulary.text.gather(self._vocabulary.lemma[form])
        jargon = np.flatnonzero(form < STAND_INS)
        written = tokens.spans(tokens.start[at[jargon]], tokens.end[at[jargon]])
        folded = fold("\n".join(written)).split("\n")[: len(jargon)]
        text = text.scatter(jargon, pl.Series(folded, dtype=pl.String))
        if parse:
            text = text.zip_with(pl.Series(self._own[form]), parse.lemmas(at, text))
        return Mentions(at, at, text)

    def _names(self, tokens: Tokens) -> np.ndarray:
        level = self._vocabulary.name.take(tokens.form)
        names = level == Name.ALWAYS
        at = np.flatnonzero(tokens.titled & (level != Name.NEVER))
        # In a headline every longer word has a capital, which then tells nothing.
        plain = ~tokens.titled & ~tokens.tagged(Tag.NUMBER) & (tokens.end - tokens.start > 3)
        prose = Positions(plain).within(tokens.edges.last(at), tokens.edges.next(at))
        names[at] |= prose & ((level[at] == Name.CAPITALISED) | ~tokens.edge[at - 1])
        return names & ~self._own.take(tokens.form)


def _under_negation(tokens: Tokens, silent: np.ndarray) -> np.ndarray:
    """A negator governs the next predicate or noun, with its object: "did not wear a helmet"."""
    negator = np.flatnonzero(tokens.negates & ~silent)
    passed = tokens.among("auxiliaries", "to") | tokens["catenatives"] & following(tokens["to"])
    head = Positions(~(passed | tokens.tagged(Tag.ADVERB)) | silent).next(negator + 1)
    inside = (
        tokens.in_noun_phrase | tokens.tagged(Tag.ADVERB, Tag.PARTICLE) | tokens["alternatives"]
    )
    inside |= previous(tokens["alternatives"]) & ~tokens.tagged(Tag.MARK)
    end = Positions(~inside | silent).next(head + 1)
    # As a subject, "no rain" negates its verb too.
    before = tokens.tag[negator - 1]
    is_subject = tokens["nothings"][negator] & ~VERBS[before] & (before != Tag.PREPOSITION)
    end += is_subject & (tokens.tag[end] == Tag.FINITE)
    end = np.where(tokens.tagged(Tag.MARK, Tag.COORDINATOR)[head] | silent[head], head, end)
    return cover(len(tokens), negator, np.minimum(end, negator + _LONGEST_NEGATION))

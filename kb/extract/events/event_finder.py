"""The events among tokens: words, multiword expressions, and their negations."""

import numpy as np
import polars as pl

from kb.arrays import Positions, cover
from kb.extract.cues.preset import Preset
from kb.extract.events.lemmas import jargon_lemmas, lemmas_in_context
from kb.extract.events.mentions import Mentions
from kb.extract.events.multiwords import MultiwordFinder
from kb.extract.events.negation import under_negation
from kb.extract.events.parsed_events import larger_events
from kb.extract.text.grammar import Word
from kb.extract.text.parse import Parse
from kb.extract.text.tags import VERBS, Tag
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import STAND_INS, UNKNOWN_WORD, Name, Vocabulary

_JARGON_TAGS = (*VERBS, Tag.NOUN, Tag.ADJECTIVE)
# Anything longer is a hash or a web address.
_LONGEST_JARGON = 40
# A headline leaves "of" and "the" without a capital.
_LONGEST_SMALL_WORD = 3


class EventFinder:
    def __init__(self, preset: Preset, predicates: list[str], vocabulary: Vocabulary) -> None:
        self._preset, self._vocabulary = preset, vocabulary
        self._multiwords = MultiwordFinder(preset, predicates, vocabulary)
        is_word = vocabulary.in_wordnet.copy()
        if preset.jargon:
            is_word |= np.isin(vocabulary.tag, _JARGON_TAGS)
        if not preset.paper_rules:
            letter = (vocabulary.text.str.len_bytes() == 1).to_numpy()
            is_word &= ~letter & (vocabulary.tag != Tag.NUMBER) & ~vocabulary.is_in[Word.AUXILIARY]
        is_word[:STAND_INS] = False
        is_word[UNKNOWN_WORD:STAND_INS] = preset.jargon
        stop = vocabulary.among(preset.all_stop_words(), inflected=True)
        self._own = vocabulary.among([*preset.aliases, *preset.phrases], inflected=True)
        self._is_word = (is_word & ~stop) | self._own

    def find(
        self, tokens: Tokens, wanted: np.ndarray, silent: np.ndarray, parse: Parse | None
    ) -> Mentions:
        """The events that start at a wanted token. Silent tokens are in none, and negate none."""
        preset, wanted = self._preset, wanted & ~silent
        predicates = self._multiwords.predicates(tokens, wanted, parse)
        is_word = self._is_word.take(tokens.form) & ~self._names(tokens)
        # The paper counts "up" beside "give up".
        if preset.paper_rules:
            inside = cover(len(tokens), predicates.first, predicates.last + 1)
            is_word |= inside & self._vocabulary.in_wordnet.take(tokens.form)
        else:
            is_word[predicates.last[tokens.is_a(predicates.last, Word.PARTICLE)]] = True
            is_word &= ~tokens.negates
        words = self._spelt(tokens, np.flatnonzero(is_word & wanted), parse)
        parts = [words, predicates, self._multiwords.compounds(tokens, wanted)]
        for part in parts:
            part.text = part.text.replace(preset.aliases)
        if parse and not preset.paper_rules:
            parts += larger_events(parse, words, predicates)
        mentions = Mentions.joined(parts)
        if not preset.paper_rules:
            negated = under_negation(tokens, silent)
            at = np.flatnonzero(negated[mentions.first] | negated[mentions.last])
            mentions.text = mentions.text.scatter(at, "not " + mentions.text.gather(at))
        return mentions

    def _spelt(self, tokens: Tokens, at: np.ndarray, parse: Parse | None) -> Mentions:
        """Each word's lemma."""
        vocabulary = self._vocabulary
        size = tokens.end[at] - tokens.start[at]
        at = at[(tokens.form[at] >= STAND_INS) | ((size > 1) & (size <= _LONGEST_JARGON))]
        form = tokens.form[at]
        jargon = np.flatnonzero(form < STAND_INS)
        written = tokens.spans(tokens.start[at[jargon]], tokens.end[at[jargon]])
        lemma = vocabulary.lemma[form]
        if not self._preset.paper_rules:
            # A user's own word is read as it always is.
            lemma = np.where(self._own[form], lemma, lemmas_in_context(tokens, at))
        text = vocabulary.text.gather(lemma).scatter(jargon, jargon_lemmas(written, vocabulary))
        if parse and self._preset.paper_rules:
            text = text.zip_with(pl.Series(self._own[form]), parse.lemmas(at, text))
        return Mentions.of(at, at, text)

    def _names(self, tokens: Tokens) -> np.ndarray:
        level = self._vocabulary.name.take(tokens.form)
        names = level == Name.ALWAYS
        at = np.flatnonzero(tokens.titled & (level != Name.NEVER))
        # In a headline every longer word has a capital, which then tells nothing.
        longer = tokens.end - tokens.start > _LONGEST_SMALL_WORD
        plain = Positions(longer & ~tokens.titled & ~tokens.are(Tag.NUMBER))
        in_prose = plain.within(tokens.sentence_start(at), tokens.sentence_end(at))
        opens_sentence = tokens.edge[at - 1]
        names[at] |= in_prose & ((level[at] == Name.CAPITALISED) | ~opens_sentence)
        return names & ~self._own.take(tokens.form)

"""Events of several words: predicates such as "give up", and compounds such as "heart attack"."""

import numpy as np
import polars as pl

from kb.arrays import following, previous
from kb.extract.cues.preset import Preset
from kb.extract.events.mentions import Mentions
from kb.extract.text.grammar import Word
from kb.extract.text.parse import Parse
from kb.extract.text.phrase_matcher import PhraseMatcher, leftmost_longest
from kb.extract.text.tags import NOUN_PHRASE, VERBS, Tag
from kb.extract.text.tokens import NOWHERE, Tokens
from kb.extract.text.vocabulary import EDGE, STAND_INS, Vocabulary
from kb.resources import bundled_lines

# An object of more words than this seldom stands inside a phrasal verb.
_LONGEST_OBJECT = 4
_COMPOUND_FIRST = (Tag.NOUN, Tag.ADJECTIVE, Tag.GERUND, Tag.PARTICIPLE)
_COMPOUND_LAST = (Tag.NOUN, Tag.GERUND)
# The first token, last token and phrase of each match.
Found = tuple[np.ndarray, np.ndarray, np.ndarray]


def _spelt_out(predicate: str) -> list[str]:
    """A dictionary's "lose one's temper" as text has it."""
    for placeholder, words in (("one's", Word.POSSESSIVE), ("oneself", Word.REFLEXIVE)):
        if placeholder in predicate:
            return [predicate.replace(placeholder, word) for word in words.listed]
    return [predicate]


class MultiwordFinder:
    """The user's phrases are tried both ways, as predicates and as compounds."""

    def __init__(self, preset: Preset, predicates: list[str], vocabulary: Vocabulary) -> None:
        self._paper_rules, self._vocabulary = preset.paper_rules, vocabulary
        own = [text for text in (*preset.phrases, *preset.aliases) if " " in text]
        if not preset.paper_rules:
            # "Be late" is the event "late", and "have to" is none.
            stop_words = preset.all_stop_words()
            predicates = [
                predicate
                for predicate in predicates
                if not predicate.startswith("be ") and not stop_words.issuperset(predicate.split())
            ]
        spelt = [(text, name) for name in [*own, *predicates] for text in _spelt_out(name)]
        self._predicate_names = pl.Series([name for _, name in spelt], dtype=pl.String)
        self._predicates = vocabulary.matcher([text for text, _ in spelt])

        compounds = own + ([] if preset.paper_rules else bundled_lines("compounds.txt"))
        self._own, self._compound_names = len(own), pl.Series(compounds, dtype=pl.String)
        words, phrase = vocabulary.forms_of(compounds)
        known = np.bincount(phrase[words < STAND_INS], minlength=len(compounds))[phrase] == 0
        lemmas = vocabulary.lemma[words[known]]
        self._compounds = PhraseMatcher(lemmas, phrase[known], len(vocabulary))

    def predicates(self, tokens: Tokens, wanted: np.ndarray, parse: Parse | None) -> Mentions:
        verbs, is_verb = self._vocabulary.verb.take(tokens.form), tokens.are(*VERBS)
        if self._paper_rules:
            # The paper matches lemmas wherever they stand together.
            lemmas = np.where(is_verb, verbs, self._vocabulary.lemma.take(tokens.form))
            first, end, phrase = self._predicates.find(tokens.form, np.where(wanted, lemmas, EDGE))
            last = end - 1
        else:
            # "Back up": a "noun" before a sure particle is a verb, unless it has an article.
            described = previous(tokens.are(Tag.DETERMINER, Tag.ADJECTIVE))
            may_open = is_verb | (following(tokens.are(Tag.PARTICLE)) & ~described)
            openers = np.where(may_open & wanted, verbs, EDGE)
            is_particle = parse.particles() if parse else _particles(tokens)
            together = self._together(tokens, openers, is_particle)
            apart = self._apart(tokens, openers, is_particle, parse)
            first, last, phrase = map(np.append, together, apart)
        kept = np.flatnonzero((last > first) & wanted[last])
        kept = kept[leftmost_longest(first[kept], last[kept] + 1)]
        return Mentions.of(first[kept], last[kept], self._predicate_names.gather(phrase[kept]))

    def _together(self, tokens: Tokens, verbs: np.ndarray, is_particle: np.ndarray) -> Found:
        """As in "gave up" and "took a seat"."""
        first, end, phrase = self._predicates.find(tokens.form, verbs)
        last = end - 1
        # "Jogged on gravel".
        preposition = (last == first + 1) & tokens.is_a(last, Word.PARTICLE) & ~is_particle[last]
        # In "got to see", the "to" belongs to the verb after it.
        infinitive = tokens.is_a(last, Word.TO) & tokens.is_a(end, *VERBS)
        real = ~preposition & ~infinitive
        return first[real], last[real], phrase[real]

    def _apart(
        self, tokens: Tokens, verbs: np.ndarray, is_particle: np.ndarray, parse: Parse | None
    ) -> Found:
        """As in "called the parade off"."""
        particle = np.flatnonzero(is_particle & ~previous(tokens.are(*VERBS)))
        verb = parse.heads[particle] if parse else _verbs_before_objects(tokens, particle)
        phrase = self._predicates.lookup(verbs[verb], tokens.form[particle])
        listed = phrase >= 0
        return verb[listed], particle[listed], phrase[listed]

    def compounds(self, tokens: Tokens, wanted: np.ndarray) -> Mentions:
        lemmas = np.where(wanted, self._vocabulary.lemma.take(tokens.form), EDGE)
        first, end, phrase = self._compounds.find(lemmas)
        nominal = tokens.is_a(first, *_COMPOUND_FIRST) & tokens.is_a(end - 1, *_COMPOUND_LAST)
        is_own = phrase < self._own
        kept = np.flatnonzero((nominal | is_own) & (end - first > 1))
        kept = kept[leftmost_longest(first[kept], end[kept])]
        first, last, phrase = first[kept], end[kept] - 1, phrase[kept]
        names = self._compound_names.gather(phrase)
        # The list has "weight gaining", and the text "weight gain".
        shorter = names.str.ends_with("ing").to_numpy() & (phrase >= self._own)
        noun = self._vocabulary.text.gather(self._vocabulary.lemma[tokens.form[last]])
        spelt = self._vocabulary.text.gather(tokens.form[last])
        shorter &= ~spelt.str.contains("ings?$").to_numpy()
        names = (names.str.replace(r"\S+$", "") + noun).zip_with(pl.Series(shorter), names)
        return Mentions.of(first, last, names)


def _particles(tokens: Tokens) -> np.ndarray:
    """Particles, as against prepositions, which have an object: "jogged on gravel"."""
    has_object = following(tokens.in_noun_phrase | tokens.are(Tag.GERUND))
    return tokens.are(Word.PARTICLE) & (tokens.are(Tag.PARTICLE, Tag.ADVERB) | ~has_object)


def _verbs_before_objects(tokens: Tokens, particle: np.ndarray) -> np.ndarray:
    """The verb of "called the parade off". "Got a pen out of" has none."""
    verb = tokens.find_other_than(*NOUN_PHRASE).last(particle - 1)
    near = particle - (verb + 1) <= _LONGEST_OBJECT
    opens_phrase = tokens.is_a(particle + 1, Word.OF) & ~tokens.is_a(particle, Tag.PARTICLE)
    return np.where(near & ~opens_phrase & ~tokens.is_a(verb, Word.AUXILIARY), verb, NOWHERE)

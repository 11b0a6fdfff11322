"""Events of several words: predicates such as "give up", and compounds such as "heart attack"."""

import numpy as np
import polars as pl

from kb.arrays import Positions, following, previous
from kb.extract.cues.preset import Preset
from kb.extract.events.mentions import Mentions
from kb.extract.text.grammar import grammar
from kb.extract.text.parse import Parse
from kb.extract.text.phrase_matcher import PhraseMatcher, leftmost_longest
from kb.extract.text.tags import VERBS, Tag, tag_set
from kb.extract.text.tokens import Tokens
from kb.extract.text.vocabulary import STAND_INS, Vocabulary
from kb.resources import bundled_lines

# An object of more words than this seldom stands inside a phrasal verb.
_LONGEST_OBJECT = 4
_COMPOUND_FIRST = tag_set(Tag.NOUN, Tag.ADJECTIVE, Tag.GERUND, Tag.PARTICIPLE)
_COMPOUND_LAST = tag_set(Tag.NOUN, Tag.GERUND)


def _spelt_out(predicate: str) -> list[str]:
    """A dictionary's "lose one's temper" as text has it."""
    for placeholder, words in (("one's", "possessives"), ("oneself", "reflexives")):
        if placeholder in predicate:
            return [predicate.replace(placeholder, word) for word in grammar()[words]]
    return [predicate]


class MultiwordFinder:
    """The user's phrases are tried both ways, as predicates and as compounds."""

    def __init__(self, preset: Preset, predicates: list[str], vocabulary: Vocabulary) -> None:
        self._literal, self._vocabulary = preset.literal, vocabulary
        own = [text for text in (*preset.phrases, *preset.aliases) if " " in text]
        if not preset.literal:
            # "Be late" is the event "late", and "have to" is none.
            stop_words = preset.all_stop_words()
            predicates = [
                predicate
                for predicate in predicates
                if not predicate.startswith("be ") and not stop_words.issuperset(predicate.split())
            ]
        spelt = [(text, name) for name in [*own, *predicates] for text in _spelt_out(name)]
        self._predicate_names = pl.Series([name for _, name in spelt], dtype=pl.String)
        words, phrase = vocabulary.forms_of([text for text, _ in spelt])
        self._predicates = PhraseMatcher(words, phrase, len(vocabulary))

        compounds = own + ([] if preset.literal else bundled_lines("compounds.txt"))
        self._own, self._compound_names = len(own), pl.Series(compounds, dtype=pl.String)
        words, phrase = vocabulary.forms_of(compounds)
        known = np.bincount(phrase[words < STAND_INS], minlength=len(compounds))[phrase] == 0
        lemmas = vocabulary.lemma[words[known]]
        self._compounds = PhraseMatcher(lemmas, phrase[known], len(vocabulary))

    def predicates(self, tokens: Tokens, wanted: np.ndarray, parse: Parse | None) -> Mentions:
        vocabulary, is_verb = self._vocabulary, VERBS.take(tokens.tag)
        verbs = vocabulary.verb.take(tokens.form) * wanted
        if self._literal:
            # The paper matches lemmas wherever they stand together.
            heads = np.where(is_verb, verbs, vocabulary.lemma.take(tokens.form) * wanted)
            first, end, phrase = self._predicates.find(tokens.form, heads)
            last = end - 1
        else:
            # A "noun" before a sure particle is a verb, unless an article says otherwise.
            described = previous(tokens.tagged(Tag.DETERMINER, Tag.ADJECTIVE))
            heads = verbs * (is_verb | following(tokens.tagged(Tag.PARTICLE)) & ~described)
            first, last, phrase = self._grammatical(tokens, heads, is_verb, parse)
        kept = np.flatnonzero((last > first) & wanted[last])
        kept = kept[leftmost_longest(first[kept], last[kept] + 1)]
        return Mentions(first[kept], last[kept], self._predicate_names.gather(phrase[kept]))

    def _grammatical(
        self, tokens: Tokens, heads: np.ndarray, is_verb: np.ndarray, parse: Parse | None
    ) -> tuple[np.ndarray, ...]:
        """First token, last token and phrase of the predicates that are used as such."""
        first, end, phrase = self._predicates.find(tokens.form, heads)
        last = end - 1
        is_particle = parse.particles() if parse else _particles(tokens)
        whole = (last - first > 1) | ~tokens["particles"][last] | is_particle[last]
        # In "got to see", the "to" belongs to the verb after it.
        whole &= ~(tokens["to"][last] & is_verb[end])
        particle = np.flatnonzero(is_particle & ~previous(is_verb))
        verb = parse.heads[particle] if parse else _verbs_before_objects(tokens, particle)
        split = self._predicates.lookup(heads[verb], tokens.form[particle])
        both = zip((first, last, phrase), (verb, particle, split), strict=True)
        return tuple(np.append(together[whole], apart[split >= 0]) for together, apart in both)

    def compounds(self, tokens: Tokens, wanted: np.ndarray) -> Mentions:
        first, end, phrase = self._compounds.find(self._vocabulary.lemma.take(tokens.form) * wanted)
        nominal = _COMPOUND_FIRST[tokens.tag[first]] & _COMPOUND_LAST[tokens.tag[end - 1]]
        kept = np.flatnonzero((nominal | (phrase < self._own)) & (end - first > 1))
        kept = kept[leftmost_longest(first[kept], end[kept])]
        return Mentions(first[kept], end[kept] - 1, self._compound_names.gather(phrase[kept]))


def _particles(tokens: Tokens) -> np.ndarray:
    """Particles, as against prepositions, which have an object: "jogged on gravel"."""
    has_object = following(tokens.in_noun_phrase | tokens.tagged(Tag.GERUND))
    return tokens["particles"] & (tokens.tagged(Tag.PARTICLE, Tag.ADVERB) | ~has_object)


def _verbs_before_objects(tokens: Tokens, particle: np.ndarray) -> np.ndarray:
    """The verb of "called the parade off", or an edge. "Got a pen out of" has none."""
    verb = Positions(~tokens.in_noun_phrase).last(particle - 1)
    near = (particle - verb - 1 <= _LONGEST_OBJECT) & ~tokens["auxiliaries"][verb]
    return verb * (near & (~tokens["of"][particle + 1] | (tokens.tag[particle] == Tag.PARTICLE)))

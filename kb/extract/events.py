"""The events among tokens: words, multiword predicates, noun compounds, and their negations."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.extract.columns import Places, cover, following, previous
from kb.extract.phrases import PhraseMatcher, leftmost_longest
from kb.extract.preset import Preset, bundled_lines, grammar
from kb.extract.stance import negators
from kb.extract.tags import NOUN_PHRASE, VERBS, Tag
from kb.extract.tokens import Tokens
from kb.extract.vocabulary import STAND_INS, UNKNOWN_WORD, Name, Vocabulary
from kb.spelling import fold

NEGATION = "not "
# An object of more words than this seldom stands inside a phrasal verb.
_LONGEST_OBJECT = 4
_LONGEST_JARGON = 40


@dataclass
class Mentions:
    """Events, each with its first and last token."""

    first: np.ndarray
    last: np.ndarray
    text: pl.Series

    @classmethod
    def joined(cls, parts: list["Mentions"]) -> "Mentions":
        first = np.concatenate([part.first for part in parts])
        order = np.argsort(first, kind="stable")
        last = np.concatenate([part.last for part in parts])
        return cls(first[order], last[order], pl.concat([p.text for p in parts]).gather(order))


def _spelt_out(predicate: str) -> list[str]:
    """ "Lose one's temper" as text has it."""
    for placeholder, words in (("one's", "possessives"), ("oneself", "reflexives")):
        if placeholder in predicate.split():
            return [predicate.replace(placeholder, word) for word in grammar()[words]]
    return [predicate]


class EventFinder:
    def __init__(self, preset: Preset, predicates: list[str], vocabulary: Vocabulary) -> None:
        self._preset, self._vocabulary = preset, vocabulary
        self.stop_words = preset.all_stop_words()
        listed = vocabulary.among(self.stop_words)
        self._stop = (
            listed
            | listed[vocabulary.lemma]
            | vocabulary.classes["auxiliaries"] & (not preset.literal)
        )

        # The user's phrases that open with a verb also match inflected and split, as MWPs do.
        own = preset.phrases + [alias for alias in preset.aliases if " " in alias]
        if not preset.literal:
            predicates = [
                p
                for p in predicates
                if not p.startswith("be ") and not self.stop_words.issuperset(p.split())
            ]
        spelt = [(text, name) for name in [*own, *predicates] for text in _spelt_out(name)]
        self._predicate_names = self._aliased(
            pl.Series([name for _, name in spelt], dtype=pl.String)
        )
        words, phrase = vocabulary.forms_of([text for text, _ in spelt])
        self._predicates = PhraseMatcher(words, phrase, len(vocabulary))

        compounds = own + ([] if preset.literal else bundled_lines("compounds.txt"))
        self._own = len(own)
        self._compound_names = self._aliased(pl.Series(compounds, dtype=pl.String))
        words, phrase = vocabulary.forms_of(compounds)
        known = np.bincount(phrase[words < STAND_INS], minlength=len(compounds))[phrase] == 0
        self._compounds = PhraseMatcher(
            vocabulary.lemma[words[known]], phrase[known], len(vocabulary)
        )

        self._wanted = vocabulary.among(
            [*preset.aliases, *(p for p in preset.phrases if " " not in p)], inflected=True
        )
        self._is_word = (vocabulary.in_wordnet | self._wanted) & ~self._stop
        if preset.jargon:
            spelling = vocabulary.text.str.contains("^[a-z0-9].").to_numpy()
            self._is_word |= (
                spelling
                & ~self._stop
                & np.isin(
                    vocabulary.tag,
                    [
                        Tag.NOUN,
                        Tag.ADJECTIVE,
                        Tag.GERUND,
                        Tag.PARTICIPLE,
                        Tag.FINITE,
                        Tag.INFINITIVE,
                    ],
                )
            )
            self._is_word[UNKNOWN_WORD:STAND_INS] = True
        if not preset.literal:
            self._is_word &= (vocabulary.text.str.len_bytes() != 1).to_numpy() & (
                vocabulary.tag != Tag.NUMBER
            ) | self._wanted

    def _aliased(self, events: pl.Series) -> pl.Series:
        return events.replace(self._preset.aliases) if self._preset.aliases else events

    def find(
        self,
        tokens: Tokens,
        wanted: np.ndarray,
        silent: np.ndarray,
        reading: "Reading | None" = None,
    ) -> Mentions:
        """The events that start at a wanted token."""
        wanted = wanted & ~silent
        predicates = self._find_predicates(tokens, wanted, silent, reading)
        compounds = self._find_compounds(tokens, wanted)
        is_word = self._is_word.take(tokens.form) & ~self._names(tokens)
        # The paper counts "up" beside "give up".
        if self._preset.literal:
            inside = cover(len(tokens), predicates.first, predicates.last + 1)
            is_word |= inside & self._vocabulary.in_wordnet.take(tokens.form)
        else:
            is_word[predicates.last[tokens["particles"][predicates.last]]] = True
            is_word &= ~negators(tokens)
        at = np.flatnonzero(is_word & wanted)
        words = self._spell(tokens, at, reading)
        parts = [words, predicates, compounds]
        if reading:
            parts += reading.larger_events(words, predicates, compounds)
        mentions = Mentions.joined(parts)
        if not self._preset.literal:
            negated = _under_negation(tokens, silent)[mentions.first]
            at = np.flatnonzero(negated)
            mentions.text = mentions.text.scatter(at, NEGATION + mentions.text.gather(at))
        return mentions

    def _spell(self, tokens: Tokens, at: np.ndarray, reading: "Reading | None") -> Mentions:
        form = tokens.form[at]
        text = self._vocabulary.text.gather(self._vocabulary.lemma[form])
        unknown = np.flatnonzero(form < STAND_INS)
        spans = zip(
            tokens.start[at[unknown]].tolist(), tokens.end[at[unknown]].tolist(), strict=True
        )
        text = text.scatter(
            unknown, pl.Series([fold(tokens.text[a:b]) for a, b in spans], dtype=pl.String)
        )
        if reading:
            text = reading.lemmas(at, text)
        short = (
            text.str.len_chars().is_between(1 if self._preset.literal else 2, _LONGEST_JARGON)
        ).to_numpy()
        return Mentions(at[short], at[short], self._aliased(text.filter(short)))

    def _names(self, tokens: Tokens) -> np.ndarray:
        level = self._vocabulary.name.take(tokens.form)
        names = level == Name.ALWAYS
        at = np.flatnonzero(tokens.titled & (level != Name.NEVER))
        # In a headline every word has a capital, which then tells nothing.
        plain = Places(
            ~tokens.titled & ~tokens.tagged(Tag.MARK, Tag.NUMBER) & (tokens.end - tokens.start > 3)
        )
        prose = plain.within(tokens.edges.last(at), tokens.edges.next(at))
        names[at] |= prose & ((level[at] == Name.CAPITALISED) | ~tokens.edge[at - 1])
        return names & ~self._wanted.take(tokens.form)

    def _find_predicates(
        self, tokens: Tokens, wanted: np.ndarray, silent: np.ndarray, reading: "Reading | None"
    ) -> Mentions:
        vocabulary, tag = self._vocabulary, tokens.tag
        is_verb = VERBS.take(tag)
        heads = np.where(
            is_verb, vocabulary.verb.take(tokens.form), vocabulary.lemma.take(tokens.form)
        )
        if not self._preset.literal:
            # A tagger's "noun" before a sure particle is a verb, unless an article says otherwise.
            mistaken = following(tag == Tag.PARTICLE) & ~previous(
                tokens.tagged(Tag.DETERMINER, Tag.ADJECTIVE)
            )
            heads = vocabulary.verb.take(tokens.form) * (is_verb | mistaken)
        first, end, phrase = self._predicates.find(tokens.form, heads * wanted)
        last = end - 1
        if not self._preset.literal:
            is_particle = reading.particles(tokens) if reading else _particles(tokens)
            plain = (last - first > 1) | ~tokens["particles"][last] | is_particle[last]
            # In "went to work" and "got to see", a last "to" belongs to the verb after it.
            plain &= ~(tokens["to"][last] & VERBS[tag[end]])
            particle = np.flatnonzero(is_particle & ~previous(is_verb))
            verb = reading.heads[particle] if reading else _verbs_before_objects(tokens, particle)
            split = self._predicates.lookup(heads[verb] * wanted[verb], tokens.form[particle])
            first = np.append(first[plain], verb[split >= 0])
            last = np.append(last[plain], particle[split >= 0])
            phrase = np.append(phrase[plain], split[split >= 0])
        kept = np.flatnonzero((last > first) & ~silent[last])
        kept = kept[leftmost_longest(first[kept], last[kept] + 1)]
        return Mentions(first[kept], last[kept], self._predicate_names.gather(phrase[kept]))

    def _find_compounds(self, tokens: Tokens, wanted: np.ndarray) -> Mentions:
        lemmas = self._vocabulary.lemma.take(tokens.form)
        first, end, phrase = self._compounds.find(lemmas * wanted)
        nominal = np.isin(tokens.tag[end - 1], [Tag.NOUN, Tag.GERUND]) & np.isin(
            tokens.tag[first], [Tag.NOUN, Tag.ADJECTIVE, Tag.GERUND, Tag.PARTICIPLE]
        )
        # An inflected first word belongs to another phrase: "hearts attack".
        kept = np.flatnonzero((nominal | (phrase < self._own)) & (end - first > 1))
        kept = kept[leftmost_longest(first[kept], end[kept])]
        return Mentions(first[kept], end[kept] - 1, self._compound_names.gather(phrase[kept]))


def _particles(tokens: Tokens) -> np.ndarray:
    """Particles, as against prepositions, which have an object: "jogged on gravel"."""
    has_object = following(tokens.in_noun_phrase() | tokens.tagged(Tag.GERUND))
    return tokens["particles"] & (tokens.tagged(Tag.PARTICLE, Tag.ADVERB) | ~has_object)


def _verbs_before_objects(tokens: Tokens, particle: np.ndarray) -> np.ndarray:
    """The verb of "called the parade off", or an edge."""
    verb = Places(~NOUN_PHRASE.take(tokens.tag)).last(particle - 1)
    near = (particle - verb - 1 <= _LONGEST_OBJECT) & ~tokens["auxiliaries"][verb]
    return verb * (
        near & ~following(tokens["of"])[particle] | near & (tokens.tag[particle] == Tag.PARTICLE)
    )


def _under_negation(tokens: Tokens, silent: np.ndarray) -> np.ndarray:
    """A negator governs the next predicate or noun, with its object: "did not wear a helmet"."""
    negator = np.flatnonzero(negators(tokens) & ~silent)
    passed = tokens["auxiliaries"] | tokens["to"] | tokens["catenatives"] & following(tokens["to"])
    head = Places(~(passed | tokens.tagged(Tag.ADVERB)) | silent).next(negator + 1)
    alternative = tokens.tagged(Tag.COORDINATOR) & tokens["alternatives"]
    inside = tokens.in_noun_phrase() | tokens.tagged(Tag.ADVERB, Tag.PARTICLE) | alternative
    inside |= previous(alternative) & ~tokens.tagged(Tag.MARK)
    end = Places(~inside | silent).next(head + 1)
    end = np.where(tokens.tagged(Tag.MARK, Tag.COORDINATOR)[head] | silent[head], head, end)
    return cover(len(tokens), negator, np.minimum(end, negator + 12))

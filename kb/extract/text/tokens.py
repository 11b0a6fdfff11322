"""Passages as one row of tokens, with an edge between sentences and two between paragraphs."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from kb.arrays import Positions, following, previous
from kb.extract.text import tagger
from kb.extract.text.tags import NOUN_PHRASE, Tag, tag_set
from kb.extract.text.vocabulary import EDGE, STAND_INS, UNKNOWN_NUMBER, Vocabulary
from kb.extract.text.words import Words, is_digit, is_letter, split_words

# Rules look this far past a token without checking for the end of the row.
MARGIN = 4
_UNFINISHED = tag_set(Tag.DETERMINER, Tag.PREPOSITION, Tag.COORDINATOR, Tag.SUBORDINATOR, Tag.MARK)


@dataclass
class Tokens:
    text: str
    vocabulary: Vocabulary
    # Offsets into the text. An edge is empty, and stands where the next sentence starts.
    start: np.ndarray
    end: np.ndarray
    form: np.ndarray
    tag: np.ndarray
    # The first letter alone is a capital.
    titled: np.ndarray
    line_breaks: np.ndarray

    def __len__(self) -> int:
        return len(self.form)

    def __getitem__(self, name: str) -> np.ndarray:
        """Which tokens are in one of the classes of data/grammar.toml."""
        plane, bit = self.vocabulary.class_bits[name]
        return self._planes[plane] & bit != 0

    def among(self, *names: str) -> np.ndarray:
        return reduce(np.logical_or, map(self.__getitem__, names))

    def tagged(self, *tags: Tag) -> np.ndarray:
        return reduce(np.logical_or, [self.tag == int(tag) for tag in tags])

    def retag(self, at: np.ndarray, tags: np.ndarray) -> None:
        self.tag[at] = tags
        for stale in ("in_noun_phrase", "_not_adverbs"):
            self.__dict__.pop(stale, None)

    def past_adverbs(self, at: np.ndarray) -> np.ndarray:
        """The last token that is no adverb, at or before each place."""
        return self._not_adverbs.last(at)

    def spans(self, start: np.ndarray, end: np.ndarray) -> list[str]:
        """Pieces of the text, each on one line."""
        text = self._one_line
        return [text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]

    @cached_property
    def _planes(self) -> np.ndarray:
        return np.ascontiguousarray(self.vocabulary.class_planes.take(self.form, axis=0).T)

    @cached_property
    def _one_line(self) -> str:
        return self.text.replace("\n", " ")

    @cached_property
    def _not_adverbs(self) -> Positions:
        return Positions(~self.tagged(Tag.ADVERB))

    @cached_property
    def edge(self) -> np.ndarray:
        return self.form == EDGE

    @cached_property
    def edges(self) -> Positions:
        return Positions(self.edge)

    @cached_property
    def in_noun_phrase(self) -> np.ndarray:
        return self.tagged(*NOUN_PHRASE)

    @cached_property
    def attached(self) -> np.ndarray:
        """No space stands before it, as with "'s"."""
        return self.start == previous(self.end)

    @cached_property
    def negates(self) -> np.ndarray:
        """The "not" of "not only" does not; "failed to" does."""
        plain = self["negators"] & ~following(self["limiters"])
        return plain | self["failures"] & following(self["to"])


def _is_capital(codes: np.ndarray) -> np.ndarray:
    return (codes - np.uint32(ord("A")) < 26) | (codes - np.uint32(ord("À")) < 31)


def _abbreviating(
    vocabulary: Vocabulary, words: Words, form: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """Which of the full stops at these places do not end their sentence."""
    classes, folded = vocabulary.classes, words.folded
    before, after = form[at - 1], form.take(at + 1, mode="clip")
    next_start = words.start.take(at + 1, mode="clip")
    word_end = words.end[at - 1]
    initial = is_letter(folded[word_end - 1]) & ~is_letter(folded[word_end - 2])
    initial &= ~is_digit(folded[word_end - 2]) & (folded[word_end - 2] != ord("'"))
    numeric = classes["numeric_abbreviations"][before] & (
        (form.take(at - 2, mode="wrap") == UNKNOWN_NUMBER) | (after == UNKNOWN_NUMBER)
    )
    capital = _is_capital(words.codes[next_start])
    shouted = _is_capital(words.codes[next_start + 1])
    common = (after >= STAND_INS) & ~vocabulary.proper[after] & (vocabulary.name[after] == 0)
    function_word = np.isin(vocabulary.tag[after], [Tag.DETERMINER, Tag.PRONOUN])
    opens_sentence = capital & np.where(shouted, function_word, common)
    doubtful = (classes["abbreviations"][before] | initial | numeric) & ~opens_sentence
    # With no space after it, only a capital makes it an end: "example.com", "left.Then".
    joined = (next_start == words.end[at]) & (
        is_letter(folded[next_start]) | is_digit(folded[next_start])
    )
    attached = word_end == words.start[at]
    return attached & (classes["titles"][before] | doubtful) | (joined & ~capital)


def _line_breaks(words: Words) -> np.ndarray:
    """How many line breaks stand before each word."""
    after_break = np.searchsorted(words.start, np.flatnonzero(words.folded == ord("\n")))
    return np.bincount(after_break, minlength=len(words.start) + 1)[:-1]


def tokenize(text: str, vocabulary: Vocabulary) -> Tokens:
    """Quotes, number signs, and full stops that only abbreviate, are left out."""
    words, classes = split_words(text), vocabulary.classes
    form = vocabulary.look_up(words)
    breaks = _line_breaks(words)
    titled = _is_capital(words.codes.take(words.start))
    capitals = np.flatnonzero(titled)
    titled[capitals] = ~_is_capital(words.codes[words.start[capitals] + 1])

    terminal, dropped = classes["terminals"].take(form), classes["ignored"].take(form)
    stops = np.flatnonzero(terminal)
    stops = stops[(words.folded[words.start[stops]] == ord(".")) & (stops > 0)]
    inner_stops = stops[_abbreviating(vocabulary, words, form, stops)]
    terminal[inner_stops], dropped[inner_stops] = False, True
    # A sentence keeps the marks that follow its full stop without a space.
    trailing = (terminal | dropped | classes["closers"].take(form)) & (
        words.start == previous(words.end)
    )
    for _ in range(3):
        terminal |= trailing & previous(terminal)
    opens = previous(terminal & ~following(trailing))

    # A hard-wrapped line goes on. One that opens with a capital on a common word does not.
    lines = np.flatnonzero(breaks == 1)
    first, last = form[lines], form[lines - 1]
    common = titled[lines] & (first >= STAND_INS) & ~vocabulary.proper[first]
    common &= (vocabulary.name[first] == 0) & (words.end[lines] - words.start[lines] > 1)
    fresh = common | (words.codes[words.start[lines]] == ord("A")) & titled[lines]
    opens[lines] |= fresh & ~_UNFINISHED[vocabulary.tag[last]] | classes["bullets"][first]

    edges = np.where(breaks > 1, 2, opens)
    edges[:1] = MARGIN
    sizes = edges + ~dropped
    places = np.cumsum(sizes) - 1
    size = int(sizes.sum()) + MARGIN
    source = np.append(np.repeat(np.arange(len(form)), sizes), np.full(MARGIN, len(form)))
    real = np.zeros(size, bool)
    real[places[~dropped]] = True
    start = np.append(words.start, len(text)).take(source)
    forms = np.append(form, EDGE).take(source) * real
    end = np.where(real, np.append(words.end, 0).take(source), start)
    titles = np.append(titled, False).take(source) & real
    return Tokens(
        text,
        vocabulary,
        start,
        end,
        forms,
        tagger.tag(vocabulary, forms),
        titles,
        np.flatnonzero(words.folded == ord("\n")),
    )

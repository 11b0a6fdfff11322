"""Finding the few sentences that may hold a cue, without cutting the rest into words."""

from functools import cache

import numpy as np
import polars as pl

from kb.arrays import cover, following, previous
from kb.extract.cues.passages import PARAGRAPH_BREAK, Passages
from kb.extract.cues.prefilter import LOOK_BACK, Prefilter
from kb.extract.text.grammar import Word
from kb.extract.text.words import is_digit

# In UTF-8, an accented letter starts with a byte from here on. Quotes and dashes start with 0xE2.
_FIRST_LEAD_BYTE, _PUNCTUATION_LEAD_BYTE = 0xC3, 0xE2
# That one character takes in UTF-8.
_MOST_BYTES = 4
# Five bits hold a letter as 1 to 26, or 0 for any other byte.
_LETTER_BITS = 5


def sift(texts: pl.Series, prefilter: Prefilter) -> Passages:
    sentences = _Sentences(texts)
    wanted = sentences.count(prefilter.anchor) > 0
    # Which sentences stay in one passage with the sentence before them.
    linked = np.zeros_like(wanted)
    if prefilter.verb:
        verbs = sentences.count(prefilter.verb)
        wanted |= verbs > 1
        for verb, anchor in prefilter.verb_and_anchor:
            wanted |= sentences.holding(
                verb, among=sentences.holding(anchor, (verbs == 1) & ~wanted)
            )
        # "He slipped. He fell."
        verb_follows = following((verbs > 0) & sentences.after_full_stop)
        linked |= previous(sentences.holding(prefilter.leading, (verbs > 0) & verb_follows))
    wanted |= linked | following(linked)

    # "This caused a leak" brings the sentence before it along, unless it opens a paragraph.
    linked |= sentences.holding(prefilter.linking, wanted & sentences.after_full_stop)
    linked |= sentences.shortly_before(sentences.holding(prefilter.looking_back, wanted), LOOK_BACK)
    wanted |= linked | following(linked)
    first, last = np.flatnonzero(wanted & ~linked), np.flatnonzero(wanted & ~following(linked))
    return sentences.passages(first, last)


class _Sentences:
    """All the texts as one run of bytes, cut where a sentence ends beyond doubt.

    The other ends are found later, among the words.
    """

    def __init__(self, texts: pl.Series) -> None:
        # A last, empty text puts a paragraph break after every real one.
        self._whole = pl.concat([texts, pl.Series([""])]).str.join(PARAGRAPH_BREAK)
        self._bytes = data = np.frombuffer(self._whole.cast(pl.Binary).item(), np.uint8)
        sizes = texts.str.len_bytes().to_numpy().astype(np.int64) + len(PARAGRAPH_BREAK)
        self._document_starts = np.cumsum(sizes) - sizes
        self._line_breaks = np.flatnonzero(data == ord("\n"))

        stops = np.flatnonzero(data == ord("."))
        stops = stops[data[stops + 1] <= ord(" ")]
        stops = stops[~_abbreviation_endings().take(_endings(data, stops))]
        # Nor is the stop of "1." or "12." sure, which may number the items of a list.
        digit = [is_digit(data.take(stops - back, mode="wrap")) for back in (1, 2, 3)]
        stops = stops[~(digit[0] & ~(digit[1] & digit[2]))]
        paragraphs = self._line_breaks[:-1][np.diff(self._line_breaks) == 1]
        ends = np.sort(np.concatenate([[-1], stops, paragraphs]), kind="stable")
        self._starts = np.append(ends + 1, len(data))
        self.after_full_stop = np.append(False, data[ends[1:]] == ord("."))
        leads = np.flatnonzero(data >= _FIRST_LEAD_BYTE)
        self._accented = np.unique(self._sentence_at(leads[data[leads] != _PUNCTUATION_LEAD_BYTE]))
        self._without_accents = _without_accents(self.texts(self._accented))

    def _sentence_at(self, offsets: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._starts, offsets, side="right") - 1

    def count(self, pattern: str) -> np.ndarray:
        """How many matches end in each sentence."""
        # Polars reports only a pattern's first match, but splitting at them all tells their ends.
        pieces = pl.lit(self._whole).str.split(pattern, literal=False, inclusive=True).explode()
        sizes = pl.select(pieces.str.len_bytes()).to_series().to_numpy()
        ends = np.cumsum(sizes[:-1], dtype=np.int64) - 1
        counts = np.bincount(self._sentence_at(ends), minlength=len(self.after_full_stop))
        # A word may be written with accents, which the tokenizer takes off.
        counts[self._accented] = self._without_accents.str.count_matches(pattern)
        return counts

    def holding(self, pattern: str | None, among: np.ndarray) -> np.ndarray:
        """Which of the marked sentences match."""
        holds, at = np.zeros_like(among), np.flatnonzero(among)
        if pattern:
            holds[at] = self.texts(at).str.contains(pattern)
            accented = among[self._accented]
            holds[self._accented[accented]] = self._without_accents.filter(accented).str.contains(
                pattern
            )
        return holds

    def shortly_before(self, marked: np.ndarray, characters: int) -> np.ndarray:
        """The sentences to link so that each marked one has this much of its document before it."""
        last = np.flatnonzero(marked)
        start = self._starts[last]
        document = np.searchsorted(self._document_starts, start + 1, side="right") - 1
        reach = np.maximum(start - characters * _MOST_BYTES, self._document_starts[document])
        return cover(len(marked), self._sentence_at(reach) + 1, last + 1)

    def texts(self, first: np.ndarray, last: np.ndarray | None = None) -> pl.Series:
        """These sentences, or the runs from each first to its last."""
        start, end = self._starts[first], self._starts[(first if last is None else last) + 1]
        if not len(start):
            return pl.Series(dtype=pl.String)
        places = pl.DataFrame({"start": start, "size": end - start})
        sliced = pl.lit(self._whole).cast(pl.Binary).bin.slice(pl.col("start"), pl.col("size"))
        return places.select(sliced.cast(pl.String)).to_series()

    def passages(self, first: np.ndarray, last: np.ndarray) -> Passages:
        start = self._starts[first]
        # A document's first sentence opens with the last byte of the break before it.
        document = np.searchsorted(self._document_starts, start + 1, side="right") - 1
        lines = np.searchsorted(self._line_breaks, [start, self._document_starts[document]])
        return Passages.of(self.texts(first, last), document, lines[0] - lines[1])


def _without_accents(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")


def _endings(data: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The three bytes before each place as one small number, whatever their case."""
    letter_numbers = np.zeros(256, np.uint16)
    for first in (ord("a"), ord("A")):
        letter_numbers[first : first + 26] = range(1, 27)
    ending = np.zeros(len(at), np.uint16)
    for back in (1, 2, 3):
        ending = (ending << _LETTER_BITS) | letter_numbers.take(data.take(at - back, mode="wrap"))
    return ending


@cache
def _abbreviation_endings() -> np.ndarray:
    """For each ending, whether a full stop after it may belong to an abbreviation."""
    doubtful = np.zeros([1 << _LETTER_BITS] * 3, bool)
    doubtful[1:, 0, :] = True  # an initial: a letter with none before it
    for kind in (Word.ABBREVIATION, Word.TITLE, Word.NUMERIC_ABBREVIATION):
        words = np.frombuffer("".join(f" {word}\n" for word in kind.listed).encode(), np.uint8)
        doubtful.flat[_endings(words, np.flatnonzero(words == ord("\n")))] = True
    return doubtful.ravel()

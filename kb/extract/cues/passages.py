"""Finding the few sentences that may hold a cue, without cutting the rest into words."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.arrays import following
from kb.extract.cues.prefilter import Triggers
from kb.extract.cues.preset import Preset
from kb.extract.text.grammar import grammar

PARAGRAPH_BREAK = "\n\n"


@dataclass
class Passages:
    """Runs of whole sentences, laid end to end with a paragraph break after each."""

    text: str
    start: np.ndarray
    document: np.ndarray
    # How many line breaks stand before each passage in its document.
    line: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series, document: np.ndarray, line: np.ndarray) -> "Passages":
        text = texts.str.join(PARAGRAPH_BREAK).item() + PARAGRAPH_BREAK
        # Composed, an accented letter is one character, as the tokenizer expects.
        if not unicodedata.is_normalized("NFC", text):
            texts = texts.str.normalize("NFC")
            text = texts.str.join(PARAGRAPH_BREAK).item() + PARAGRAPH_BREAK
        sizes = texts.str.len_chars().to_numpy().astype(np.int64) + len(PARAGRAPH_BREAK)
        return cls(text, np.cumsum(sizes) - sizes, document, line)

    def documents_at(self, offsets: np.ndarray) -> np.ndarray:
        return self.document[np.searchsorted(self.start, offsets, "right") - 1].astype(np.uint32)

    def lines_at(self, offsets: np.ndarray, line_breaks: np.ndarray) -> np.ndarray:
        passage = np.searchsorted(self.start, offsets, "right") - 1
        before = np.searchsorted(line_breaks, [offsets, self.start[passage]])
        return (self.line[passage] + before[0] - before[1]).astype(np.uint32)


def _endings(data: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The three bytes before each place as one small number, whatever their case."""
    ending = np.zeros(len(at), np.uint16)
    for back in (1, 2, 3):
        letter = (data.take(at - back, mode="wrap") | np.uint8(0x20)) - np.uint8(ord("a") - 1)
        ending <<= 5
        ending |= letter * (letter <= 26)
    return ending


def _abbreviation_endings() -> np.ndarray:
    """Whether a full stop may follow an abbreviation, by the three bytes before it."""
    doubtful = np.zeros((32, 32, 32), bool)
    doubtful[1:, 0, :] = True  # an initial
    for name in ("abbreviations", "titles", "numeric_abbreviations"):
        words = np.frombuffer("".join(f" {word}\n" for word in grammar()[name]).encode(), np.uint8)
        doubtful.flat[_endings(words, np.flatnonzero(words == ord("\n")))] = True
    return doubtful.ravel()


class PassageFinder:
    def __init__(self, preset: Preset) -> None:
        self._triggers = Triggers.of(preset)
        self._doubtful = _abbreviation_endings()

    def _sure_breaks(self, data: np.ndarray) -> np.ndarray:
        """Where a sentence ends beyond doubt. The other ends are found among the words."""
        byte, next_byte = data[: -len(PARAGRAPH_BREAK)], data[1:-1]
        stops = np.flatnonzero(
            (byte == ord(".")) & (next_byte <= ord(" ")) | (byte == ord("\n")) & (next_byte == byte)
        )
        sure = ~self._doubtful.take(_endings(data, stops)) | (data.take(stops) == ord("\n"))
        return np.concatenate([[0], stops[sure] + 1, [len(data) - 1, len(data)]])

    def find(self, texts: pl.Series) -> Passages:
        triggers = self._triggers
        # A last, empty text puts a paragraph break after every real one.
        whole = pl.concat([texts, pl.Series([""])]).str.join(PARAGRAPH_BREAK)
        # Polars reports only a pattern's first match, but splitting at them all tells their ends.
        pieces = pl.lit(whole).str.split(triggers.anchor, literal=False, inclusive=True).explode()
        sizes = pl.select(pieces.str.len_bytes()).to_series().to_numpy()
        hits = np.cumsum(sizes[:-1], dtype=np.int64) - 1
        if not len(hits):
            return Passages.of(texts[:0], hits, hits)
        data = whole.cast(pl.Binary).item()
        codes = np.frombuffer(data, np.uint8)
        breaks = self._sure_breaks(codes)

        def stretches(first: np.ndarray, last: np.ndarray) -> pl.Series:
            start = breaks[first]
            places = pl.DataFrame({"start": start, "size": breaks[last + 1] - start})
            sliced = pl.lit(whole).cast(pl.Binary).bin.slice(pl.col("start"), pl.col("size"))
            return places.select(sliced.cast(pl.String)).to_series()

        found = np.unique(np.searchsorted(breaks, hits, side="right") - 1)
        wanted, linked = np.zeros((2, len(breaks)), bool)
        wanted[found] = True
        if triggers.linking:
            found = found[codes[breaks[found] - 1] == ord(".")]  # not the first of a paragraph
            linked[found] = stretches(found, found).str.contains(triggers.linking)
            wanted |= following(linked)
        first, last = np.flatnonzero(wanted & ~linked), np.flatnonzero(wanted & ~following(linked))
        # A passage may open with the last byte of the break before its document.
        ends = np.cumsum(texts.str.len_bytes().to_numpy() + len(PARAGRAPH_BREAK), dtype=np.int64)
        document = np.searchsorted(ends, breaks[first] + 2)
        line_breaks = np.flatnonzero(codes == ord("\n"))
        before = np.searchsorted(line_breaks, [breaks[first], np.append(0, ends)[document]])
        return Passages.of(stretches(first, last), document, before[0] - before[1])

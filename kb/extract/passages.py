"""Finding the few sentences that may hold a cue, without cutting the rest into words."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.extract.columns import following
from kb.extract.preset import Cues, Preset, grammar
from kb.extract.templates import Template

PARAGRAPH_BREAK = "\n\n"
_WORD_EDGE = r"(?-u:\b)"


@dataclass
class Passages:
    """Runs of whole sentences, laid end to end with a paragraph break after each."""

    text: str
    start: np.ndarray
    document: np.ndarray

    @classmethod
    def of(cls, texts: list[str], document: np.ndarray) -> "Passages":
        # Composed, an accented letter is one character, as the tokenizer expects.
        texts = [unicodedata.normalize("NFC", text) for text in texts]
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + len(PARAGRAPH_BREAK)
        return cls(PARAGRAPH_BREAK.join([*texts, ""]), np.cumsum(sizes) - sizes, document)

    def documents_at(self, offsets: np.ndarray) -> np.ndarray:
        return self.document[np.searchsorted(self.start, offsets, "right") - 1].astype(np.uint32)


def _any_of(phrases: Iterable[str]) -> str:
    """A pattern for Polars, whose engine takes linear time. Words are escaped, so cues are data."""
    patterns = set()
    for phrase in phrases:
        # The tokenizer folds apostrophes and dashes, so any mark may stand for one.
        words = re.findall(r"[a-z0-9]+|[^a-z0-9\s]", phrase.strip(", "))
        escaped = (word if word.isalnum() and word.isascii() else r"\S" for word in words)
        patterns.add(r"\s*".join(escaped))
    return "|".join(sorted(filter(None, patterns), reverse=True))


def _triggers(template: Template, cues: Cues, preset: Preset) -> str:
    """What must be in the text for a template to match."""

    def spelt_out(guard: list[str]) -> list[str]:
        words = preset.listed(guard)
        plain = all(word.isalpha() and word.islower() for word in words)
        return words if plain and not cues.noun else []

    pattern = f"(?:{_any_of(template.anchors)})"
    if after := spelt_out(cues.after):
        plurals = [word.removesuffix("y") + "ies" for word in after if word.endswith("y")]
        pattern = rf"(?:{_any_of(after + plurals)})(?:e?s)?\s+{pattern}"
    if before := spelt_out(cues.before):
        pattern = rf"{pattern}\s+(?:{_any_of(before)})"
    start = _WORD_EDGE if all(re.match(r"[, ]*[a-z0-9]", a) for a in template.anchors) else ""
    end = _WORD_EDGE if all(re.search(r"[a-z0-9][, ]*$", a) for a in template.anchors) else ""
    return start + pattern + end


def _last_three(data: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The three bytes before each place as one small number, whatever their case."""
    letters = [data.take(at - back) | np.uint8(0x20) for back in (1, 2, 3)]
    codes = [np.where(letter - np.uint8(ord("a")) < 26, letter & 31, 0) for letter in letters]
    return codes[0].astype(np.uint16) << 10 | codes[1].astype(np.uint16) << 5 | codes[2]


class PassageFinder:
    def __init__(self, preset: Preset) -> None:
        templates = preset.templates
        self._trigger = "(?i)" + "|".join(_triggers(*pair, preset) for pair in templates)
        linking = [_triggers(*pair, preset) for pair in templates if pair[1].links]
        pointing = rf"^\W*(?:\w+\W+)?(?:{_any_of(grammar()['anaphors'])}){_WORD_EDGE}"
        self._needs_context = None if preset.literal else "(?i)" + "|".join([pointing, *linking])

        # Whether a full stop may follow an abbreviation, by the three bytes before it.
        words = grammar()
        doubtful = np.zeros((32, 32, 32), bool)
        doubtful[:, 0, :] = True  # an initial
        doubtful[0] = False
        for word in words["abbreviations"] + words["titles"] + words["numeric_abbreviations"]:
            ending = np.frombuffer(f" {word}.".encode(), np.uint8)
            doubtful.flat[_last_three(ending, np.array([len(ending) - 1]))] = True
        self._doubtful = doubtful.ravel()

    def _sure_breaks(self, data: np.ndarray) -> np.ndarray:
        """Where a sentence ends beyond doubt. The other ends are found among the words."""
        stops = np.flatnonzero((data == ord(".")) | (data == ord("\n")))[: -len(PARAGRAPH_BREAK)]
        full_stop, next_byte = data.take(stops) == ord("."), data.take(stops + 1)
        ends_sentence = (next_byte <= ord(" ")) & ~self._doubtful.take(_last_three(data, stops))
        sure = np.where(full_stop, ends_sentence, next_byte == ord("\n"))
        return np.concatenate([[0], stops[sure] + 1, [len(data) - 1, len(data)]])

    def find(self, texts: pl.Series) -> Passages:
        # A last, empty text puts a paragraph break after every real one.
        whole = pl.concat([texts, pl.Series([""])]).str.join(PARAGRAPH_BREAK)
        # Polars reports only a pattern's first match, but splitting at them all tells their ends.
        pieces = pl.lit(whole).str.split(self._trigger, literal=False, inclusive=True).explode()
        sizes = pl.select(pieces.str.len_bytes()).to_series().to_numpy()
        hits = np.cumsum(sizes[:-1], dtype=np.int64) - 1
        if not len(hits):
            return Passages.of([], hits)
        data = whole.cast(pl.Binary).item()
        codes = np.frombuffer(data, np.uint8)
        breaks = self._sure_breaks(codes)

        def decoded(first: np.ndarray, last: np.ndarray) -> list[str]:
            spans = zip(breaks[first].tolist(), breaks[last + 1].tolist(), strict=True)
            return [data[start:end].decode() for start, end in spans]

        wanted, linked = np.zeros((2, len(breaks)), bool)
        wanted[np.searchsorted(breaks, hits, side="right") - 1] = True
        if self._needs_context:
            found = np.flatnonzero(wanted)
            found = found[codes[breaks[found] - 1] == ord(".")]  # not the first of a paragraph
            linked[found] = pl.Series(decoded(found, found), dtype=pl.String).str.contains(
                self._needs_context
            )
            wanted |= following(linked)
        first, last = np.flatnonzero(wanted & ~linked), np.flatnonzero(wanted & ~following(linked))
        # A passage may open with the last byte of the break before its document.
        ends = np.cumsum(texts.str.len_bytes().to_numpy() + len(PARAGRAPH_BREAK), dtype=np.int64)
        return Passages.of(decoded(first, last), np.searchsorted(ends, breaks[first] + 2))

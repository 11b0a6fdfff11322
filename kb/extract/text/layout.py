"""Marks and numbers that belong to a text's layout, and not to its sentences."""

from dataclasses import dataclass

import numpy as np

from kb.arrays import Positions, following, marking, previous
from kb.extract.text.grammar import Word
from kb.extract.text.vocabulary import UNKNOWN_NUMBER, Vocabulary
from kb.extract.text.words import Words, is_capital, is_letter, stands_at

# "[2011]" and "12,13" are references. A longer number is something else.
_LONGEST_REFERENCE = 5
_LONGEST_ITEM_NUMBER = 2
# An apostrophe closes a quotation that opened at most this many words before it.
_LONGEST_QUOTATION = 20


@dataclass
class Layout:
    """Masks over words. The paper's rules take none of this into account."""

    # "[12]", and the "12" of "erosion.12 The".
    references: np.ndarray
    # The full stops of "1. fog 2. ice", and of '"Danger." caused'.
    false_stops: np.ndarray
    # The "-" of a list that a colon opened.
    list_bullets: np.ndarray

    @classmethod
    def ignored(cls, size: int) -> "Layout":
        return cls(*np.zeros((3, size), bool))


def read_layout(words: Words, form: np.ndarray, vocabulary: Vocabulary) -> Layout:
    """In `form`, an item's number becomes a comma, and the apostrophe of "farmers'" an "'s"."""

    def are(mark: str) -> np.ndarray:
        return form == vocabulary.form_of(mark)

    size, attached = len(form), words.start == previous(words.end)
    stop, number = are(".") & attached, form == UNKNOWN_NUMBER
    length, first = words.end - words.start, words.start
    lower_case = is_letter(words.folded[first]) & ~is_capital(words.codes[first])
    same_line = words.breaks_before == 0

    short = number & attached & (length <= _LONGEST_REFERENCE)
    bracketed = short & previous(are("[")) & following(are("]"))
    abbreviation = vocabulary.is_in[Word.ABBREVIATION] | vocabulary.is_in[Word.NUMERIC_ABBREVIATION]
    after_word = previous(lower_case & ~abbreviation.take(form))
    footnote = short & previous(stop & after_word) & following(words.titled & ~attached)
    references = footnote | bracketed | previous(bracketed) | following(bracketed)

    item = number & (length <= _LONGEST_ITEM_NUMBER) & ~attached & following(stop)
    item &= previous(are(":")) | following(following(lower_case & same_line))
    form[item] = vocabulary.form_of(",")
    closer = (are(")") | are('"') | are("'")) & attached
    quoted_stop = stop & following(closer & following(lower_case & same_line))

    # "A 6-in. curb".
    units = np.flatnonzero(number & following(stop) & following(following(lower_case)))
    ends_in_unit = [
        stands_at(words.folded, words.end[units] - len(unit), unit) for unit in ("-in", "-ft")
    ]
    measure = marking(size, units[np.any(ends_in_unit, axis=0)])

    apostrophes = np.flatnonzero(are("'"))
    opening = marking(size, apostrophes[~attached[apostrophes]])
    closes = Positions(opening).within(apostrophes - _LONGEST_QUOTATION, apostrophes)
    after_s = attached[apostrophes] & (words.folded[words.start[apostrophes] - 1] == ord("s"))
    form[apostrophes[after_s & ~closes]] = vocabulary.form_of("'s")

    return Layout(
        references, previous(item | measure) | quoted_stop, _list_bullets(words, form, vocabulary)
    )


def _list_bullets(words: Words, form: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The bullets of the lines that follow a line ending in a colon, up to a full stop."""
    lines = np.flatnonzero(words.breaks_before > 0)
    bullet = vocabulary.is_in[Word.BULLET][form[lines]] & (words.breaks_before[lines] == 1)
    after_colon = vocabulary.is_in[Word.COLON][form[lines - 1]]
    # For each line, the last one that opened a list or was in none.
    last_change = np.maximum.accumulate(np.where(after_colon | ~bullet, np.arange(len(lines)), 0))
    return marking(len(form), lines[bullet & (after_colon & bullet)[last_change]])

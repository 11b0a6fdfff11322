"""The table of word forms: what the fast analyzer knows about English."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache

import numpy as np
import polars as pl

from kb.arrays import KeyIndex
from kb.extract.text.grammar import grammar
from kb.extract.text.words import Words, is_digit, is_letter, keys_of_lines, split_lines
from kb.resources import DATA

FORMS = DATA / "forms.parquet"

# The table opens with stand-ins: a sentence's edge, then words that it lacks, by their look.
EDGE, UNKNOWN_MARK, UNKNOWN_NUMBER, UNKNOWN_WORD = range(4)
SUFFIXES = ("s", "ed", "ly", "ing")
STAND_INS = UNKNOWN_WORD + 1 + len(SUFFIXES)


class Name(IntEnum):
    """When a form is taken for a personal name."""

    NEVER = 0
    INSIDE_SENTENCE = 1  # "Frost", if capitalised there
    CAPITALISED = 2  # "Bill"
    ALWAYS = 3  # "john"


@cache
def bundled_forms() -> pl.DataFrame:
    return pl.read_parquet(FORMS)


def stand_ins(words: Words, places: np.ndarray) -> np.ndarray:
    """The stand-in for each of these words."""
    start, end = words.start[places], words.end[places]
    first = words.folded[start]
    forms = np.select(
        [is_letter(first), is_digit(first)], [UNKNOWN_WORD, UNKNOWN_NUMBER], UNKNOWN_MARK
    )
    long_word = (forms == UNKNOWN_WORD) & (end - start > 4)
    for form, suffix in enumerate(SUFFIXES, UNKNOWN_WORD + 1):
        tail = [words.folded[end - back] == c for back, c in enumerate(suffix.encode()[::-1], 1)]
        forms[np.logical_and.reduce([long_word, *tail])] = form
    return forms


class Vocabulary:
    """Each column of the table as an array indexed by form, with a preset's own words added."""

    def __init__(self, forms: pl.DataFrame, phrases: Iterable[str] = ()) -> None:
        # Keys are made anew, since they take longer to read than to compute.
        keys = keys_of_lines(forms["form"].slice(STAND_INS).str.join("\n").item())
        self._index = KeyIndex(keys)
        # People type "didnt", and some systems drop apostrophes.
        contractions = [word for word in grammar()["negators"] if "'" in word]
        bare = [word.replace("'", "") for word in contractions]
        lines = [*phrases, *contractions, *bare]
        words, _ = split_lines(lines)
        new = np.flatnonzero(self._index.find(words.key) < 0)
        new = new[np.unique(words.key[new], return_index=True)[1]]
        if len(new):
            text, ids = "\n".join(lines), np.arange(len(new), dtype=np.int32) + len(forms)
            spelt = pl.Series([text[words.start[at] : words.end[at]] for at in new])
            added = forms[stand_ins(words, new)].with_columns(form=spelt, lemma=ids, verb=ids)
            forms = pl.concat([forms, added], rechunk=True)
            self._index = KeyIndex(np.concatenate([keys, words.key[new]]))
        self.text = forms["form"]
        self.lemma = forms["lemma"].to_numpy()
        self.verb = forms["verb"].to_numpy()  # the lemma where the form is a verb
        self.tag = forms["tag"].to_numpy()  # the commonest
        self.ambiguous = forms["ambiguous"].to_numpy()
        self.shape = forms["shape"].to_numpy()  # forms of one shape get tagged alike
        self.in_wordnet = forms["in_wordnet"].to_numpy()
        self.proper = forms["proper"].to_numpy()  # seldom written in lower case
        self.name = forms["name"].to_numpy()
        self._sense = forms["sense"]
        self.may_be_noun = (self._sense != "").to_numpy()
        self.is_condition = self._sense.is_in(["noun.phenomenon", "noun.state"]).to_numpy()
        self.may_be_verb = np.zeros(len(forms), bool)
        self.may_be_verb[self.verb[self.verb != np.arange(len(forms))]] = True
        self._meant = np.arange(len(forms))
        self._meant[self._find(bare)] = self._find(contractions)
        self.classes = {name: self.among(listed) for name, listed in grammar().items()}
        # The same as bits, so that one look-up serves all classes.
        self.class_bits = {name: (n // 8, 1 << n % 8) for n, name in enumerate(self.classes)}
        self.class_planes = np.zeros((len(self), 8), np.uint8)
        for name, (plane, bit) in self.class_bits.items():
            self.class_planes[np.flatnonzero(self.classes[name]), plane] |= bit

    def __len__(self) -> int:
        return len(self.lemma)

    def look_up(self, words: Words) -> np.ndarray:
        forms = self._index.find(words.key).astype(np.intp) + STAND_INS
        unknown = np.flatnonzero(forms < STAND_INS)
        forms[unknown] = stand_ins(words, unknown)
        return self._meant.take(forms)

    def _find(self, words: list[str]) -> np.ndarray:
        """Each word's form. One that is missing gives the last stand-in."""
        return self._index.find(keys_of_lines("\n".join(words))) + STAND_INS

    def forms_of(self, phrases: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The forms of all the phrases' words, and the phrase that each is in."""
        words, phrase = split_lines(phrases)
        return self.look_up(words), phrase

    def among(self, listed: Iterable[str], inflected: bool = False) -> np.ndarray:
        """Which forms are listed. "noun.state" lists nouns whose first sense is of that kind."""
        words = list(listed)
        senses = [word for word in words if word.startswith("noun.")]
        table = np.zeros(len(self), bool)
        table[self._find([word for word in words if word not in senses])] = True
        table[:STAND_INS] = False
        if inflected:
            table |= table[self.lemma]
        return table | self._sense.is_in(senses).to_numpy() if senses else table

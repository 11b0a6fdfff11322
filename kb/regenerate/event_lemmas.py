"""The event that each word form stands for: usually, as a verb, and as a noun."""

import re
from functools import cache

import polars as pl
from nltk.corpus import wordnet

from kb.extract.text.tags import Tag

# British spellings, and the American ones that name the event.
_RESPELLINGS = [
    (r"(?<=\w\w)our", "or"),
    (r"(?<=m)oul|(?<=sm)oul", "ol"),
    (r"(?<=\w[^v][iy])s(?=e$|ation$|er$|ed$)", "z"),
    (r"(?<=[tb])re$", "er"),
    (r"(?<=\w)[ao]e(?=\w)|^oe", "e"),
    (r"(?<=[fct])ence$", "ense"),
    (r"ogue$", "og"),
    (r"(?<=\w\we)ll(?=er$|ing$|or$)", "l"),
    (r"^tyre", "tire"),
    (r"^grey", "gray"),
    (r"ulph", "ulf"),
    (r"inium$", "inum"),
    (r"^ageing", "aging"),
    (r"^aeroplane", "airplane"),
    (r"amme$", "am"),
]
# A verb's form is also a noun if WordNet's tagged texts use it so this often: "the left".
_ENOUGH_USES = 5


def _lemmas(word: str, part_of_speech: str | None = None) -> list:
    """WordNet's entries for the word in lower case, which leaves out names."""
    return [lemma for lemma in wordnet.lemmas(word, part_of_speech) if lemma.name() == word]


def _uses(word: str, part_of_speech: str | None = None) -> int:
    """How often WordNet's tagged texts, which are American, have the word."""
    return sum(lemma.count() for lemma in _lemmas(word, part_of_speech))


@cache
def _american(word: str) -> str:
    """A respelling counts if it shares most of the word's senses, and is no rarer."""
    for british, american in _RESPELLINGS:
        respelt = re.sub(british, american, word)
        if respelt != word and (senses := [lemma.synset() for lemma in _lemmas(word)]):
            shared = sum(respelt in sense.lemma_names() for sense in senses)
            if 2 * shared >= len(senses) and _uses(respelt) >= _uses(word):
                return respelt
    return word


def _things(noun: str) -> int:
    """How many of its senses are man-made things."""
    return sum(lemma.synset().lexname() == "noun.artifact" for lemma in _lemmas(noun, "n"))


def _singular(form: str, usual: str) -> str:
    """The noun that a plural is of. "Lenses" is of "lens" more often than of "lense"."""
    endings = {"s$": "", "([sxzo]|[cs]h)es$": r"\1", "ies$": "y", "ves$": "f"}
    stems = {usual, *(re.sub(ending, stem, form) for ending, stem in endings.items())}
    nouns = [stem for stem in sorted(stems - {form}) if _lemmas(stem, "n")]
    # "Species" and "politics" are nouns as they stand.
    unused = not any(_uses(noun, "n") for noun in nouns)
    stands = usual == form or (unused and (_uses(form, "n") or form.endswith("ics") or not nouns))
    if _lemmas(form, "n") and stands:
        return form
    return max(nouns, key=lambda noun: (_uses(noun, "n"), noun == usual), default=usual)


def _as_noun(form: str, usual: str, sense: str) -> str:
    if not sense:
        return usual
    if re.search(r"\w\w[^siu]s$", form):
        return _singular(form, usual)
    # "A bearing" is a thing. "Speeding" and "yelling" are their verbs' actions.
    if form.endswith("ing"):
        return form if _things(form) and _uses(form, "n") and sense != "noun.act" else usual
    is_noun = 2 * _things(form) >= len(_lemmas(form, "n")) or _uses(form, "n") >= _ENOUGH_USES
    return form if is_noun and _lemmas(form, "n") and not form.endswith("ed") else usual


def with_event_lemmas(table: pl.DataFrame) -> pl.DataFrame:
    """Add the columns `event`, `verb_event` and `noun_event`, each the id of a form."""
    forms = table["form"].to_list()
    ids = {form: number for number, form in enumerate(forms) if form}
    columns: dict[str, list[int]] = {"event": [], "verb_event": [], "noun_event": []}
    for number, row in enumerate(table.rows(named=True)):
        form, usual, verb = row["form"], forms[row["lemma"]], forms[row["verb"]]
        # "Tripping" is no noun or adjective in its own right.
        if form.endswith("ing") and not row["sense"] and row["tag"] != Tag.ADJECTIVE:
            usual = verb
        is_plain = row["proper"] or (not form.endswith("s") and not usual == verb != form)
        noun = usual if is_plain else _as_noun(form, usual, row["sense"])
        if verb == form and form.endswith("s"):
            usual = noun  # "lenses" and "bearings" are nothing but nouns
        if verb == form and not _lemmas(form, "v"):
            verb = usual
        for column, word in zip(columns.values(), (usual, verb, noun), strict=True):
            column.append(ids.get(_american(word), ids.get(word, number)))
    return table.with_columns(pl.Series(name, ids, pl.Int32) for name, ids in columns.items())

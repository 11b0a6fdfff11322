"""data/forms.parquet: each word form with its lemma and word class."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from nltk.corpus import names, wordnet

from kb.extract.text.tags import VERBS, Tag
from kb.extract.text.vocabulary import STAND_INS, SUFFIXES, Name
from kb.extract.text.words import split_lines

# Fewer sightings than this say too little, so WordNet decides.
ENOUGH = 3
# The commonest forms are clues in their own right; the rest are known by their tags.
OWN_SHAPES = 500
MARKS = [*"!\"#$%&'()*+,-./:;<=>?@[\\]^_{|}~", "—"]


@dataclass
class Sightings:
    tags: Counter = field(default_factory=Counter)
    lemmas: Counter = field(default_factory=Counter)
    verbs: Counter = field(default_factory=Counter)
    capitals: int = 0
    persons: int = 0


def _sightings(words: pl.DataFrame) -> dict[str, Sightings]:
    seen: dict[str, Sightings] = defaultdict(Sightings)
    readings = words.group_by("form", "tag", "lemma", "whole", "proper", "person", "capital").len()
    for form, tag, lemma, whole, proper, person, capital, count in readings.sort(pl.all()).rows():
        sightings = seen[form]
        sightings.tags[tag] += count
        sightings.capitals += count * capital
        sightings.persons += count * person
        if whole and not proper:
            sightings.lemmas[lemma] += count
            if tag in VERBS:
                sightings.verbs[lemma] += count
    return seen


def _inflections(lemma: str, pos: str) -> Iterator[str]:
    """The regular ones. WordNet lists the irregular."""
    stem = re.sub(r"(?<=[^aeiou])y$", "i", lemma)
    if not re.search(r"[^su]s$", lemma):
        yield stem + ("es" if stem != lemma or re.search(r"([sxz]|[cs]h)$", lemma) else "s")
    if pos == "v":
        yield stem.removesuffix("e") + "ed"
        yield re.sub(r"(?<=[^eoy])e$", "", lemma) + "ing"


def _wordnet_readings() -> dict[str, dict[str, str]]:
    """Each form that WordNet accounts for, with its lemma in each part of speech."""
    readings: dict[str, dict[str, str]] = defaultdict(dict)
    lemmas = {pos: {w for w in wordnet.all_lemma_names(pos) if "_" not in w} for pos in "nvar"}
    for pos, known in lemmas.items():
        for lemma in known:
            readings[lemma][pos] = lemma
    for pos, file in {"n": "noun.exc", "v": "verb.exc", "a": "adj.exc"}.items():
        with wordnet.open(file) as lines:
            for form, lemma, *_ in map(str.split, lines):
                if lemma in lemmas[pos]:
                    readings[form].setdefault(pos, lemma)
    for pos in "nv":
        # Longest first, so that "hoped" is of "hope" and not of "hop".
        for lemma in sorted(lemmas[pos], key=lambda lemma: (-len(lemma), lemma)):
            for form in _inflections(lemma, pos) if len(lemma) > 2 and lemma.isalpha() else ():
                readings[form].setdefault(pos, lemma)
    return readings


def _name(form: str, seen: Sightings, first_name: bool) -> Name:
    senses = wordnet.synsets(form)
    common = any(not sense.instance_hypernyms() for sense in senses)
    share = seen.persons / max(seen.tags.total(), 2)
    if not common:
        only_people = all(sense.lexname() == "noun.person" for sense in senses)
        named = first_name or bool(senses) or share >= 0.6
        return Name.ALWAYS if only_people and named or first_name and share >= 0.3 else Name.NEVER
    if first_name and share >= 0.25:
        return Name.ALWAYS if seen.capitals >= 0.95 * seen.tags.total() else Name.CAPITALISED
    usually_person = seen.persons >= 0.5 * max(seen.capitals, 4)
    return Name.INSIDE_SENTENCE if first_name or usually_person else Name.NEVER


def _shape(form: str, seen: Sightings, readings: dict[str, str]) -> str:
    suffix = next((suffix for suffix in SUFFIXES if form.endswith(suffix)), "")
    total = seen.tags.total()
    tags = [(tag, round(2 * count / total)) for tag, count in seen.tags.most_common(2)]
    return f"{tags if total >= ENOUGH else ''} {suffix} {sorted(readings)}"


def _usual_tag(form: str, seen: Sightings, readings: dict[str, str]) -> int:
    if seen.tags.total() >= ENOUGH:
        return seen.tags.most_common(1)[0][0]
    if form in MARKS:
        return Tag.MARK
    verb = Tag.GERUND if form.endswith("ing") else Tag.PARTICIPLE
    tags = {"n": Tag.NOUN, "a": Tag.ADJECTIVE, "v": verb, "r": Tag.ADVERB}
    return next((tag for pos, tag in tags.items() if pos in readings), Tag.NOUN)


def _lemma(form: str, votes: Counter, readings: dict[str, str], fallbacks: str) -> str:
    """The lemma that spaCy gives most often, where WordNet has heard of it."""
    trusted = (
        lemma
        for lemma, count in votes.most_common()
        if lemma in readings.values()
        or (count >= ENOUGH and lemma.isalpha() and (not readings or wordnet.lemmas(lemma)))
    )
    return next(trusted, None) or next((readings[p] for p in fallbacks if p in readings), form)


def _single_words(candidates: set[str]) -> list[str]:
    """Those that the tokenizer leaves whole."""
    forms = sorted(form for form in candidates if re.fullmatch(r"'?[a-z][a-z0-9'./-]*", form))
    whole = np.bincount(split_lines(forms)[1]) == 1
    clitics = ["'s", "'re", "'ve", "'ll", "'d", "'m"]
    return [*MARKS, *clitics, *(form for form, kept in zip(forms, whole, strict=True) if kept)]


def make_forms(words: pl.DataFrame) -> pl.DataFrame:
    seen, known = _sightings(words), _wordnet_readings()
    first_names = {name.lower() for name in names.words()}
    frequent = {form for form, sightings in seen.items() if sightings.tags.total() >= ENOUGH}
    forms = _single_words(frequent | first_names | set(known))
    common = set(sorted(forms, key=lambda form: -seen[form].tags.total())[:OWN_SHAPES])
    ids = {form: number for number, form in enumerate(forms, STAND_INS)}

    usual = [Tag.MARK, Tag.MARK, Tag.NUMBER, Tag.NOUN, Tag.NOUN, Tag.PARTICIPLE, Tag.ADVERB]
    rows = [
        {"form": "", "lemma": number, "verb": number, "tag": int(tag), "shape": str(number)}
        | {"ambiguous": tag not in (Tag.MARK, Tag.NUMBER), "in_wordnet": False, "proper": False}
        | {"name": 0, "sense": ""}
        for number, tag in enumerate([*usual, Tag.GERUND])
    ]
    for form in forms:
        sightings, readings = seen[form], known[form]
        own = "".join(pos for pos, lemma in readings.items() if lemma == form)
        lemma = _lemma(form, sightings.lemmas, readings, own + "nva")
        tag, total = _usual_tag(form, sightings, readings), sightings.tags.total()
        certain = sightings.tags[tag] >= 0.99 * total and (total >= 200 or len(readings) == 1)
        nouns = wordnet.synsets(readings["n"], "n") if "n" in readings else []
        rows.append(
            {
                "form": form,
                "lemma": ids.get(lemma, ids[form]),
                "verb": ids.get(_lemma(form, sightings.verbs, readings, "v"), ids[form]),
                "tag": int(tag),
                "shape": form if form in common else _shape(form, sightings, readings),
                "ambiguous": form not in MARKS and not (certain and total >= 10),
                "in_wordnet": lemma in known[lemma].values(),
                "proper": sightings.capitals >= 0.8 * total > 0 and tag == Tag.NOUN,
                "name": int(_name(form, sightings, form in first_names)),
                "sense": nouns[0].lexname() if nouns else "",
            }
        )
    table = pl.DataFrame(rows)
    # "Saws" cannot be the event "saw" while the word "saw" is the event "see".
    settled = pl.col("lemma").gather(pl.col("lemma")) == pl.col("lemma")
    table = table.with_columns(
        lemma=pl.when(settled).then("lemma").otherwise(pl.int_range(pl.len()))
    )
    return table.with_columns(
        pl.col("lemma", "verb").cast(pl.Int32),
        pl.col("tag", "name").cast(pl.UInt8),
        pl.col("shape").rank("dense").cast(pl.UInt16),
        pl.col("sense").cast(pl.Enum(table["sense"].unique().sort())),
    )

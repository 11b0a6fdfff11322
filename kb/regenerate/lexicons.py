"""The word lists in data/: stop words, multiword predicates and noun compounds."""

import gzip
import re
from collections import defaultdict
from pathlib import Path

from nltk.corpus import stopwords, wordnet

from kb.resources import DATA

_TWO_OR_THREE_WORDS = re.compile(r"[a-z][a-z'-]*( [a-z][a-z'-]*){1,2}")
# A FreeDict entry opens with its headword, any pronunciations, and its part of speech.
_FREEDICT_VERB = re.compile(r"^([^/<\n]+?) (?:/.*/ )?<v>$", re.MULTILINE)


def _write(name: str, lines: list[str]) -> None:
    (DATA / name).write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8", newline="\n")


def _wordnet_phrases(pos: str) -> set[str]:
    """Names of people and places have capitals in WordNet, so they do not pass."""
    lemmas = (name for sense in wordnet.all_synsets(pos) for name in sense.lemma_names())
    return set(filter(_TWO_OR_THREE_WORDS.fullmatch, (name.replace("_", " ") for name in lemmas)))


def write_lexicons(dictionaries: Path) -> None:
    sources = defaultdict(set)
    for path in dictionaries.glob("freedict-eng-*.dict.dz"):
        verbs = _FREEDICT_VERB.findall(gzip.decompress(path.read_bytes()).decode())
        for verb in filter(_TWO_OR_THREE_WORDS.fullmatch, verbs):
            sources[verb].add("wiktionary")
    if not sources:
        raise SystemExit(f"No freedict-eng-*.dict.dz in {dictionaries}; see docs/data.md.")
    for verb in _wordnet_phrases("v"):
        sources[verb].add("wordnet")
    _write("mwps.tsv", [f"{verb}\t{' '.join(sorted(found))}" for verb, found in sources.items()])
    _write("compounds.txt", list(_wordnet_phrases("n")))
    _write("stop-words.txt", stopwords.words("english"))

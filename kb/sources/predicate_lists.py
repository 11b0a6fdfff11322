"""Lists of multiword predicates: from Wiktionary, as Sasaki et al. made theirs, or as typed."""

import json
import re
from collections.abc import Iterator
from unicodedata import normalize

from kb.errors import KbError
from kb.sources.formats import format_of
from kb.sources.mediawiki import articles
from kb.sources.model import ReadOptions
from kb.sources.reading import open_stream
from kb.sources.stream import Stream

WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*'?"
TITLE = re.compile(rf"{WORD}(?: {WORD}){{1,2}}")
# Only entries that hold both of these are worth parsing.
SPACED_WORD = re.compile(rb'"word": ?"[^" ]+ ')
VERB = re.compile(rb'"pos": ?"verb"')

ENGLISH_SECTION = re.compile(r"^== *English *== *$(.*?)(?=^==[^=]|\Z)", re.MULTILINE | re.DOTALL)
VERB_SECTION = re.compile(r"^===+ *Verb[ \d]*=+ *$(.*?)(?=^==|\Z)", re.MULTILINE | re.DOTALL)
SENSE = re.compile(r"^#+(?![#:*])(.*)", re.MULTILINE)
INFLECTION = re.compile(
    r"\{\{[^{}|]*(?:infl|past|participle|singular|gerund|verb form|ing form|tense)[^{}|]* of *\|"
)


def read_phrases(path: str) -> list[str]:
    """The distinct phrases, in lower case and in order, in an extract, a dump or a plain list."""
    with open_stream(path) as stream:
        kind = format_of(stream, ReadOptions())
        if kind in ("jsonl", "json"):
            phrases = _from_extract(stream)
        elif kind == "mediawiki":
            phrases = _from_dump(stream)
        elif kind in ("text", "csv", "tsv"):
            phrases = _from_list(stream)
        else:
            phrases = iter(())
        found = sorted({normalize("NFC", phrase).lower().replace("’", "'") for phrase in phrases})
        if not found:
            raise KbError(
                f"{stream.name} holds no phrases. Give a list with two or more words to a line, "
                "or English Wiktionary as an XML dump or as wiktextract's JSON Lines."
            )
        return found


def _from_list(stream: Stream) -> Iterator[str]:
    for block in stream.whole_lines():
        for line in block.decode().splitlines():
            # A second column, such as the entry's source, is no part of the phrase.
            phrase = line.partition("#")[0].strip().partition("\t")[0]
            words = phrase.strip('",; ').replace("_", " ").split()
            if len(words) > 1:
                yield " ".join(words)


def _from_extract(stream: Stream) -> Iterator[str]:
    number = 0
    for block in stream.whole_lines():
        for line in block.splitlines():
            number += 1
            if not (VERB.search(line) and SPACED_WORD.search(line)):
                continue
            try:
                entry = json.loads(line)
                is_english = entry.get("lang_code") == "en" or entry.get("lang") == "English"
                is_form = all(
                    "form_of" in sense or "form-of" in sense.get("tags", ())
                    for sense in entry.get("senses") or [{}]
                )
                is_verb = is_english and entry.get("pos") == "verb" and not is_form
                if is_verb and TITLE.fullmatch(entry.get("word", "")):
                    yield entry["word"]
            except (ValueError, AttributeError, TypeError):
                raise KbError(
                    f"{stream.name}, line {number}: not a wiktextract entry. Fetch the file again."
                ) from None


def _from_dump(stream: Stream) -> Iterator[str]:
    for title, wikitext in articles(stream):
        if TITLE.fullmatch(title) and (english := ENGLISH_SECTION.search(wikitext)):
            senses = SENSE.findall("\n".join(VERB_SECTION.findall(english[1])))
            if not all(map(INFLECTION.search, senses)):
                yield title

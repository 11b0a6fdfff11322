"""A plain spaCy pipeline, as one would first write it: the yardstick for `kb build`.

A regular expression finds the cues, spaCy tags only the sentences that hold one, a Counter
counts the pairs and executemany stores them, on two processes.

    python benchmarks/plain_spacy.py CORPUS.jsonl OUT.db
"""

import json
import re
import sqlite3
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from pathlib import Path

import spacy

FORWARD = (
    r"(?:leads?|led|leading) to|(?:give|gave|given|giving) rise to|induc(?:e|es|ed|ing)"
    r"|caus(?:e|es|ed|ing)|(?:brings?|brought|bringing) on|thus|therefore|hence|consequently"
    r"|for this reason alone|effect of"
)
BACKWARD = (
    r"caused by|result(?:s|ed|ing)? from|reasons? (?:for|of)|because(?: of)?|inasmuch as"
    r"|due to|owing to|in consequence of|as a (?:result|consequence) of|if"
)
CUE = re.compile(rf"\b(?:(?P<backward>{BACKWARD})|{FORWARD})\b", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}


@cache
def tagger() -> spacy.Language:
    return spacy.load("en_core_web_sm", exclude=["parser", "ner"])


def count_pairs(lines: list[str]) -> Counter:
    texts = (json.loads(line)["text"] for line in lines)
    sentences = (sentence for text in texts for sentence in SENTENCE_END.split(text))
    matches = ((sentence, cue) for sentence in sentences if (cue := CUE.search(sentence)))
    pairs: Counter = Counter()
    for doc, cue in tagger().pipe(matches, as_tuples=True, batch_size=256):
        words = [token for token in doc if token.pos_ in CONTENT and not token.is_stop]
        before = [token for token in words if token.idx < cue.start()]
        after = [token for token in words if token.idx >= cue.end()]
        cause, effect = (after, before) if cue["backward"] else (before, after)
        if not before:
            comma = doc.text.find(",", cue.end())
            cause = [token for token in after if token.idx < comma]
            effect = after[len(cause) :]
        pairs.update(product(*({t.lemma_.lower() for t in slot} for slot in (cause, effect))))
    return pairs


def main(corpus: str, out: str) -> None:
    pairs: Counter = Counter()
    with Path(corpus).open(encoding="utf-8") as lines, ProcessPoolExecutor(2) as pool:
        for counted in pool.map(count_pairs, iter(lambda: lines.readlines(500_000), [])):
            pairs.update(counted)
    with sqlite3.connect(out) as db:
        db.execute("CREATE TABLE pairs (cause, effect, count)")
        db.executemany("INSERT INTO pairs VALUES (?, ?, ?)", ((*p, n) for p, n in pairs.items()))
        db.execute("CREATE INDEX by_cause ON pairs (cause, effect)")
        db.execute("CREATE INDEX by_effect ON pairs (effect, cause)")


if __name__ == "__main__":
    main(*sys.argv[1:])

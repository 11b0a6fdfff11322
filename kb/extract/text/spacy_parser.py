"""spaCy's reading of text, as columns."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.extract.text.tags import Tag

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
_ONE_AT_A_TIME = Lock()

_PENN_TAGS = {
    Tag.NOUN: "NN NNS NNP NNPS FW",
    Tag.PRONOUN: "PRP EX",
    Tag.DETERMINER: "DT PDT PRP$ POS",
    Tag.NUMBER: "CD",
    Tag.ADJECTIVE: "JJ JJR JJS AFX",
    Tag.ADVERB: "RB RBR RBS",
    Tag.FINITE: "VBD VBP VBZ MD",
    Tag.INFINITIVE: "VB",
    Tag.GERUND: "VBG",
    Tag.PARTICIPLE: "VBN",
    Tag.PREPOSITION: "IN TO",
    Tag.PARTICLE: "RP",
    Tag.COORDINATOR: "CC",
    Tag.SUBORDINATOR: "WRB",
    Tag.RELATIVE: "WDT WP WP$",
}
_TAG_OF = {penn: int(tag) for tag, penns in _PENN_TAGS.items() for penn in penns.split()}


def require_model() -> None:
    if not find_spec(MODEL):
        raise KbError(
            f"The spacy analyzer needs the model {MODEL}. Install it with "
            f"`python -m spacy download {MODEL}`, or from conda-forge as spacy-model-{MODEL}."
        )


@cache
def _pipeline(entities: bool) -> "Language":
    import spacy

    return spacy.load(MODEL, exclude=[] if entities else ["ner"])


def parse(texts: Iterable[str], entities: bool = False) -> pl.DataFrame:
    """A row to a spaCy token. `start` and `head` are offsets into the texts laid end to end."""
    labels = ["TAG", "POS", "DEP", "LEMMA", "ENT_TYPE"]
    rows: list[np.ndarray] = [np.empty((0, 2 + len(labels)), np.uint64)]
    offset = 0
    # The zone frees the strings that spaCy would otherwise keep for ever.
    with _ONE_AT_A_TIME, (nlp := _pipeline(entities)).memory_zone():
        for doc in nlp.pipe(texts, batch_size=128):
            row = doc.to_array(["IDX", "HEAD", *labels])
            row[:, 0] += np.uint64(offset)
            row[:, 1] = row[np.arange(len(doc)) + row[:, 1].astype(np.int64), 0]
            rows.append(row)
            offset += len(doc.text)
        table = np.concatenate(rows)
        columns = [
            pl.Series(name, table[:, at], pl.Int64) for at, name in enumerate(("start", "head"))
        ]
        for label, hashes in zip(labels, table[:, 2:].T, strict=True):
            distinct, places = np.unique(hashes, return_inverse=True)
            names = [nlp.vocab.strings[int(key)] for key in distinct]
            columns.append(pl.Series(label, names, pl.String).gather(places))
    penn, relation = pl.col("TAG"), pl.col("DEP")
    return pl.DataFrame(columns).select(
        "start",
        "head",
        relation=relation,
        tag=pl.when(relation == "mark")
        .then(int(Tag.SUBORDINATOR))
        .when(relation == "prt")
        .then(int(Tag.PARTICLE))
        .when((penn == "DT") & (pl.col("POS") == "PRON"))
        .then(int(Tag.PRONOUN))
        .when((relation == "amod") & penn.is_in(["VBN", "VBG", "VBD"]))
        .then(int(Tag.ADJECTIVE))
        .otherwise(penn.replace_strict(_TAG_OF, default=int(Tag.MARK)))
        .cast(pl.UInt8),
        lemma=pl.col("LEMMA").str.to_lowercase(),
        proper=pl.col("POS") == "PROPN",
        person=pl.col("ENT_TYPE") == "PERSON",
    )


def align(parsed: pl.DataFrame, start: np.ndarray, end: np.ndarray) -> pl.DataFrame:
    """spaCy's row for each of our words. `whole` is false where spaCy cut the word up."""
    starts = parsed["start"].to_numpy()
    first = np.searchsorted(starts, start, side="right") - 1
    last = np.searchsorted(starts, end - 1, side="right") - 1
    # The head of "stand-up" lies outside it for one part only, which speaks for the word.
    inside = (parsed["head"].to_numpy()[first] > start) & (parsed["head"].to_numpy()[first] < end)
    hyphenated = last - first > 1
    return parsed[np.where(inside & hyphenated, last, first)].with_columns(
        whole=(first == last) & (starts[first] == start)
    )

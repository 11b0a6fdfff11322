"""Real text as spaCy reads it, word by word as kb cuts it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from kb.extract.text.spacy_parser import align, parse
from kb.extract.text.words import split_words
from kb.sources import ReadOptions, find_sources, read
from kb.spelling import fold

CHARACTERS_PER_CORPUS = 8_000_000


def corpus_texts(corpus: str) -> Iterator[pl.Series]:
    """The documents of a file, in batches. "FILE::COLUMN" names a table's text column."""
    path, *columns = corpus.split("::")
    options = ReadOptions(text_columns=tuple(columns))
    with TemporaryDirectory() as spool:
        for source in find_sources([path], options, Path(spool)).sources:
            yield from (batch.documents["text"] for batch in read(source, options))


def sample(path: str) -> list[str]:
    """Paragraphs from all over a corpus, a line each."""
    paragraphs = pl.concat(corpus_texts(path)).str.split("\n\n").explode()
    paragraphs = paragraphs.str.replace_all(r"\s+", " ").str.strip_chars()
    paragraphs = paragraphs.filter(paragraphs.str.len_chars().is_between(40, 3000))
    stride = round(paragraphs.str.len_chars().sum() / CHARACTERS_PER_CORPUS)
    return (paragraphs.gather_every(max(1, stride)) + "\n").to_list()


def read_words(text: str, parsed: pl.DataFrame) -> pl.DataFrame:
    words = split_words(text)
    spelt = pl.Series([text[a:b] for a, b in zip(words.start, words.end, strict=True)])
    distinct = spelt.unique()
    return align(parsed, words.start, words.end).with_columns(
        form=spelt.replace_strict(distinct, [fold(word) for word in distinct]),
        key=words.key,
        capital=spelt.str.contains(r"^\p{Lu}"),
        opens_line=words.codes[np.maximum(words.start - 1, 0)] == ord("\n"),
    )


def read_corpora(paths: list[str]) -> pl.DataFrame:
    samples = map(sample, paths)
    return pl.concat(read_words("".join(lines), parse(lines, entities=True)) for lines in samples)

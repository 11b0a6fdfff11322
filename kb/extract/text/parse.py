"""The parsing analyzer: spaCy's tags, lemmas and relations, laid over our tokens."""

import numpy as np
import polars as pl

from kb.arrays import marking, previous
from kb.extract.text.grammar import Word
from kb.extract.text.spacy_parser import align, parse
from kb.extract.text.tags import Tag
from kb.extract.text.tokens import Tokens

# A parser's time grows faster than a sentence's length, so longer ones are cut.
_LONGEST_SENTENCE = 200
_SENTENCES_PER_TASK = 256


def _sentences(tokens: Tokens) -> list[str]:
    """The whole text in pieces. Capitals throughout mislead the parser, so they are lowered."""
    since_edge = np.arange(len(tokens)) - tokens.edges.last(np.arange(len(tokens)))
    cuts = np.unique([0, *tokens.start[since_edge % _LONGEST_SENTENCE == 0], len(tokens.text)])
    text = tokens.text.replace("\n", " ")
    pieces = (text[start:end] for start, end in zip(cuts[:-1], cuts[1:], strict=True))
    return [p.lower() if p.isupper() and len(p.lower()) == len(p) else p for p in pieces]


def _parse_all(sentences: list[str], processes: int) -> pl.DataFrame:
    if processes == 1 or len(sentences) <= 2 * _SENTENCES_PER_TASK:
        return parse(sentences)
    from loky import get_reusable_executor

    one_thread = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1"
    )
    executor = get_reusable_executor(processes, env=one_thread)
    firsts = range(0, len(sentences), _SENTENCES_PER_TASK)
    offsets = np.cumsum([0, *map(len, sentences)])[list(firsts)]
    tasks = (sentences[first : first + _SENTENCES_PER_TASK] for first in firsts)
    parts = zip(executor.map(parse, tasks), offsets.tolist(), strict=True)
    return pl.concat(part.with_columns(pl.col("start", "head") + offset) for part, offset in parts)


class Parse:
    """Making one replaces the tokens' tags."""

    def __init__(self, tokens: Tokens, processes: int) -> None:
        self.tokens = tokens
        words = np.flatnonzero(~tokens.edge)
        start = tokens.start[words]
        parsed = align(_parse_all(_sentences(tokens), processes), start, tokens.end[words])
        is_word = tokens.tag[words] != Tag.MARK
        tokens.retag(words[is_word], parsed["tag"].to_numpy()[is_word])
        self.heads = np.zeros(len(tokens), np.intp)
        self.heads[words] = words[np.searchsorted(start, parsed["head"].to_numpy(), "right") - 1]
        row = np.zeros(len(tokens), np.intp)
        row[words] = np.arange(len(words))
        self._relation = parsed["relation"].gather(row)
        usable = pl.col("whole") & ~pl.col("proper") & pl.col("lemma").str.contains("^[a-z]+$")
        self._lemma = parsed.select(pl.when(usable).then("lemma")).to_series().gather(row)

    def are(self, *relations: str) -> np.ndarray:
        """Which tokens stand in one of these relations to their head."""
        return self._relation.is_in(relations).to_numpy() & ~self.tokens.edge

    def lemmas(self, at: np.ndarray, usual: pl.Series) -> pl.Series:
        """These tokens' lemmas as read in context: "a saw", "she saw"."""
        return self._lemma.gather(at).fill_null(usual)

    def particles(self) -> np.ndarray:
        """The parser's, but for a person's plain movement."""
        tokens, vocabulary = self.tokens, self.tokens.vocabulary
        # "Threw it away": the parser calls "away" an adverb.
        after_object = self.are("advmod") & previous(self.are("dobj"))
        # "The stain came out" has a phrasal verb. "He came in" and "she looked up" have none.
        thing = tokens.are(Tag.NOUN) & ~vocabulary.proper.take(tokens.form)
        subject = self.are("nsubj") & (thing | tokens.are(Word.POINTER))
        said_of_thing = marking(len(tokens), self.heads[subject])
        moves = vocabulary.is_in[Word.MOTION][vocabulary.verb[tokens.form]]
        movement = tokens.are(Word.DIRECTION) & (moves & ~said_of_thing)[self.heads]
        return tokens.are(Word.PARTICLE) & (self.are("prt") | after_object) & ~movement

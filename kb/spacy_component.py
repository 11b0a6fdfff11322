"""The component `causal_kb` for spaCy pipelines. spaCy finds it by its entry point."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from kb.errors import KbError
from kb.statement import Statement

if TYPE_CHECKING:
    from kb.extract.extractor import Extractor

NAME = "causal_kb"
# With its markup, a sentence is taken to be at most so many times as long as without.
MOST_MARKUP = 5


@Language.factory(NAME, default_config={"preset": None, "lexicon": None}, assigns=["doc.spans"])
def make_component(
    nlp: Language, name: str, preset: str | None, lexicon: str | None
) -> "CausalComponent":
    return CausalComponent(preset, lexicon)


def _statements(doc: Doc) -> list[Statement]:
    """They are stored as plain data, so that a Doc can be saved or sent to another process."""
    return [Statement(**fields) for fields in doc.user_data.get(NAME, [])]


Doc.set_extension("statements", getter=_statements, force=True)


class CausalComponent:
    """The nth spans of "causes" and of "effects" belong to the nth of `doc._.statements`."""

    def __init__(self, preset: str | None, lexicon: str | None) -> None:
        # spaCy imports this module for every pipeline, so the extractor loads only now.
        from kb.builder.build_options import ExtractOptions
        from kb.builder.yielding import extractor_for

        self._options = ExtractOptions(preset=preset, lexicon=lexicon)
        self._extractor: Extractor = extractor_for(self._options)
        self._process = os.getpid()

    def __reduce__(self) -> tuple:
        return CausalComponent, (self._options.preset, self._options.lexicon)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        from kb.builder.yielding import statements_in_texts

        if os.getpid() != self._process:  # Polars would wait for ever for its parent's threads
            raise KbError(
                f"{NAME} cannot run in a forked process. Leave out n_process, or first call "
                "multiprocessing.set_start_method('spawn')."
            )
        for batch in minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            found: list[list[Statement]] = [[] for _ in batch]
            for statement in statements_in_texts(texts, self._extractor):
                found[int(statement.document)].append(statement)
                statement.document = 0  # its place in the batch would tell a reader nothing
            yield from map(_annotated, batch, texts, found)


def _annotated(doc: Doc, text: str, statements: list[Statement]) -> Doc:
    causes: list[Span] = []
    effects: list[Span] = []
    for statement, offsets in zip(statements, _offsets(text, statements), strict=True):
        for spans, (start, end) in (causes, statement.cause_span), (effects, statement.effect_span):
            characters = offsets[start], offsets[end - 1] + 1
            span = doc.char_span(*characters, statement.polarity, alignment_mode="expand")
            spans.append(doc[:0] if span is None else span)
    doc.spans["causes"], doc.spans["effects"] = causes, effects
    doc.user_data[NAME] = list(map(asdict, statements))
    return doc


def _offsets(text: str, statements: list[Statement]) -> Iterator[Sequence[int]]:
    """For each statement, where in the text each character of its sentence stands."""
    cue, seen = -1, set[tuple]()
    for statement in statements:
        # Statements come in the order of their cues. One cue may have several.
        parts = statement.text, statement.cue_span, statement.cause_span, statement.effect_span
        earliest = max(cue + (parts in seen) - statement.cue_span[0], 0)
        start = text.find(statement.text, earliest)
        if start >= 0:
            offsets: Sequence[int] = range(start, start + len(statement.text))
        else:
            offsets = _aligned(statement.text, text, earliest)
        previous, cue = cue, offsets[min(statement.cue_span[0], len(offsets) - 1)]
        seen = seen | {parts} if cue == previous else {parts}
        yield offsets


def _aligned(sentence: str, text: str, earliest: int) -> list[int]:
    """For a sentence that the extractor has mended, as by taking out markup."""
    anchor = SequenceMatcher(None, text[earliest:], sentence, autojunk=False).find_longest_match()
    first = max(earliest + anchor.a - MOST_MARKUP * anchor.b, earliest)
    around = text[first : earliest + anchor.a + MOST_MARKUP * (len(sentence) - anchor.b)]
    offsets = [earliest + anchor.a] * len(sentence)
    for _, start, end, near, _ in SequenceMatcher(None, sentence, around, False).get_opcodes():
        offsets[start:end] = (min(first + near + n, len(text) - 1) for n in range(end - start))
    return offsets

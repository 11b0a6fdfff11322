"""Why each sentence gave the statements that it gave, and no others."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kb.arrays import following, previous
from kb.extract.analysis import Analysis
from kb.extract.cues.rules import Rule
from kb.extract.text.tags import Tag


@dataclass
class Attempt:
    """A template tried at one place. It gave a statement, or was rejected for a reason."""

    cue: str
    rule: Rule
    statement: dict[str, Any] | None
    rejected: str | None


@dataclass
class Sentence:
    # Its document's place among the texts, and the line breaks before it there.
    document: int
    line: int
    text: str
    # Each token as it is written, with its tag.
    tokens: list[tuple[str, str]]
    attempts: list[Attempt] = field(default_factory=list)


def explained(analysis: Analysis, rules: list[Rule]) -> Iterator[Sentence]:
    tokens, found, passages = analysis.tokens, analysis.candidates, analysis.passages
    first = np.flatnonzero(~tokens.edge & previous(tokens.edge))
    last = np.flatnonzero(~tokens.edge & following(tokens.edge))
    written = tokens.spans(tokens.start, tokens.end)
    tagged = [(word, Tag(tag).name) for word, tag in zip(written, tokens.tag.tolist(), strict=True)]
    columns = (
        passages.documents_at(tokens.start[first]).tolist(),
        passages.lines_at(tokens.start[first], tokens.line_breaks).tolist(),
        [text.strip() for text in tokens.spans(tokens.start[first], tokens.start[last + 1])],
        [tagged[start : end + 1] for start, end in zip(first, last, strict=True)],
    )
    sentences = [Sentence(*row) for row in zip(*columns, strict=True)]

    rows = analysis.statements.rows(named=True)
    statements = dict(zip(analysis.cues.number.tolist(), rows, strict=True))
    cues = tokens.spans(tokens.start[found.start], tokens.end[found.end - 1])
    sentence_of = np.searchsorted(first, found.start, "right") - 1
    for number in np.lexsort([found.rule, found.start]).tolist():
        outcome = statements.get(number), found.verdicts.reason(number)
        attempt = Attempt(cues[number], rules[found.rule[number]], *outcome)
        sentences[sentence_of[number]].attempts.append(attempt)
    return iter(sentences)

"""What the steps of extraction leave behind."""

from dataclasses import dataclass

import polars as pl

from kb.extract.cues.candidates import Candidates
from kb.extract.cues.passages import Passages
from kb.extract.text.tokens import Tokens


@dataclass
class Analysis:
    """All that the steps made of some passages."""

    passages: Passages
    tokens: Tokens
    candidates: Candidates
    # The candidates that gave the statements, in the same order.
    cues: Candidates
    statements: pl.DataFrame

"""A system's answers to a set of items: ours from scores, or anyone's from a file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kb.errors import KbError
from kb.evaluate.items import Items
from kb.evaluate.statistics import interval, paired_p
from kb.sources import find_column, open_text, read_table

TIE = 0
_CHOICES = {"1": 1, "2": 2, "*": TIE, "tie": TIE}
# "Q9 * 1", the answer and the right one, as Sasaki et al. published theirs.
_SASAKI = r"^\s*Q(?<id>\d+)\s+(?<answer>[12*])\s+(?<correct>[12])\s*$"
# "9 0 1", a flag for each alternative, as COPA's own results have it.
_COPA = r"^\s*(?<id>\d+)\s+(?<first>[01])\s+(?<second>[01])\s*$"


@dataclass
class Accuracy:
    """In percent, with a tie as half right."""

    method: str
    items: int
    accuracy: float
    ties: int
    interval: tuple[float, float]
    # The items with a score, other than 0, for either alternative. None for answers from a file.
    coverage: float | None


@dataclass
class Comparison:
    """Two systems on the same items. The first did better on `wins`, and worse on `losses`."""

    first: str
    second: str
    first_accuracy: float
    second_accuracy: float
    wins: int
    losses: int
    p: float


@dataclass
class Answers:
    system: str
    items: Items
    # 1, 2 or TIE.
    choices: np.ndarray
    # A row to an alternative and a column to an item.
    scores: np.ndarray | None = None

    @classmethod
    def from_scores(cls, system: str, items: Items, scores: np.ndarray) -> "Answers":
        """`scores` are those of `items.sentence_pairs()`."""
        scores = scores.reshape(2, len(items))
        # No score loses to a positive one, and ties with any other.
        first, second = np.where(np.isnan(scores), np.fmin(scores[::-1], 0), scores)
        # Sums of the same strengths in another order may differ in their last digits.
        tied = np.isclose(first, second, rtol=1e-9, atol=0)
        return cls(system, items, np.where(tied, TIE, 1 + (second > first)), scores)

    def points(self) -> np.ndarray:
        return np.where(self.choices == TIE, 0.5, self.choices == self.items.correct)

    def accuracy(self) -> Accuracy:
        points, coverage = self.points(), None
        if self.scores is not None:
            coverage = _percent(np.nan_to_num(self.scores).any(axis=0))
        ties = int(np.sum(self.choices == TIE))
        return Accuracy(
            self.system, len(points), _percent(points), ties, interval(points), coverage
        )

    def compared_with(self, other: "Answers") -> Comparison:
        ours, theirs = self.points(), other.points()
        return Comparison(
            self.system,
            other.system,
            _percent(ours),
            _percent(theirs),
            int(np.sum(ours > theirs)),
            int(np.sum(ours < theirs)),
            paired_p(ours, theirs),
        )

    def table(self) -> pl.DataFrame:
        """A row to an item. `read_answers` takes it back."""
        answer = pl.Series(["tie", "1", "2"]).gather(self.choices)
        table = self.items.table.with_columns(answer=answer, points=self.points())
        if self.scores is None:
            return table
        return table.hstack(
            pl.DataFrame(self.scores.T, ["first_score", "second_score"], orient="row").fill_nan(
                None
            )
        )


def _percent(points: np.ndarray) -> float:
    return 100 * float(points.sum()) / len(points)


def _answer_rows(path: Path) -> pl.DataFrame:
    """id and answer as text, and `correct` if the file has it."""
    with open_text(str(path)) as file:
        lines = pl.Series(file.readlines(), dtype=pl.String)
    if len(rows := lines.str.extract_groups(_SASAKI).struct.unnest().drop_nulls()):
        return rows
    if len(rows := lines.str.extract_groups(_COPA).struct.unnest().drop_nulls()):
        flags = pl.col("first") + pl.col("second")
        return rows.select("id", answer=flags.replace_strict({"10": "1", "01": "2"}, default="*"))
    table = pl.concat(list(read_table(str(path), expected=["id", "answer"])) or [pl.DataFrame()])
    names = ["id", "answer", *["correct"] * ("correct" in table.columns)]
    return pl.DataFrame({n: table[find_column(n, table.columns, path.name)] for n in names})


def read_answers(path: Path, items: Items) -> Answers:
    """The answers that a file gives to these items. It may answer others too."""
    rows = _answer_rows(path).unique(maintain_order=True)
    rows = items.table.select("id", gold="correct").join(
        rows, on="id", how="left", maintain_order="left"
    )
    choice = pl.col("answer").str.to_lowercase().replace_strict(_CHOICES, default=None)
    faults = {
        "no answer (1, 2 or tie)": choice.is_null(),
        "two answers": pl.col("id").is_duplicated(),
    }
    if "correct" in rows.columns:
        faults["another right answer"] = pl.col("correct") != pl.col("gold").cast(pl.String)
    for fault, found in faults.items():
        if len(faulty := rows.filter(found)):
            raise KbError(
                f"{path.name} has {fault} for item {faulty['id'][0]} of {items.name}. "
                "Name the set of items that it answers."
            )
    return Answers(path.name, items, rows.select(choice).to_series().to_numpy())

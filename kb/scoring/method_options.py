"""What a caller chooses when asking for scores. This module imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """A method's name, and all else that decides its scores."""

    name: str = "cs"
    # Pretrained models, for a method that takes them.
    model: str | None = None
    # In place of the file's λ.
    lambda_: float | None = None
    # Leave out the ten most frequent words, as the paper's evaluation does.
    skip_frequent: bool = False

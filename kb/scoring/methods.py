"""The ways to score, by name. This module imports nothing heavy."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kb.errors import KbError

if TYPE_CHECKING:
    from kb.scoring.scorer import Scorer

# Each method, with the module and the subclass of Scorer behind it.
METHODS = {
    "cs": "kb.scoring.counts:CausalStrength",
    "cs-words": "kb.scoring.counts:WordStrength",
    "luo": "kb.scoring.counts:Luo",
    "families": "kb.scoring.families:Families",
    "blend": "kb.vectors.blend:Blend",
    "neural": "kb.vectors.neural:Neural",
}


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

    def scorer_class(self) -> "type[Scorer]":
        if self.name not in METHODS:
            raise KbError(f"There is no method '{self.name}'. Use one of {', '.join(METHODS)}.")
        module, attribute = METHODS[self.name].split(":")
        scorer: type[Scorer] = getattr(importlib.import_module(module), attribute)
        if self.model is not None and not scorer.takes_model:
            raise KbError(f"The method '{self.name}' takes no model. Leave out --model.")
        return scorer

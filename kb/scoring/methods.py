"""The ways to score, by name. This module imports nothing heavy."""

import importlib
from typing import TYPE_CHECKING

from kb.errors import KbError
from kb.scoring.method_options import Method

if TYPE_CHECKING:
    from kb.scoring.scorer import Scorer

# Each method, with the module and the subclass of Scorer behind it.
METHODS = {
    "cs": "kb.scoring.pair_means:CausalStrength",
    "cs-words": "kb.scoring.pair_means:WordStrength",
    "luo": "kb.scoring.pair_means:Luo",
    "families": "kb.scoring.families:Families",
    "blend": "kb.scoring.blend:Blend",
    "neural": "kb.scoring.neural:Neural",
}


def scorer_class(method: Method) -> "type[Scorer]":
    if method.name not in METHODS:
        raise KbError(f"There is no method '{method.name}'. Use one of {', '.join(METHODS)}.")
    module, attribute = METHODS[method.name].split(":")
    scorer: type[Scorer] = getattr(importlib.import_module(module), attribute)
    if method.model is not None and not scorer.takes_model:
        raise KbError(f"The method '{method.name}' takes no model. Leave out --model.")
    return scorer

"""Pretrained sentence models, each of which scores pairs of texts. Needs the `neural` extra."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from kb.errors import KbError, require

_BATCH = 32


class SentenceModel(Protocol):
    # Brings its scores to the scale of a cosine. Fitted on e-CARE's even-numbered items.
    weight: float

    def scores(self, causes: Sequence[str], effects: Sequence[str]) -> np.ndarray: ...


class Similarity:
    """The cosine of two texts' embeddings."""

    weight = 1.0

    def __init__(self, name: str) -> None:
        self._model = require("sentence_transformers", "neural").SentenceTransformer(name)
        # The reverse scores need the same two batches again.
        self._embedded = lru_cache(maxsize=2)(self._embed)

    def _embed(self, texts: tuple[str, ...]) -> np.ndarray:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = self._model.encode(list(rows), batch_size=_BATCH, normalize_embeddings=True)
        return vectors[[rows[text] for text in texts]]

    def scores(self, causes: Sequence[str], effects: Sequence[str]) -> np.ndarray:
        return np.vecdot(self._embedded(tuple(causes)), self._embedded(tuple(effects)))


class Inference:
    """The log odds that the effect does not contradict the cause.

    Effects are seldom entailed, so that label says little: see docs/estimates.md.
    """

    weight = 0.032

    def __init__(self, name: str, contradiction: int) -> None:
        torch = require("torch", "neural")
        # Half precision is several times faster where the processor has it, and slower elsewhere.
        is_native = not torch.cuda.is_available() and torch.cpu.get_capabilities().get(
            "avx512_bf16"
        )
        self._model = require("sentence_transformers", "neural").CrossEncoder(
            name,
            activation_fn=torch.nn.Identity(),
            model_kwargs={"dtype": torch.bfloat16 if is_native else torch.float32},
        )
        self._contradiction = contradiction

    def scores(self, causes: Sequence[str], effects: Sequence[str]) -> np.ndarray:
        logits = self._model.predict(list(zip(causes, effects, strict=True)), batch_size=_BATCH)
        others = np.delete(logits, self._contradiction, axis=1)
        return np.logaddexp.reduce(others, axis=1) - logits[:, self._contradiction]


def load_model(name: str) -> SentenceModel:
    """A model of the Hugging Face Hub, or a folder. Its own configuration tells its kind."""
    require("sentence_transformers", "neural")
    transformers = require("transformers", "neural")
    transformers.logging.disable_progress_bar()
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        labels = {str(label).lower(): place for place, label in config.id2label.items()}
        if "contradiction" in labels:
            return Inference(name, labels["contradiction"])
        if not any(kind.endswith("Classification") for kind in config.architectures or ()):
            return Similarity(name)
    except (OSError, ValueError) as error:
        raise KbError(
            f"Could not load the model '{name}': {str(error).strip().splitlines()[0]}\n"
            "Name a model's folder, or, when online, a model on the Hugging Face Hub with its "
            "owner, such as sentence-transformers/all-MiniLM-L6-v2."
        ) from error
    raise KbError(
        f"'{name}' is a classifier with no label 'contradiction'. Name a sentence embedding model "
        "or a natural language inference model."
    )

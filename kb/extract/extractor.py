"""Documents in, statements and their events out."""

import numpy as np
import polars as pl

from kb.arrays import cover
from kb.extract.cues.cue_finder import CueFinder
from kb.extract.cues.matches import Matches
from kb.extract.cues.passages import PassageFinder, Passages
from kb.extract.events.event_finder import EventFinder
from kb.extract.polarity import POLARITIES
from kb.extract.recipe import Recipe
from kb.extract.slots.grammar_slots import grammar_slots
from kb.extract.slots.ranges import literal_slots
from kb.extract.text.parse import Parse
from kb.extract.text.spacy_parser import require_model
from kb.extract.text.tokens import Tokens, tokenize
from kb.extract.text.vocabulary import Vocabulary, bundled_forms

# Evidence is the whole sentence, unless that runs this many characters past the slots.
_CONTEXT = 300


class Extractor:
    """Safe to share between threads. `processes` is how many spaCy may use."""

    def __init__(self, recipe: Recipe, processes: int = 1) -> None:
        self.recipe, self._processes, preset = recipe, processes, recipe.preset
        if recipe.analyzer == "spacy":
            require_model()
        self.vocabulary = Vocabulary(bundled_forms(), [*preset.named(), *recipe.predicates])
        self._passages = PassageFinder(preset)
        self._cues = CueFinder(preset, self.vocabulary)
        self._events = EventFinder(preset, list(recipe.predicates), self.vocabulary)

    def _read(self, passages: Passages) -> tuple[Tokens, Parse | None]:
        tokens = tokenize(passages.text, self.vocabulary)
        parsed = self.recipe.analyzer == "spacy" and not tokens.edge.all()
        return tokens, Parse(tokens, self._processes) if parsed else None

    def extract(self, texts: pl.Series) -> pl.DataFrame:
        """A row to a statement, with the columns of the table `statements`.

        `document` is its place among the texts; `causes` and `effects` are lists.
        """
        preset = self.recipe.preset
        passages = self._passages.find(texts)
        tokens, parse = self._read(passages)
        found, asides = self._cues.find(tokens)
        slots = (
            literal_slots(tokens, found) if preset.literal else grammar_slots(tokens, found, asides)
        )
        # Both have two rows: the causes' and the effects'.
        start, end = slots.ranges(tokens, preset.slot_words)
        wanted = cover(len(tokens), start.ravel(), end.ravel())
        mentions = self._events.find(tokens, wanted, slots.silent, parse)
        events = mentions.in_ranges(start.ravel(), end.ravel())

        slot = events["range"].to_numpy()
        filled = np.bincount(slot, minlength=start.size).reshape(start.shape).min(axis=0) > 0
        events = events.filter(np.tile(filled, 2)[slot])
        lists = events.group_by("range", maintain_order=True).agg("event")["event"]
        found = found[filled]
        return _evidence(tokens, found, start[:, filled], end[:, filled]).with_columns(
            document=passages.documents_at(tokens.start[found.start]),
            line=passages.lines_at(tokens.start[found.start], tokens.line_breaks),
            implied=False,
            cause_head=pl.lit(None, pl.String),
            effect_head=pl.lit(None, pl.String),
            cue=self._cues.names.gather(found.entry),
            polarity=pl.Series(POLARITIES).gather(slots.polarity[filled]),
            hedged=slots.hedged[filled],
            causes=lists[: len(found)],
            effects=lists[len(found) :],
        )

    def events_in(self, texts: list[str]) -> pl.DataFrame:
        """Each text's events, as if it were one slot: columns text (its place) and event."""
        passages = Passages.of(
            pl.Series(texts, dtype=pl.String), np.arange(len(texts)), np.zeros(len(texts))
        )
        tokens, parse = self._read(passages)
        mentions = self._events.find(tokens, ~tokens.edge, tokens.edge, parse)
        bounds = np.append(np.searchsorted(tokens.start, passages.start), len(tokens))
        return mentions.in_ranges(bounds[:-1], bounds[1:]).rename({"range": "text"})


def _evidence(tokens: Tokens, found: Matches, start: np.ndarray, end: np.ndarray) -> pl.DataFrame:
    """Each statement's sentence, and where its parts are in it."""
    first = np.minimum(start.min(axis=0), found.start)
    last = np.maximum(end.max(axis=0), found.end) - 1
    text_start = np.maximum(tokens.start[tokens.edges.last(first)], tokens.start[first] - _CONTEXT)
    text_end = np.minimum(tokens.start[tokens.edges.next(last)], tokens.end[last] + _CONTEXT)
    text = pl.Series(tokens.spans(text_start, text_end), dtype=pl.String).str.strip_chars_end()
    columns = {"text": text}
    parts = {
        "cause": (start[0], end[0]),
        "cue": (found.start, found.end),
        "effect": (start[1], end[1]),
    }
    for name, (opening, closing) in parts.items():
        columns[f"{name}_start"] = pl.Series(tokens.start[opening] - text_start, dtype=pl.Int32)
        columns[f"{name}_end"] = pl.Series(tokens.end[closing - 1] - text_start, dtype=pl.Int32)
    return pl.DataFrame(columns)

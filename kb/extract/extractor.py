"""Documents in, statements and their events out."""

import numpy as np
import polars as pl

from kb.extract.columns import cover, spread
from kb.extract.cues import CueFinder, Matches, Rules
from kb.extract.events import EventFinder, Mentions
from kb.extract.grammar_slots import grammar_slots
from kb.extract.passages import PassageFinder, Passages
from kb.extract.recipe import Recipe
from kb.extract.slots import POLARITIES, Slots, literal_slots
from kb.extract.tokens import Tokens, tokenize
from kb.extract.vocabulary import Vocabulary, bundled_forms

CAUSE, EFFECT = 0, 1
# Evidence is the whole sentence, unless that runs this many characters past the slots.
_CONTEXT = 300


class Extractor:
    """Safe to share between threads."""

    def __init__(self, recipe: Recipe, processes: int = 1) -> None:
        self._processes = processes
        self.recipe, preset = recipe, recipe.preset
        self._rules = Rules(preset)
        named = [*preset.phrases, *preset.stop_words, *preset.aliases, *recipe.predicates]
        named += [*self._rules.phrases(), *(w for words in preset.words.values() for w in words)]
        self.vocabulary = Vocabulary(bundled_forms(), named)
        self._passages = PassageFinder(preset)
        self._cues = CueFinder(preset, self._rules, self.vocabulary)
        self.events = EventFinder(preset, list(recipe.predicates), self.vocabulary)

    def _read(self, passages: Passages) -> tuple[Tokens, "Reading | None"]:
        tokens = tokenize(passages.text, self.vocabulary)
        return tokens, None

    def extract(self, texts: pl.Series) -> pl.DataFrame:
        """A row to a statement: `document` (its place among the texts) and the columns of the
        table `statements`, with `causes` and `effects` as lists."""
        preset = self.recipe.preset
        passages = self._passages.find(texts)
        tokens, reading = self._read(passages)
        found, asides = self._cues.find(tokens)
        if preset.literal:
            slots = literal_slots(tokens, found, self._rules)
        else:
            slots = grammar_slots(tokens, found, self._rules, asides)
        slots.shorten(tokens, preset.slot_words)

        swap = slots.cause_on_right
        start = np.where([swap, ~swap], slots.right_start, slots.left_start)
        end = np.where([swap, ~swap], slots.right_end, slots.left_end)
        end = np.where((start < end).all(axis=0), end, 0)
        wanted = cover(len(tokens), start.ravel(), end.ravel())
        mentions = self.events.find(tokens, wanted, slots.silent, reading)
        slot, events = _in_ranges(mentions, start.ravel(), end.ravel())

        filled = np.bincount(slot, minlength=start.size).reshape(start.shape).all(axis=0)
        table = pl.DataFrame({"slot": slot, "event": events}).filter(np.tile(filled, 2)[slot])
        # A slot is a set. The causes' slots come first.
        lists = table.unique(maintain_order=True).group_by("slot", maintain_order=True).agg("event")
        statements = self._statements(passages, tokens, found, slots, start, end, filled)
        return statements.with_columns(
            causes=lists["event"][: len(statements)], effects=lists["event"][len(statements) :]
        )

    def events_in(self, texts: list[str]) -> pl.DataFrame:
        """Each text's events, as if it were one slot: columns text (its place) and event."""
        passages = Passages.of(texts, np.arange(len(texts)))
        tokens, reading = self._read(passages)
        mentions = self.events.find(tokens, ~tokens.edge, tokens.edge, reading)
        text = np.searchsorted(passages.start, tokens.start[mentions.first], side="right") - 1
        table = pl.DataFrame({"text": text.astype(np.uint32), "event": mentions.text})
        return table.unique(maintain_order=True)

    def _statements(
        self,
        passages: Passages,
        tokens: Tokens,
        found: Matches,
        slots: Slots,
        start: np.ndarray,
        end: np.ndarray,
        filled: np.ndarray,
    ) -> pl.DataFrame:
        found, start, end = found[filled], start[:, filled], end[:, filled]
        first, last = (
            np.minimum(start.min(axis=0), found.start),
            np.maximum(end.max(axis=0), found.end) - 1,
        )
        opening, closing = tokens.edges.last(first), tokens.edges.next(last)
        text_start = np.maximum(tokens.start[opening], tokens.start[first] - _CONTEXT)
        text_end = np.minimum(tokens.start[closing], tokens.end[last] + _CONTEXT)
        text = passages.text.replace("\n", " ")
        spans = zip(text_start.tolist(), text_end.tolist(), strict=True)
        return pl.DataFrame(
            {
                "document": passages.document[
                    np.searchsorted(passages.start, tokens.start[found.start], side="right") - 1
                ].astype(np.uint32),
                "text": pl.Series([text[a:b].rstrip() for a, b in spans], dtype=pl.String),
                "cue": self._cues.names.gather(found.phrase),
                "polarity": pl.Series(POLARITIES).gather(slots.polarity[filled]),
                "hedged": slots.hedged[filled],
            }
            | {
                f"{name}_{side}": (offsets - text_start).astype(np.int32)
                for name, a, b in (
                    ("cause", start[CAUSE], end[CAUSE]),
                    ("cue", found.start, found.end),
                    ("effect", start[EFFECT], end[EFFECT]),
                )
                for side, offsets in (("start", tokens.start[a]), ("end", tokens.end[b - 1]))
            }
        )


def _in_ranges(
    mentions: Mentions, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, pl.Series]:
    """The events that lie wholly in each range: which range, and the event."""
    slot, mention = spread(*np.searchsorted(mentions.first, [start, end]))
    inside = mentions.last[mention] < end[slot]
    return slot[inside], mentions.text.gather(mention[inside])

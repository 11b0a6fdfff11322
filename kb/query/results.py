"""What questions return. A list of any of these goes straight into pandas or Polars."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise


@dataclass
class Pair:
    """A cause and an effect. A pruned file cannot say how often it saw an absent pair: None."""

    cause: str
    effect: str
    count: int | None
    # None unless the file holds all its evidence.
    documents: int | None
    necessity: float | None
    sufficiency: float | None
    cs: float | None
    # How many times more often than chance.
    lift: float | None


@dataclass
class Evidence:
    """One statement. Spans are (start, end) in the characters of `text`."""

    text: str
    source: str
    document: str
    cue: str
    polarity: str
    hedged: bool
    cause_span: tuple[int, int]
    cue_span: tuple[int, int]
    effect_span: tuple[int, int]
    kept: dict[str, str] = field(default_factory=dict)
    # Read from mishaps in sequence ("slipped and fell"), and not from a cue that states cause.
    implied: bool = False

    def place(self) -> str:
        """Where it stands, and whether it is less than a plain claim."""
        marks = [mark for mark in ("implied", "hedged") if getattr(self, mark)]
        return ", ".join(map(str, [self.source, self.document, *marks]))

    def pieces(self) -> list[tuple[str, str]]:
        """The text in runs, each marked "cause", "cue", "effect" or ""."""
        return statement_pieces(self.text, self.cause_span, self.cue_span, self.effect_span)


def statement_pieces(
    text: str, cause: tuple[int, int], cue: tuple[int, int], effect: tuple[int, int]
) -> list[tuple[str, str]]:
    # The cue comes last, since a slot may hold it: "[the storm] [destroyed the pier]".
    return pieces(text, {"cause": cause, "effect": effect, "cue": cue})


def pieces(text: str, spans: dict[str, tuple[int, int]]) -> list[tuple[str, str]]:
    """The text in runs, each with the name of the first span that holds it."""
    cuts = sorted({0, len(text), *(cut for span in spans.values() for cut in span)})

    def name_of(run: tuple[int, int]) -> str:
        return next((name for name, (start, end) in spans.items() if start <= run[0] < end), "")

    return [
        ("".join(text[start:end] for start, end in runs), name)
        for name, runs in groupby(pairwise(cuts), name_of)
    ]


@dataclass
class Estimate:
    """What the file's vectors expect of a pair that it has not seen. It is not evidence."""

    # How many times as likely the pair is to be stated as a chance pairing of equally common
    # events. None if an event has no vector, or the file has too little text to tell.
    lift: float | None
    # If the two are linked, the probability that the link runs this way and not in reverse.
    forward: float | None
    # Seen pairs of similar events, the nearest first.
    nearest: list[Pair]
    # The counts have changed since the vectors were trained.
    stale: bool


@dataclass
class Answer(Pair):
    """A pair, and all that bears on it."""

    reverse: Pair
    # Where an event has several words, the pairs of its single words.
    parts: list[Pair]
    evidence: list[Evidence]
    # How many statements deny the link or say that the cause prevents the effect, and some.
    denied: int | None
    prevented: int | None
    counter_evidence: list[Evidence]
    # In a pruned file, an absent pair was seen fewer times than this.
    min_count: int
    # Only for an unseen pair, in a file with vectors.
    estimate: Estimate | None = None
    # For a pair that was never seen: those that were, with a related event on one side.
    related: list[Pair] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Event:
    """An event, with the summed counts of its pairs on either side."""

    id: int
    text: str
    kind: str
    as_cause: int
    as_effect: int


@dataclass
class SourceInfo:
    id: int
    name: str
    documents: int
    statements: int
    extractor_version: int


@dataclass
class Info:
    format_version: int
    bytes: int
    preset: str
    analyzer: str
    extractor_version: int
    evidence: str
    min_count: int
    terms_removed: bool
    settings: dict[str, float]
    documents: int
    statements: int
    events: int
    pairs: int
    mwps: int
    kept_columns: list[str]
    sources: list[SourceInfo]
    credit: str
    aliases: dict[str, str]


@dataclass
class SentenceEvent:
    """An event of a sentence, and whether the file has counts for it."""

    event: str
    known: bool


@dataclass
class EventPair:
    cause: str
    effect: str
    strength: float


@dataclass
class Score:
    """How strongly one text causes another. None if the file knows no event of one of them."""

    cause: str
    effect: str
    method: str
    score: float | None
    reverse: float | None
    cause_events: list[SentenceEvent]
    effect_events: list[SentenceEvent]
    # Every pair that adds to the score, the largest first.
    pairs: list[EventPair]


@dataclass
class ScoredPair:
    """A Score as one row: how many events each text has, and how many of them are known."""

    cause: str
    effect: str
    score: float | None
    reverse: float | None
    cause_events: int
    cause_known: int
    effect_events: int
    effect_known: int

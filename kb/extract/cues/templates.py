"""The notation for cues: "A lead/leads/led to B", "because A, B"."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, product

from kb.errors import KbError
from kb.spelling import fold

CAUSE, EFFECT, ASIDE = "A", "B", "_"
MOST_SPELLINGS = 2000
Lists = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Template:
    """`left anchor right`, or `left anchor inner divider right`, where left may be missing."""

    text: str
    left: str | None
    anchors: list[str]
    inner: str | None
    dividers: list[str]
    right: str
    # The paper's "A, B as a consequence": the divider and the inner slot come before the anchor.
    trailing: bool = False


def spellings(pattern: str, listed: Lists) -> list[str]:
    """Every phrase that a pattern stands for: "a/the direct? result"."""
    choices = []
    for item in pattern.split():
        words = listed(item.removesuffix("?").split("/"))
        choices.append([*words, ""] if item.endswith("?") else words)
    if math.prod(map(len, choices)) > MOST_SPELLINGS:
        raise KbError(f"'{pattern}' has more than {MOST_SPELLINGS} spellings. Split it up.")
    phrases = (" ".join(fold(word) for word in words if word) for words in product(*choices))
    return [phrase for phrase in phrases if phrase]


def parse_template(text: str, listed: Lists) -> Template:
    items = text.replace(",", " , ").split()
    runs = [" ".join(run) for _, run in groupby(items, lambda item: item in (CAUSE, EFFECT, ASIDE))]
    parts = [run if run in (CAUSE, EFFECT, ASIDE) else spellings(run, listed) for run in runs]
    template = None
    match parts:
        case [str(left), [_, *_] as anchors, str(right)]:
            template = Template(text, left, list(anchors), None, [], right)
        case [[_, *_] as anchors, str(inner), [_, *_] as dividers, str(right)]:
            template = Template(text, None, list(anchors), inner, list(dividers), right)
        case [str(left), [_, *_] as anchors, str(inner), [_, *_] as dividers, str(right)]:
            template = Template(text, left, list(anchors), inner, list(dividers), right)
        case [str(left), [_, *_] as dividers, str(inner), [_, *_] as anchors]:
            template = Template(
                text, left, list(anchors), inner, list(dividers), inner, trailing=True
            )
    if template is None or {template.left or template.inner, template.right} != {CAUSE, EFFECT}:
        raise KbError(
            f"The cue '{text}' needs a capital A for the cause and B for the effect, with words "
            "between them, as in 'A sets off B'."
        )
    return template

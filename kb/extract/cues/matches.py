"""Cues found among tokens, and what their rules say about them."""

from dataclasses import dataclass

import numpy as np

from kb.extract.cues.preset import Cues
from kb.extract.cues.templates import ASIDE, CAUSE, Template

FALSE_FRIEND_RULE, ASIDE_RULE = -1, -2
Traits = dict[str, np.ndarray]


def traits_of(entries: list[tuple[str, int, Template, Cues]]) -> Traits:
    """For each anchor phrase of each rule, what the later steps ask about it."""
    rows = [
        {
            "rule": rule,
            "cause_on_right": template.right == CAUSE,
            "has_left": template.left is not None,
            "trailing": template.trailing,
            "divided": template.inner is not None,
            "inner_is_aside": template.inner == ASIDE,
            "inner_is_left": template.inner not in (None, ASIDE, template.right),
            "inner_is_right": template.inner == template.right,
            "verb": cues.verb,
            "gerund": anchor.split()[0].endswith("ing") and not anchor.startswith("bring "),
            "passive": [anchor, *template.dividers][-1].split()[-1] == "by",
            "noun": cues.noun,
            "connective": not cues.verb and not cues.noun,
            # "The cause of B was A", "root cause: A".
            "defining": cues.noun and (template.inner is not None or cues.links),
            # "Pain from A" hangs on its noun.
            "attached": bool(cues.after) and not cues.noun,
            "links": cues.links,
            "is_event": cues.is_event,
            "takes_clause": cues.slot == "clause",
            "prevents": cues.polarity == "prevented",
        }
        for anchor, rule, template, cues in entries
    ]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


@dataclass
class Matches:
    """Cues as ranges of tokens. With no divider, its start and end are the anchor's end."""

    traits: Traits
    entry: np.ndarray
    start: np.ndarray
    end: np.ndarray
    divider_start: np.ndarray
    divider_end: np.ndarray

    def __len__(self) -> int:
        return len(self.entry)

    def __getitem__(self, chosen: np.ndarray) -> "Matches":
        columns = self.entry, self.start, self.end, self.divider_start, self.divider_end
        return Matches(self.traits, *(column[chosen] for column in columns))

    def trait(self, name: str) -> np.ndarray:
        return self.traits[name].take(self.entry)

"""Patterns that find where a cue may be, before any text is cut into words.

They only save time: a sentence that they pass over would have given no statement. So they are made
from the very rules and word sets that the later steps use, and err on the side of matching.

They are for Polars, whose engine takes linear time, and they hold a preset's words only as letters
and digits, so a cue is never run as a pattern.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter

from kb.extract.cues.cue_finder import CueFinder
from kb.extract.cues.cue_group import Guard
from kb.extract.cues.preset import Preset
from kb.extract.cues.rules import Rule
from kb.extract.cues.templates import ASIDE
from kb.extract.cues.verb_classes import ANY, SECOND_WORD_WITHIN, VerbClass
from kb.extract.cues.word_sets import WordSet
from kb.extract.text.grammar import Word
from kb.extract.text.vocabulary import SENSE_PREFIX, Vocabulary

# "And so THIS caused": a pointer later in its sentence does not reach the sentence before.
WORDS_BEFORE_POINTER = 2
# "The root cause was" explains no sentence that starts more characters before it than this.
LOOK_BACK = 600

# A cue with any other guard is mostly something else, as is the "made" of "It made sense".
_MILD_GUARDS = {Guard.TAGS, *(guard for guard in Guard if guard.forbids)}

# ASCII classes keep the automaton small.
_WORD_EDGE = r"(?-u:\b)"
# Between two tokens there may be spaces of any kind, quotes and an abbreviation's full stop.
_GAP = r"[^a-zA-Z0-9]+"
_MARK = r"[^\x00- a-zA-Z0-9]"
_COLON = r"[^a-zA-Z0-9.]*[:：]"
# No word, or as many as may part a verb from its second word: "lost HIS OWN balance".
_FEW_WORDS = rf"(?:[^a-zA-Z0-9.]+[a-zA-Z0-9][^\x00- .]*){{0,{SECOND_WORD_WITHIN - 1}}}?"
_NOTHING = r"[^\s\S]"


@dataclass(frozen=True)
class Prefilter:
    """A pattern is None where the preset has no cue of that kind."""

    # Finds, in running text, the anchor of every cue that needs no verb of a class.
    anchor: str
    # Finds those verbs. A sentence with two of them may hold mishaps in sequence.
    verb: str | None
    # The others are tried on single sentences. A cue that needs one verb has its pair of them.
    verb_and_anchor: list[tuple[str, str]]
    # Holds of a sentence that the next one may follow from: "He slipped."
    leading: str | None
    # Holds of a sentence that may need the one before it: "This caused".
    linking: str | None
    # Holds of one that may need an earlier paragraph: "The root cause was".
    looking_back: str | None

    @classmethod
    def of(cls, preset: Preset, finder: CueFinder, vocabulary: Vocabulary) -> "Prefilter":
        # The words that must stand beside a cue spare the many other uses of "from" or "make".
        # The cues that need none come first, so that no longer match can hide them.
        anchors: dict[tuple, list[str]] = defaultdict(list, {((), ()): []})
        verbs: list[str] = []
        with_anchor, leading = [], []
        for number, some in groupby(finder.rules, lambda rule: rule.group_number):
            rules = list(some)
            phrases = [rule.anchor for rule in rules]
            classes = finder.verb_guards.of_group.get(number, {})
            members = {g: _spellings(c, vocabulary) for g, c in classes.items() if not c.is_open}
            verbs += chain(*members.values())
            if not members:
                beside = _words_beside(rules, finder.guards.of_group[number], vocabulary)
                anchors[beside] += phrases
            elif len(members) == 1:
                [only] = members.values()
                verb, anchor = _any_of(only), _any_of(phrases)
                with_anchor.append((f"(?i){verb}", f"(?i){anchor}"))
            if "." in phrases:
                leading += members.get(Guard.CAUSE_VERB, [])

        branches = (
            _GAP.join(_any_of(part) for part in (left, some, right) if part)
            for (left, right), some in anchors.items()
            if some
        )
        pointing = rf"^\W*(?:\w\S*\s\W*){{0,{WORDS_BEFORE_POINTER}}}{_any_of(Word.POINTER.listed)}"
        links = [rule.anchor for rule in finder.rules if rule.group.links]
        defining = [rule.anchor for rule in finder.rules if rule.group.links and rule.group.noun]
        return cls(
            anchor=_either(list(branches)) or _NOTHING,
            verb=_finding(verbs),
            verb_and_anchor=with_anchor,
            leading=_finding(leading),
            linking=None
            if preset.paper_rules
            else _either([pointing, _finding(links) or _NOTHING]),
            looking_back=_finding(defining),
        )


def _words_beside(
    rules: list[Rule], guards: dict[Guard, WordSet], vocabulary: Vocabulary
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words of which one must stand just before these anchors, and just after them."""

    def written_out(guard: Guard) -> tuple[str, ...]:
        """None if the guard names a tag, a sense or a mark."""
        if guard not in guards or not guards[guard].only_words:
            return ()
        spelt = vocabulary.spellings(guards[guard].forms)
        return tuple(spelt) if all(word[0].isalnum() for word in spelt) else ()

    # A noun's modifiers, or an aside, may stand in between.
    has_aside = any(rule.template.inner == ASIDE for rule in rules)
    left = () if rules[0].group.noun else written_out(Guard.AFTER)
    return left, () if has_aside else written_out(Guard.BEFORE)


def _spellings(verbs: VerbClass, vocabulary: Vocabulary) -> list[str]:
    """Every way to write the members. "…" stands for the words between "lost" and "balance"."""
    forms_of = vocabulary.inflections_of([member.verb for member in verbs.members])
    spellings_of = vocabulary.spellings_of_events([str(member.second) for member in verbs.members])
    spelt = []
    for member in (member for member in verbs.members if not member.idiom):
        forms = [member.verb] if member.passive else forms_of[member.verb]
        if member.second in (None, ANY) or str(member.second).startswith(SENSE_PREFIX):
            spelt += forms
        else:
            seconds = spellings_of[str(member.second)]
            spelt += [f"{form} … {second}" for form in forms for second in seconds]
    return spelt


def _either(patterns: list[str]) -> str | None:
    return f"(?i){'|'.join(patterns)}" if patterns else None


def _finding(phrases: list[str]) -> str | None:
    return f"(?i){_any_of(phrases)}" if phrases else None


def _steps(phrase: str) -> tuple[str, ...]:
    """The pieces of the pattern for one phrase. Its marks are left to the gaps between words."""
    words = re.findall(r"[a-z0-9]+|…", phrase)
    if not words:
        return (_MARK,)
    steps = [_WORD_EDGE, *words[0]]
    for word in words[1:]:
        steps += [_FEW_WORDS] if word == "…" else [_GAP, *word]
    return (*steps, _COLON if phrase.endswith(":") else _WORD_EDGE)


def _any_of(phrases: Iterable[str]) -> str:
    return f"(?:{_trie(sorted(set(map(_steps, phrases))), 0)})"


def _trie(phrases: list[tuple[str, ...]], depth: int) -> str:
    """With shared beginnings written once, the search runs twice as fast."""
    if len(phrases) == 1 or len(phrases[0]) == depth:
        return "".join(phrases[0][depth:])
    groups = groupby(phrases, itemgetter(depth))
    branches = [step + _trie(list(group), depth + 1) for step, group in groups]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def link_pattern(preset: Preset) -> str:
    """Matches the opening of a sentence that leans on the one before: "As a result", "This led".

    Python and Polars both take it. Readers use it so as not to cut a text at such a place.
    """
    links, verbs = set(), set()
    for template, group in preset.templates:
        if group.links:
            modifiers = "(?:the |a )?(?:root )?" if group.noun else ""
            links |= {modifiers + _plain(anchor) for anchor in template.anchors}
        elif (
            template.left
            and not group.implied
            and not group.learned
            and group.guards.keys() <= _MILD_GUARDS
            and not template.dividers
        ):
            verbs |= set(map(_plain, template.anchors))
    pointers = "|".join([*Word.POINTER.listed, "which"])
    pointing = f"(?:{pointers})(?:,? [a-z]{{1,12}}){{0,3}},? (?:{'|'.join(sorted(verbs - {''}))})"
    return f"(?i:{'|'.join([*sorted(links - {''}), pointing])})[ ,:]"


def _plain(phrase: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", phrase))

"""Printing statements as `kb extract` shows them, and how each sentence was read."""

from typing import TYPE_CHECKING, Any

from rich.text import Text

from kb.commands.terminal import harmless, highlighted
from kb.query.results import statement_pieces

if TYPE_CHECKING:
    from kb.extract.explanation import Attempt, Sentence

Statement = dict[str, Any]


def marked_text(statement: Statement) -> Text:
    parts = ("cause", "cue", "effect")
    spans = ((statement[f"{part}_start"], statement[f"{part}_end"]) for part in parts)
    return highlighted(statement_pieces(statement["text"], *spans))


def events_of(statement: Statement, place: list[str]) -> Text:
    """The heads, then all events, then where it is from and what kind of statement it is."""
    flags = [flag for flag in ("hedged", "implied") if statement[flag]]
    marks = ", ".join([*place, statement["polarity"], *flags])
    events = f"{', '.join(statement['causes'])} → {', '.join(statement['effects'])}"
    heads = f"heads: {statement['cause_head']} → {statement['effect_head']}"
    return Text.assemble(harmless(events), (harmless(f"  ({marks}; {heads})"), "dim"))


def explanation(source: str, document: str, sentence: "Sentence") -> Text:
    text = Text.assemble(
        (harmless(sentence.text), "bold"), (harmless(f"  ({source}, {document})"), "dim")
    )
    text.append("\n ")
    for word, tag in sentence.tokens:
        text.append(f" {harmless(word)}").append(f"/{tag}", "dim")
    if not sentence.attempts:
        text.append("\n  No cue of the preset stands here.")
    for attempt in sentence.attempts:
        text.append("\n  ").append(harmless(f"{attempt.rule.spelt_out}: "))
        if attempt.statement:
            text.append("a statement", "green")
            text.append("\n    ").append(marked_text(attempt.statement))
            text.append("\n    ").append(events_of(attempt.statement, []))
        else:
            text.append("rejected", "red").append(harmless(f", because {attempt.rejected}"))
    return text.append("\n")


def explanation_as_json(source: str, document: str, sentence: "Sentence") -> dict[str, Any]:
    return {
        "source": source,
        "document": document,
        "text": sentence.text,
        "tokens": [{"text": word, "tag": tag} for word, tag in sentence.tokens],
        "candidates": list(map(_attempt_as_json, sentence.attempts)),
    }


def _attempt_as_json(attempt: "Attempt") -> dict[str, Any]:
    found: dict[str, Any] = {
        "cue": attempt.cue,
        "template": attempt.rule.spelt_out,
        "rejected": attempt.rejected,
    }
    if row := attempt.statement:
        found |= {key: row[key] for key in ("polarity", "hedged", "implied")}
        for role in ("cause", "effect"):
            text = row["text"][row[f"{role}_start"] : row[f"{role}_end"]]
            found[role] = {"text": text, "events": row[f"{role}s"], "head": row[f"{role}_head"]}
    return found

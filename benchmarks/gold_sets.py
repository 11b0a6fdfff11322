"""Scoring statements against BECAUSE, the Causal News Corpus and OSHA's keywords."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from python_calamine import CalamineWorkbook

Statements = list[dict]


@dataclass
class Marked:
    """A sentence with its gold pairs: the words of each cause and of its effect."""

    text: str
    causal: bool
    pairs: list[tuple[set[str], set[str]]] = field(default_factory=list)


def words(text: str) -> set[str]:
    """Those that may carry meaning. Short ones would make any two spans overlap."""
    return {word for word in re.findall(r"[a-z]+", text.lower()) if len(word) > 3} or set(
        re.findall(r"\w+", text.lower())
    )


def read_spans(path: Path) -> list[Marked]:
    """UniCausal's form: a row to a pair, with <ARG0> around its cause and <ARG1> its effect."""
    sentences: dict[str, Marked] = {}
    for row in pl.read_csv(path).rows(named=True):
        sentence = sentences.setdefault(row["text"], Marked(row["text"], bool(row["seq_label"])))
        marked = re.sub(r"</?SIG\d*>", "", row["text_w_pairs"])
        cause, effect = (re.findall(f"<ARG{n}>(.*?)</ARG{n}>", marked) for n in (0, 1))
        if row["pair_label"] and cause and effect:
            sentence.pairs.append((words(" ".join(cause)), words(" ".join(effect))))
    return list(sentences.values())


def read_labels(path: Path) -> list[Marked]:
    return [Marked(text, bool(label)) for text, label in pl.read_csv(path)["text", "label"].rows()]


def slot_words(row: dict, role: str) -> set[str]:
    return words(row["text"][row[f"{role}_start"] : row[f"{role}_end"]])


def fits(row: dict, cause: set[str], effect: set[str]) -> bool:
    """Each slot shares more words with its own gold span than with the other."""
    ours = slot_words(row, "cause"), slot_words(row, "effect")
    return len(ours[0] & cause) > len(ours[0] & effect) and len(ours[1] & effect) > len(
        ours[1] & cause
    )


def slot_tally(sentences: list[Marked], found: list[Statements]) -> Counter:
    tally: Counter = Counter()
    for sentence, rows in zip(sentences, found, strict=True):
        for cause, effect in sentence.pairs:
            right = any(fits(row, cause, effect) for row in rows)
            reversed_ = not right and any(fits(row, effect, cause) for row in rows)
            tally.update(gold=1, slots=right, reversed=reversed_)
    return tally


def read_osha(path: Path) -> list[tuple[str, set[str]]]:
    """Each report, with the keywords that OSHA's coders gave it."""
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    text, keys = header.index("Summary2"), header.index("newkeys")
    return [(row[text], {key.strip() for key in row[keys].split(",")}) for row in rows]


def coded_falls(reports: list, found: list[Statements], keyword: str, event: str) -> str:
    """Of the falls coded with the keyword, how many have the event among the causes of "fall"."""
    falls = [
        rows for (_, keys), rows in zip(reports, found, strict=True) if {"fall", keyword} <= keys
    ]
    right = sum(
        any(event in r["causes"] and "fall" in r["effects"] for r in rows) for rows in falls
    )
    return f"{right / len(falls):.0%} of {len(falls)}"

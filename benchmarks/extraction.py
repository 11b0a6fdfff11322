"""How right the extraction is: the cases, four gold sets and OSHA's keywords.

See docs/extraction.md.

python benchmarks/extraction.py GOLD_FOLDER osha.xlsx
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import polars as pl
import typer
from gold_sets import coded_falls, read_labels, read_osha, read_spans, slot_tally

from kb.commands.terminal import print_table
from kb.extract.extractor import Extractor
from kb.extract.recipe import ANALYZERS, make_recipe
from kb.extract.text.grammar import Word

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from extraction_cases import FOLDER, outcomes


def asserted(extractor: Extractor, texts: list[str]) -> list[list[dict]]:
    found: list[list[dict]] = [[] for _ in texts]
    for row in extractor.extract(pl.Series(texts)).filter(polarity="asserted").rows(named=True):
        found[row["document"]].append(row)
    return found


def f1(right: int, found: int, gold: int) -> str:
    return f"{2 * right / (found + gold):.3f} (P {right / found:.2f}, R {right / gold:.2f})"


def cases(name: str, analyzer: str) -> str:
    found = outcomes(name, analyzer)
    return f"{found.count(None)} of {len(found)}, {found.count('forbidden')} with a forbidden pair"


def read_semeval(path: Path) -> list[tuple[str, tuple[str, str] | None]]:
    """Each sentence, with its cause and effect nouns if it has the Cause-Effect relation."""
    items = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        line, relation = block.split("\n")[:2]
        marked = line.split("\t")[1][1:-1]
        nouns = re.findall(r"<e\d>(.*?)</e\d>", marked)
        gold = {"Cause-Effect(e1,e2)": nouns, "Cause-Effect(e2,e1)": nouns[::-1]}.get(relation)
        items.append((re.sub(r"</?e\d>", "", marked), gold and tuple(gold)))
    return items


def holds(row: dict, slot: str, noun: str) -> bool:
    """Whether the slot holds the noun's last word."""
    text = row["text"][row[f"{slot}_start"] : row[f"{slot}_end"]]
    return bool(re.search(rf"\b{re.escape(noun.split()[-1])}\b", text))


def semeval(extractor: Extractor, items: list) -> list[str]:
    tally: Counter = Counter()
    for (_, gold), rows in zip(items, asserted(extractor, [t for t, _ in items]), strict=True):
        tally.update(found=bool(rows), gold=bool(gold), right=bool(rows and gold))
        if gold:
            right, wrong = (
                any(holds(row, "cause", cause) and holds(row, "effect", effect) for row in rows)
                for cause, effect in (gold, gold[::-1])
            )
            tally.update(slots=right, reversed=wrong and not right)
    shares = (f"{tally[key] / tally['gold']:.1%}" for key in ("slots", "reversed"))
    return [f1(tally["right"], tally["found"], tally["gold"]), *shares]


def read_parseme(path: Path) -> list[tuple[str, set[str]]]:
    """Each sentence with its verb-particle constructions, as lemmas."""
    items = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        words, particle_verbs = {}, set()
        for row in rows:
            for mark in row[10].split(";"):
                number, _, kind = mark.partition(":")
                words.setdefault(number, []).append(row[2].lower())
                if kind.startswith("VPC"):
                    particle_verbs.add(number)
        text = re.search(r"^# text = (.*)", block, re.MULTILINE)[1]
        items.append((text, {" ".join(words[number]) for number in particle_verbs}))
    return items


def parseme(extractor: Extractor, items: list) -> str:
    """An event counts as found if it is a listed predicate of a verb and one particle."""
    particles = set(Word.PARTICLE.listed)
    events = extractor.events_in([text for text, _ in items])
    events = events.with_columns(pl.col("event").str.strip_prefix("not "))
    found = {
        (text, event)
        for text, event in events.rows()
        if event in extractor.recipe.predicates and event.partition(" ")[2] in particles
    }
    gold = {(place, event) for place, (_, events) in enumerate(items) for event in events}
    return f1(len(found & gold), len(found), len(gold))


def shares(tally: Counter) -> str:
    return f"{tally['slots'] / tally['gold']:.1%}, {tally['reversed'] / tally['gold']:.1%}"


def measure(extractor: Extractor, gold: Path, osha: Path, half: slice) -> dict[str, str]:
    def found_in(sentences: list) -> list[list[dict]]:
        return asserted(extractor, [sentence.text for sentence in sentences])

    figures = {
        f"cases: {path.stem}": cases(path.stem, extractor.recipe.analyzer)
        for path in sorted(FOLDER.glob("*.jsonl"))
    }
    detection, *slots = semeval(extractor, read_semeval(gold / "semeval2010-task8-train.txt")[half])
    figures |= {"SemEval: F1": detection, "SemEval: right slots, reversed": ", ".join(slots)}

    because = read_spans(gold / "because-train.csv")[half]
    figures["BECAUSE: right slots, reversed"] = shares(slot_tally(because, found_in(because)))

    news = read_labels(gold / "causal-news-train.csv")[half]
    detected = [s.causal for s, rows in zip(news, found_in(news), strict=True) if rows]
    figures["Causal News: F1"] = f1(sum(detected), len(detected), sum(s.causal for s in news))
    texts = {sentence.text for sentence in news}
    spans = [s for s in read_spans(gold / "causal-news-train-spans.csv") if s.text in texts]
    figures["Causal News: right slots, reversed"] = shares(slot_tally(spans, found_in(spans)))

    figures["PARSEME: F1"] = parseme(extractor, read_parseme(gold / "parseme-en-train.cupt")[half])

    reports = read_osha(osha)[half]
    found = asserted(extractor, [text for text, _ in reports])
    figures["OSHA: with a statement"] = f"{sum(map(bool, found)) / len(found):.0%}"
    for keyword, event in (("lost balance", "balance"), ("slip", "slip")):
        figures[f"OSHA: falls coded {keyword}"] = coded_falls(reports, found, keyword, event)
    return figures


def print_sample(path: Path, seed: int, implied: bool) -> None:
    """100 asserted statements from the output of `kb extract --json`, to be read and judged."""
    statements = pl.read_ndjson(path).filter(pl.col("implied") | (not implied), polarity="asserted")
    for number, row in enumerate(statements.sample(100, seed=seed).rows(named=True), 1):
        text = row["text"]
        for slot in ("cause", "effect"):
            text = text.replace(row[slot]["text"], f"[{slot[0].upper()} {row[slot]['text']}]", 1)
        print(f"{number} <{row['cue']}> {text} ({row['cause']['head']} → {row['effect']['head']})")


def main(
    gold: Path,
    osha: Path,
    tuning: Annotated[
        bool, typer.Option(help="Measure the halves that rules are tuned on.")
    ] = False,
    analyzer: list[str] = list(ANALYZERS),  # noqa: B006 (Typer's way to give a default)
    sample: Annotated[list[Path] | None, typer.Option(help="Extracted statements.")] = None,
    implied: Annotated[bool, typer.Option(help="Sample implied statements only.")] = False,
    seed: int = 1,
) -> None:
    for path in sample or []:
        print_sample(path, seed, implied)
    # The first, third, … item of each set is for tuning. The others are held out.
    half = slice(0 if tuning else 1, None, 2)
    columns = [measure(Extractor(make_recipe(analyzer=a)), gold, osha, half) for a in analyzer]
    print_table(["", *analyzer], ([name, *(c[name] for c in columns)] for name in columns[0]))


if __name__ == "__main__":
    typer.run(main)

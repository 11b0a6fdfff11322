"""How right the extraction is: the cases, SemEval-2010 task 8 and PARSEME. See docs/extraction.md.

python benchmarks/extraction.py SEMEVAL_TRAIN.txt PARSEME_TRAIN.cupt
"""

import json
import re
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from kb.commands.terminal import print_table
from kb.extract.extractor import Extractor
from kb.extract.recipe import ANALYZERS, make_recipe
from kb.extract.text.grammar import Word

CASES = Path(__file__).parents[1] / "tests" / "cases"


def asserted(extractor: Extractor, texts: list[str]) -> list[list[dict]]:
    found: list[list[dict]] = [[] for _ in texts]
    for row in extractor.extract(pl.Series(texts)).filter(polarity="asserted").rows(named=True):
        found[row["document"]].append(row)
    return found


def f1(right: int, found: int, gold: int) -> str:
    return f"{2 * right / (found + gold):.3f} (P {right / found:.2f}, R {right / gold:.2f})"


def cases(extractor: Extractor, path: Path) -> str:
    items = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    passed = forbidden = 0
    for item, rows in zip(items, asserted(extractor, [i["text"] for i in items]), strict=True):
        pairs = {pair for row in rows for pair in product(row["causes"], row["effects"])}
        wrong = pairs if item["none"] else pairs & set(map(tuple, item["forbid"]))
        forbidden += bool(wrong)
        passed += not wrong and pairs >= set(map(tuple, item["expect"]))
    return f"{passed} of {len(items)}, {forbidden} with a forbidden pair"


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


def measure(analyzer: str, sentences: list, verbs: list) -> dict[str, str]:
    extractor = Extractor(make_recipe(analyzer=analyzer))
    figures = {
        f"cases: {path.stem}": cases(extractor, path) for path in sorted(CASES.glob("*.jsonl"))
    }
    # The rules were tuned on the odd-numbered items of each set.
    for part, chosen in (("all", slice(None)), ("held out", slice(1, None, 2))):
        names = [f"SemEval, {part}: {name}" for name in ("F1", "right slots", "reversed")]
        figures |= zip(names, semeval(extractor, sentences[chosen]), strict=True)
        figures[f"PARSEME, {part}: F1"] = parseme(extractor, verbs[chosen])
    return figures


def print_sample(path: Path, seed: int) -> None:
    """100 asserted statements from the output of `kb extract --json`, to be read and judged."""
    statements = pl.read_ndjson(path).filter(polarity="asserted").sample(100, seed=seed)
    for number, row in enumerate(statements.rows(named=True), 1):
        text = row["text"]
        for slot in ("cause", "effect"):
            text = text.replace(row[slot]["text"], f"[{slot[0].upper()} {row[slot]['text']}]", 1)
        print(f"{number} <{row['cue']}> {text}")


def main(
    semeval_train: Path,
    parseme_train: Path,
    sample: Annotated[list[Path] | None, typer.Option(help="Extracted statements.")] = None,
    seed: int = 1,
) -> None:
    for path in sample or []:
        print_sample(path, seed)
    gold = read_semeval(semeval_train), read_parseme(parseme_train)
    columns = [measure(analyzer, *gold) for analyzer in ANALYZERS]
    print_table(["", *ANALYZERS], ([name, *(c[name] for c in columns)] for name in columns[0]))


if __name__ == "__main__":
    typer.run(main)

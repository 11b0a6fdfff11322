"""Time every feature, on small and large inputs, through each interface. See docs/benchmarks.md.

python benchmarks/speed.py simplewiki.jsonl books.jsonl copa-dev.xml
"""

import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import polars as pl
import typer
from timing import KB, call, print_markdown, run

import kb
from kb.resources import DATA

HERE = Path(__file__).parent
SAMPLE = DATA / "sample-reports.jsonl"
PYTHON_START = [sys.executable, "-c", "import sqlite3, typer, rich.table"]
CUE_WORDS = r"\b(because|due to|caus(e|es|ed|ing)|le(ad|ads|d|ading) to|result|so|thus|therefore)\b"
SENTENCES = "The road was icy after the storm.", "The driver lost control of the car."
PARTS = ("builds", "features", "pages", "readers")


def paragraphs(corpus: Path, count: int) -> pl.DataFrame:
    texts = pl.read_ndjson(corpus)["text"].str.split("\n").explode()
    return texts.filter(texts.str.len_chars() > 100).head(count).to_frame().with_row_index("id")


def builds(folder: Path, wiki: Path, books: Path) -> Iterator[list]:
    """`kb build` with default options beside a plain spaCy pipeline, which reads JSON Lines."""
    inputs = {wiki.name: (wiki, wiki), books.name: (books, books)}
    for count in (200_000, 20):
        rows, path = paragraphs(wiki, count), folder / f"{count}.csv"
        rows.write_csv(path)
        rows.write_ndjson(path.with_suffix(".jsonl"))
        inputs[f"CSV, {len(rows):,} rows"] = path, path.with_suffix(".jsonl")
    db = folder / "timed.db"
    clear = partial(db.unlink, missing_ok=True)
    for name, (path, as_lines) in inputs.items():
        plain = run(sys.executable, HERE / "plain_spacy.py", as_lines, db, before=clear)
        ours = run(KB, "build", path, "--db", db, repeats=5, before=clear)
        floor = run("rg", "-i", "--count-matches", "--no-unicode", CUE_WORDS, path, repeats=5)
        times = (f"{timed.seconds:.2f}" for timed in (plain, ours, floor))
        size, ratio = path.stat().st_size / 1e6, plain.seconds / ours.seconds
        yield [name, f"{size:.0f}", *times, f"{ratio:.1f}", f"{ours.megabytes:.0f}"]


def commands(folder: Path, corpus: Path, gold: Path, pairs: int) -> dict[str, float]:
    """Seconds for each command on the file that the corpus gives."""
    db, copy, more = folder / "kb.db", folder / "copy.db", folder.parent / "more.jsonl"
    texts = pl.read_ndjson(corpus)["text"].str.split(". ").explode().str.slice(0, 200)
    texts = texts.sample(2 * pairs, with_replacement=True, seed=0)
    pl.DataFrame({"cause": texts[:pairs], "effect": texts[pairs:]}).write_csv(folder / "pairs.csv")
    kb.build(corpus, db)
    kb.build(more, folder / "more.db")
    reading = {
        "query": ["query", "rain", "flood"],
        "effects": ["effects", "rain"],
        "top": ["top"],
        "top --sort cs": ["top", "--sort", "cs"],
        "info": ["info"],
        "score": ["score", *SENTENCES],
        "score --pairs": ["score", "--pairs", folder / "pairs.csv"],
        "eval": ["eval", gold],
        **{f"export {s}": ["export", folder / f"out{s}", "--overwrite"] for s in (".db", ".csv")},
    }
    writing = {
        "build, adding 1 MB": ["build", more],
        "merge, adding 1 MB": ["merge", folder / "more.db"],
        "remove": ["remove", "1"],
        "set": ["set", "lambda", "0.5"],
        "vectors train": ["vectors", "train"],
    }
    times = {
        name: run(KB, *words, "--db", db, repeats=3).seconds for name, words in reading.items()
    }
    for name, words in writing.items():
        times[name] = run(KB, *words, "--db", copy, before=partial(shutil.copy, db, copy)).seconds
    times["extract"] = run(KB, "extract", corpus, "--json").seconds
    head = folder / "head.jsonl"
    pl.read_ndjson(corpus, n_rows=1000).write_ndjson(head)
    for analyzer in ("fast", "spacy"):
        words = ["build", head, "--analyzer", analyzer, "--db", folder / f"{analyzer}.db"]
        times[f"build, 1,000 documents, {analyzer}"] = run(KB, *words).seconds
    return times


def calls(path: Path) -> dict[str, float]:
    """Seconds for each call on an open file."""
    db = sqlite3.connect(path)
    pair = "SELECT * FROM causal_strength WHERE cause = 'rain' AND effect = 'flood'"
    ranking = "SELECT * FROM causal_strength WHERE effect = 'flood' ORDER BY cs DESC LIMIT 20"
    with kb.open(path) as base:
        timed = {
            "Python: open": lambda: kb.open(path).close(),
            "Python: query": lambda: base.query("rain", "flood"),
            "Python: effects": lambda: base.effects("rain"),
            "Python: top": base.top,
            "Python: score": lambda: base.score(*SENTENCES),
            "Python: score_many, 10,000": lambda: list(base.score_many([SENTENCES] * 10_000)),
            "SQL: one pair": lambda: db.execute(pair).fetchall(),
            "SQL: causes": lambda: db.execute(ranking).fetchall(),
        }
        return {name: call(function) for name, function in timed.items()}


def features(folder: Path, wiki: Path, books: Path, gold: Path) -> None:
    kb.open().close()
    start = run(*PYTHON_START, repeats=21).seconds
    with kb.open() as starter:
        query = run(KB, "query", "tired", "give up", "--db", starter.path, repeats=21).seconds
    print(f"\nPython starts in {start * 1000:.0f} ms; a starter query takes {query / start:.2f}×.")
    pl.read_ndjson(books)["text"].str.join("\n\n").str.slice(0, 10**6).to_frame().write_ndjson(
        folder / "more.jsonl"
    )
    columns = []
    for name, corpus, pairs in (("small", SAMPLE, 100), ("large", wiki, 200_000)):
        (folder / name).mkdir()
        columns.append(
            commands(folder / name, corpus, gold, pairs) | calls(folder / name / "kb.db")
        )
    print_markdown(
        ["", "small, ms", "× start", "large, ms", "× start"],
        (
            [
                name,
                *(
                    cell
                    for c in columns
                    for cell in (
                        f"{c[name] * 1000:,.{c[name] < 0.01:d}f}",
                        f"{c[name] / start:.2f}",
                    )
                ),
            ]
            for name in columns[0]
        ),
    )


def main(
    wiki: Path,
    books: Path,
    gold: Path,
    only: Annotated[list[str] | None, typer.Option(help=f"Some of: {', '.join(PARTS)}.")] = None,
) -> None:
    """WIKI and BOOKS are uncompressed JSON Lines; GOLD is a file for `kb eval`."""
    parts = only or PARTS
    with TemporaryDirectory() as name:
        folder = Path(name)
        if "builds" in parts:
            headers = ["input", "MB", "spaCy, s", "kb, s", "ripgrep, s", "times faster", "peak MB"]
            print_markdown(headers, builds(folder, wiki, books))
        if "features" in parts:
            features(folder, wiki, books, gold)
        if "pages" in parts:
            kb.build(wiki, folder / "site.db")
            subprocess.run([sys.executable, HERE / "pages.py", folder / "site.db"], check=True)
        if "readers" in parts:
            subprocess.run([sys.executable, HERE / "readers.py"], check=True)


if __name__ == "__main__":
    typer.run(main)

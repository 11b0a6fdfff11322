"""Time each reader on generated files of two sizes, ten times apart.

    python benchmarks/readers.py [--megabytes 20] [FORMAT...]

Every figure comes from a fresh process that imports the reader and then reads one file.
Peak memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import docx
import polars as pl
import xlsxwriter
from xopen import xopen

# The high-water mark in /proc starts afresh with each program; ru_maxrss is inherited.
MEASURE = """
import pathlib, re, sys, time
from kb.sources import ReadOptions, find_sources, read

def count(path):
    [source] = find_sources([path], ReadOptions(), pathlib.Path(path).parent).sources
    batches = read(source, ReadOptions())
    return sum(batch.documents["text"].str.len_bytes().sum() for batch in batches)

count(sys.argv[2])
start = time.process_time()
size = count(sys.argv[1])
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(time.process_time() - start, int(peak) / 1000, size / 1e6)
"""
# Readers that parse markup in Python, or hold a sheet in memory, get a quarter of the text.
SLOW = {"xlsx", "md", "xml", "mbox"}
# A file of these is one document, which has a limit, so it gets at most so many reports.
MOST_REPORTS = {"html": 40_000, "pdf": 10_000, "docx": 10_000}


def reports(megabytes: float) -> list[str]:
    """Reports of about 600 bytes, with commas, quotes and accents."""
    rng = random.Random(0)
    words = ["the", "of", "because", "café", "valve,", "was", "and"] * 300
    words += ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)]
    words += ['"stop"'] * 10
    sentences = [" ".join(rng.choices(words, k=15)).capitalize() + "." for _ in range(20_000)]
    return [" ".join(rng.choices(sentences, k=6)) for _ in range(int(megabytes * 1e6 / 600))]


def table(texts: list[str]) -> pl.DataFrame:
    return pl.DataFrame({"text": texts}).with_row_index("id")


def write(path: Path, pieces: Iterable[str]) -> None:
    with xopen(path, "wb", threads=0) as file:
        file.writelines(piece.encode() for piece in pieces)


def write_json_lines(path: Path, texts: list[str]) -> None:
    write(path, (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))


def write_workbook(path: Path, texts: list[str]) -> None:
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["text", *texts])


def html(texts: list[str]) -> str:
    return "<html>" + "".join(f"<p><b>Report.</b> {text}</p>\n" for text in texts)


def write_archive(path: Path, texts: list[str]) -> None:
    def record(page: list[str]) -> str:
        kind, media, body = "conversion", "text/plain", "\n".join(page)
        if path.suffix == ".warc":
            kind, media, body = "resource", "text/html", html(page)
        return (
            f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://example.org/\r\n"
            f"Content-Type: {media}\r\nContent-Length: {len(body.encode())}\r\n\r\n{body}\r\n\r\n"
        )

    write(path, (record(texts[start : start + 10]) for start in range(0, len(texts), 10)))


def write_dump(path: Path, texts: list[str]) -> None:
    pages = (
        f"<page><title>{n}</title><ns>0</ns><revision><text>{{{{Infobox|id={n}}}}}\n"
        f"{text.replace(' because ', ' [[because]] ')}</text></revision></page>\n"
        for n, text in enumerate(texts)
    )
    write(path, ["<mediawiki>", *pages, "</mediawiki>"])


def write_pdf(path: Path, texts: list[str]) -> None:
    """Five reports to a page. PDFium finds the objects without an index of them."""
    numbers = range(3, 3 + 2 * (len(texts) // 5), 2)
    kids = " ".join(f"{number} 0 R" for number in numbers)
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(numbers)}/Kids[{kids}]>>",
    ]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for page, number in enumerate(numbers):
        lines = textwrap.wrap(" ".join(texts[5 * page : 5 * page + 5]), 90)
        drawing = "BT /F 10 Tf 12 TL 40 750 Td " + "".join(f"({line})'" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {number + 1} 0 R{font}>>")
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF", "latin-1")


def write_word(path: Path, texts: list[str]) -> None:
    document = docx.Document()
    end = document.add_paragraph()
    for text in texts:
        end.insert_paragraph_before(text)
    document.save(str(path))


def write_mailbox(path: Path, texts: list[str]) -> None:
    top = "From - Fri Jan  5 10:00:00 2024\nFrom: crew@example.org\nSubject: Report\n"
    write(path, (f"{top}Message-ID: <{n}@example.org>\n\n{t}\n\n" for n, t in enumerate(texts)))


def write_database(path: Path, texts: list[str]) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE reports (id INTEGER PRIMARY KEY, text TEXT)")
        db.executemany("INSERT INTO reports VALUES (?, ?)", enumerate(texts))


WRITERS: dict[str, Callable[[Path, list[str]], object]] = {
    "txt": lambda path, texts: write(path, (text + "\n\n" for text in texts)),
    "lines.txt": lambda path, texts: write(path, (text + "\n" for text in texts)),
    "jsonl": write_json_lines,
    "jsonl.zst": write_json_lines,
    "json": lambda path, texts: table(texts).write_json(path),
    "csv": lambda path, texts: table(texts).write_csv(path),
    "parquet": lambda path, texts: table(texts).write_parquet(path, row_group_size=20_000),
    "xlsx": write_workbook,
    "md": lambda path, texts: write(path, (f"**Report.** {text}\n\n" for text in texts)),
    "html": lambda path, texts: write(path, [html(texts)]),
    "pdf": write_pdf,
    "docx": write_word,
    "mbox": write_mailbox,
    "sqlite": write_database,
    "wet": write_archive,
    "warc": write_archive,
    "xml": write_dump,
}


def measure(folder: Path, suffix: str, texts: list[str]) -> tuple[float, ...]:
    """CPU seconds, peak memory and megabytes of text. A small file first loads the libraries."""
    path, warm_up = folder / f"measured.{suffix}", folder / f"small.{suffix}"
    WRITERS[suffix](path, texts)
    WRITERS[suffix](warm_up, texts[:200])
    output = subprocess.check_output([sys.executable, "-c", MEASURE, path, warm_up])
    path.unlink()
    return tuple(map(float, output.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(WRITERS), help=", ".join(WRITERS))
    parser.add_argument("--megabytes", type=float, default=20, help="the smaller size")
    arguments = parser.parse_args()
    texts = reports(10 * arguments.megabytes)
    print("| file | MB of text | CPU seconds | time ratio | MB/s | peak memory, MB |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in arguments.formats:
            count = len(texts) // (4 if suffix in SLOW else 1)
            count = min(count, MOST_REPORTS.get(suffix, count))
            small, large = (measure(Path(folder), suffix, texts[:n]) for n in (count // 10, count))
            print(
                f"| {suffix} | {small[2]:.0f}, {large[2]:.0f} | {small[0]:.2f}, {large[0]:.2f} "
                f"| {large[0] / small[0]:.1f} | {large[2] / large[0]:.0f} "
                f"| {small[1]:.0f}, {large[1]:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""CSV and TSV. Polars reads a block whose quotes are in order, and Python any other."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from kb.sources.columns import column_names
from kb.sources.header import find_header
from kb.sources.model import RECORD_BYTES, SAMPLE_ROWS, ReadOptions, Rows, Table
from kb.sources.separator import DECLARATION, find_separator, is_punctuation
from kb.sources.stream import Stream

# A separator that no text holds, for a file of one column whose commas are only commas.
NO_SEPARATOR = "\x1f"
QUOTE, NEWLINE, SPACE = b'"\n '


@dataclass
class Record:
    cells: list[str]
    first_line: str
    # How many lines it takes.
    height: int = 1
    fault: str | None = None


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    blocks = stream.whole_lines()
    first = next(blocks)
    separator = find_separator(stream.head)
    declared = bool(DECLARATION.match(stream.head))

    def layout(separator: str) -> tuple[list[Record], int | None]:
        records, filled = [], 0
        for record in _records(_lines(first.decode())[declared:], separator, stream.at_end):
            records.append(record)
            filled += any(record.cells)
            if filled > SAMPLE_ROWS:
                break
        grid = [record.cells for record in records]
        return records, None if expected is None else find_header(grid, expected)

    records, header = layout(separator)
    # The first row may be longer than a block, and columns cannot be judged without it.
    while len(records) <= (header or 0) + 1 and not stream.at_end:
        first += next(blocks)
        records, header = layout(separator)
    top = [] if header is None else records[header].cells
    is_narrow = len(top) < 2 or top[-1].rstrip().endswith((".", "!"))  # or a sentence with commas
    if is_narrow and expected is not None and is_punctuation(stream.head, separator):
        separator = NO_SEPARATOR
        records, header = layout(separator)

    above = records[: 0 if header is None else header + 1]
    labels = above[-1].cells if above else []
    body = [_fitted(record, separator, len(labels)) for record in records[len(above) :]]
    body = list(filter(any, body))
    if header is None and not body and stream.at_end:
        return
    widths = sorted(map(len, body)) or [1]
    # Most rows may run past the header, with a closing separator or a column that has no name.
    width = max(len(labels), widths[len(widths) // 10] if above else widths[-1])
    names = column_names(labels + [""] * (width - len(labels)))
    sample = _frame([cells for cells in body if not any(cells[width:])], names, names)

    def rows(columns: list[str]) -> Iterator[Rows]:
        skipped = declared + sum(record.height for record in above)
        start = first.split(b"\n", skipped)[-1]
        parser = Parser(stream.name, separator, names, columns, skipped + 1, len(above) + 1)
        rest = b""
        if stream.at_end and len(records) < SAMPLE_ROWS:  # too few to be worth starting Polars
            yield parser.with_python(start, is_last=True)[0]
            return
        for block in chain([start], blocks):
            found, rest = parser.parse(rest + block, stream.at_end)
            yield found

    yield Table(sample, rows)


@dataclass
class Parser:
    """Turns blocks into rows, counting lines for messages and rows as a spreadsheet does."""

    source: str
    separator: str
    names: list[str]
    wanted: list[str]
    line: int
    row: int

    def parse(self, block: bytes, is_last: bool) -> tuple[Rows, bytes]:
        """The whole rows in a block, and what is left for the next."""
        end, quote = _end_of_rows(block, self.separator)
        can_stop = end == len(block) or not is_last
        if end and can_stop and (rows := self._with_polars(block[:end], quote)):
            return rows, block[end:]
        return self.with_python(block, is_last)

    def _with_polars(self, block: bytes, quote: str | None) -> Rows | None:
        # A full first row tells Polars the width. The spare cell catches rows that run over.
        schema = dict.fromkeys([*self.names, ""], pl.String)
        try:
            cells = pl.read_csv(
                self.separator.encode() * len(self.names) + b"\n" + block,
                has_header=False,
                separator=self.separator,
                quote_char=quote,
                schema=schema,
            )[1:]
        except pl.exceptions.PolarsError:
            return None
        if (cells[""].str.strip_chars() != "").any():
            return None
        may_hold_rows = (column.str.contains(r"\t.*\n|\n.*\t").any() for column in cells)
        if quote and self.separator == "\t" and any(may_hold_rows):
            return None
        numbers = pl.int_range(self.row, self.row + len(cells), eager=True)
        self.row += len(cells)
        self.line += block.count(b"\n")
        return Rows(cells[:, :-1], numbers)

    def with_python(self, block: bytes, is_last: bool) -> tuple[Rows, bytes]:
        lines, used, width = _lines(block.decode()), 0, len(self.names)
        good, numbers, damaged = [], [], []
        for record in _records(lines, self.separator, is_last):
            record.cells = _fitted(record, self.separator, width)
            if "".join(record.cells[width:]).strip():
                record.fault = (
                    f"{len(record.cells)} cells in a table of {width} columns "
                    f"(text that holds {self.separator!r} needs quotes)"
                )
            if record.fault:
                damaged.append(f"{self.source}, line {self.line + used}: {record.fault}")
            else:
                good.append(record.cells)
                numbers.append(self.row)
            self.row += 1
            used += record.height
        self.line += used
        cells = _frame(good, self.names, self.wanted)
        rows = Rows(cells, pl.Series(numbers, dtype=pl.Int64), damaged)
        return rows, "".join(lines[used:]).encode()


def _lines(text: str) -> list[str]:
    return io.StringIO(text).readlines()


def _fitted(record: Record, separator: str, width: int) -> list[str]:
    """A row's cells. If it has too many, commas before a space were typed as punctuation."""
    if any(record.cells[width:]) and record.height == 1 and separator != "\t":
        cells = re.split(f"{re.escape(separator)}(?! )", record.first_line.rstrip())
        if len(cells) == width and not any(cell.startswith('"') for cell in cells):
            return cells
    return record.cells


def _frame(rows: list[list[str]], names: list[str], wanted: list[str]) -> pl.DataFrame:
    places = {name: place for place, name in enumerate(names) if name in wanted}
    return pl.DataFrame(
        [
            pl.Series(name, [row[place] if place < len(row) else None for row in rows], pl.String)
            for name, place in places.items()
        ]
    )


def _end_of_rows(block: bytes, separator: str) -> tuple[int, str | None]:
    """Where the last whole row ends (0 if quotes break RFC 4180), and the quote in use."""
    if b'"' not in block:
        return len(block), None
    # Before the first byte comes the last, which is a line break.
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == QUOTE)
    edges = [NEWLINE, ord(separator)]
    after_space = data[quotes - 1] == SPACE
    opens_cell = np.isin(data[quotes - 1 - after_space], [*edges, SPACE])
    if not opens_cell.any():
        return len(block), None
    outside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    end = len(block) if np.isin(outside, [*edges, QUOTE]).all() else 0
    while (before := int(quotes.searchsorted(end))) % 2:
        end = block.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end, '"'


def _records(lines: list[str], separator: str, is_last: bool) -> Iterator[Record]:
    """Records from the top, up to one that later lines may finish."""
    start = 0
    while start < len(lines):
        following = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        first = start
        try:
            for cells in reader:
                end = first + reader.line_num
                if separator == "\t" and _swallows_rows(lines[start:end], cells):
                    yield _loosely_quoted([lines[start]], separator)
                    start += 1
                    break
                yield Record(cells, lines[start], end - start)
                start = end
        except csv.Error as error:
            is_open = "end of data" in str(error)
            if is_open and not is_last and sum(map(len, lines[start:])) <= RECORD_BYTES:
                return
            record = _loosely_quoted(lines[start : first + reader.line_num], separator)
            yield record
            start += record.height


def _swallows_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether the lines of a quoted cell are rows of a TSV, in which the quotes were only text."""
    if len(lines) == 1 or not any("\t" in cell and "\n" in cell for cell in cells):
        return False
    is_indented = all(line.startswith("\t") for line in lines[1:])
    return lines[0].count("\t") == lines[-1].count("\t") > 0 and not is_indented


def _loosely_quoted(lines: list[str], separator: str) -> Record:
    """A record that breaks the rules of quoting. A quote left open costs only its own line."""
    mark = re.escape(separator)
    # Quotes inside a quoted cell that were not doubled, or were escaped with a backslash.
    cell = rf' *"((?s:.*?))" *(?={mark}|\n\Z)|([^{mark}\n]*)'
    line = lines[0]
    opens_a_cell = re.compile(rf'(?:^|{mark}) *"(?!{mark}|$)', re.MULTILINE)
    whole = "".join(lines)
    if len(lines) > 1 and whole.count('"') % 2 == 0 and not opens_a_cell.search(whole, len(line)):
        line = whole
    found = re.findall(rf"(?:^|{mark})(?:{cell})", line)
    cells = [re.sub(r'["\\]"', '"', quoted) or bare for quoted, bare in found]
    if line is whole and len(lines) > 1:
        has_swallowed = separator == "\t" and _swallows_rows(lines, cells)
        if has_swallowed or not any("\n" in cell for cell in cells):
            return _loosely_quoted(lines[:1], separator)
        return Record(cells, lines[0], len(lines))
    # A TSV is seldom quoted, so there a lone quote is only text.
    is_open = any(bare.lstrip().startswith('"') and bare.count('"') == 1 for _, bare in found)
    fault = "a quote is never closed" if is_open and separator != "\t" else None
    return Record(cells, lines[0], fault=fault)

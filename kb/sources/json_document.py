"""JSON that is not a record to a line: an array, indented objects, or an API's wrapper."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kb.sources.json_lines import table_of
from kb.sources.model import RECORD_BYTES, ReadOptions, Table
from kb.sources.stream import Stream, cut_short, too_long

# What may stand between records, with the comments and Markdown fences that people leave in.
BETWEEN = re.compile(r"(?:[\s,]+|(?://|```).*)*+")
FIRST_KEY = re.compile(r'\{\s*("[^"]*")')
DECODER = json.JSONDecoder(strict=False)


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    blocks = (
        "".join(record.replace("\n", " ") + "\n" for record in records).encode()
        for records in _records(stream)
        if records
    )
    first = next(blocks, b"")
    yield from table_of(first, chain([first], blocks), stream, "record")


def _records(stream: Stream) -> Iterator[list[str]]:
    """The JSON of each record, a block at a time. A damaged one is passed on to be reported."""
    text, in_array, is_first = "", False, True
    first_key = FIRST_KEY.search(stream.head)
    next_record = re.compile(
        rf"(?<=[\s,])\{{\s*{re.escape(first_key[1]) if first_key else ''}|\]\s*\Z"
    )
    for block in stream.blocks():
        records: list[str] = []
        text, start = text + block.decode(), 0
        while (start := BETWEEN.match(text, start).end()) < len(text):  # type: ignore[union-attr]
            if text[start] == "[]"[in_array]:
                in_array, start = not in_array, start + 1
                continue
            try:
                value, end = DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                fault = getattr(error, "pos", start)
                ran_out = len(text) - fault < 16 or str(error).startswith("Unterminated")
                if ran_out and not stream.at_end:
                    break
                resume = next_record.search(text, max(fault - 16, start + 1))
                if not resume and not stream.at_end:
                    break
                if not resume or (is_first and not in_array):
                    raise cut_short(stream.name) from None
                value, end = None, resume.start()
            is_alone = is_first and not in_array and BETWEEN.fullmatch(text, end)
            if is_alone and isinstance(value, dict):
                records += map(json.dumps, _unwrapped(value))
            else:
                records.append(text[start:end])
            start, is_first = end, False
        text = text[start:]
        if len(text) > RECORD_BYTES:
            raise too_long(stream.name)
        if stream.at_end and in_array:
            raise cut_short(stream.name)
        yield records


def _unwrapped(whole: dict[str, Any]) -> list[Any]:
    """The records in a file that is one object."""
    values = list(whole.values())
    if not values or any(key.lower() == "text" and isinstance(whole[key], str) for key in whole):
        return [whole]
    if all(isinstance(value, dict) for value in values) and values[1:] + [*values[0]][1:]:
        if all(key.isdecimal() for key in values[0]):  # As pandas writes a table.
            return [{name: cells.get(row) for name, cells in whole.items()} for row in values[0]]
        if values[1:] and values[0].keys() & values[1].keys() and not _wraps_lists(values[0]):
            return [{"id": key} | record for key, record in whole.items()]
    if all(_is_column(value) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    largest = _largest(whole)
    if isinstance(largest, list) and _is_column(largest):
        return [text for value in values if _is_column(value) for text in value]
    if _wraps_lists(whole):
        lists = list(_lists_of_records(whole))
        if len(lists) == 1:
            return lists[0][1]
        return [
            record | {"list": record.get("list", name)} if isinstance(record, dict) else record
            for name, records in lists
            for record in records
        ]
    if isinstance(largest, dict) and (inner := _unwrapped(largest)) != [largest]:
        return inner
    return [whole]


def _largest(whole: dict[str, Any]) -> Any:
    return max(whole.values(), key=lambda value: len(str(value)), default=None)


def _wraps_lists(whole: dict[str, Any]) -> bool:
    """Whether an object's bulk is a list of records, and not fields of its own."""
    largest = _largest(whole)
    if isinstance(largest, dict):
        return _wraps_lists(largest)
    return isinstance(largest, list) and not _is_column(largest)


def _lists_of_records(whole: dict[str, Any], above: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in whole.items():
        if isinstance(value, dict):
            yield from _lists_of_records(value, f"{above}{key}.")
        elif isinstance(value, list) and not _is_column(value):
            yield above + key, value


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(cell, dict | list) for cell in value)

"""Markdown: a file of ordinary length is a document, without its code. A longer one is cut up."""

import html
import re
from collections.abc import Iterator

import polars as pl
from markdown_it import MarkdownIt
from markdown_it.token import Token

from kb.sources.batching import clean_text, frame_of_lines
from kb.sources.front_matter import without_front_matter
from kb.sources.model import RECORD_BYTES, Batch, Layout, ReadOptions
from kb.sources.stream import Stream, too_long
from kb.sources.text import LONGEST

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NOT_PROSE = re.compile(r"\s*<(script|style|pre|!--)", re.IGNORECASE)
TAG = re.compile(r"<[^<>]*>")


# A paragraph, heading, list item or table cell, with the line on which it starts.
Block = tuple[int, str]


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    for number, blocks in enumerate(_blocks(stream)):
        is_whole = number == 0 and stream.at_end
        is_ordinary = is_whole and sum(len(text) for _, text in blocks) <= LONGEST
        layout = Layout(is_prose=True, is_crawl=not is_ordinary)
        if blocks and is_ordinary and not options.paragraphs:
            yield Batch(_one_document(blocks), layout=layout)
        else:
            yield Batch(frame_of_lines(blocks), layout=layout)


def _one_document(blocks: list[Block]) -> pl.DataFrame:
    """A blank line between blocks keeps their sentences apart."""
    first = blocks[0][0]
    offsets = [
        line - first + below for line, text in blocks for below in range(text.count("\n") + 2)
    ]
    whole = "\n\n".join(text for _, text in blocks)
    return frame_of_lines([(first, whole)], line_offsets=[" ".join(map(str, offsets))])


def _blocks(stream: Stream) -> Iterator[list[Block]]:
    rest, first_line = "", 1
    for block in stream.whole_lines():
        text = rest + block.decode()
        if first_line == 1:
            text = without_front_matter(text)
        tokens = PARSER.parse(text)
        # The next block may continue the last paragraph, list or fence.
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        stop = starts[-1] if starts and not stream.at_end else text.count("\n")
        yield [
            (first_line + token.map[0], prose)
            for token in tokens
            if token.map and token.map[0] < stop and (prose := clean_text(_prose(token)))
        ]
        rest, first_line = text.split("\n", stop)[-1], first_line + stop
        if len(rest) > RECORD_BYTES:
            raise too_long(f"{stream.name}, line {first_line}")


def _prose(token: Token) -> str:
    if token.type == "html_block" and not NOT_PROSE.match(token.content):
        return html.unescape(TAG.sub(" ", token.content))
    # A name in backticks stays, since its sentence needs it.
    return "".join(
        "\n" if child.type.endswith("break") or child.content.startswith("<br") else child.content
        for child in token.children or ()
        if child.type != "image" and (child.type != "html_inline" or child.content[:3] == "<br")
    )

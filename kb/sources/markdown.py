"""Markdown: each paragraph, heading, list item and table cell is a document, without code."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kb.sources.batching import Item, batched
from kb.sources.model import RECORD_BYTES, Batch, ReadOptions
from kb.sources.stream import Stream, too_long

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n[\w-]+ ?[:=].*?\n\1\n", re.DOTALL)
NOT_PROSE = re.compile(r"\s*<(script|style|pre|!--)", re.IGNORECASE)
TAG = re.compile(r"<[^<>]*>")


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    return batched(_documents(stream))


def _documents(stream: Stream) -> Iterator[Item]:
    rest, first_line = "", 1
    for block in stream.whole_lines():
        text = rest + block.decode()
        if first_line == 1:
            text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
        tokens = PARSER.parse(text)
        # The next block may continue the last paragraph, list or fence.
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        stop = starts[-1] if starts and not stream.at_end else text.count("\n")
        for token in tokens:
            if token.map and token.map[0] < stop:
                yield _prose(token), f"line {first_line + token.map[0]}"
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

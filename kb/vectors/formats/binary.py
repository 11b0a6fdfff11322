"""word2vec's binary format: a header, then each word, a space and its 32-bit floats."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from kb.errors import KbError
from kb.sources.stream import Stream
from kb.vectors.space import Entry

_HEADER = re.compile(rb"(\d{1,12}) (\d{1,5})\r?\n")
_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LONGEST_WORD = 1000
_BLOCK = 1 << 20


def is_binary(head: bytes) -> bool:
    return bool(_HEADER.match(head) and _CONTROL_CODE.search(head, 0, 2 * _LONGEST_WORD))


def read_binary(stream: Stream) -> Iterator[Entry]:
    header = stream.read(stream.raw_head.index(b"\n") + 1)
    count, width = map(int, header.split())
    size = 4 * width
    block, start = b"", 0
    for number in range(1, count + 1):
        if len(block) - start < _LONGEST_WORD + size:
            block, start = block[start:] + stream.read(_BLOCK), 0
        gap = block.find(b" ", start, start + _LONGEST_WORD)
        if gap < 0 or gap + 1 + size > len(block):
            raise KbError(
                f"{stream.name}, word {number:,} of {count:,}: the file is cut short or damaged "
                "here. Get a whole copy."
            )
        # The original tool ends a row with a newline, and cuts long words in mid-character.
        word = block[start:gap].lstrip(b"\n").decode(errors="replace")
        yield word, partial(np.frombuffer, block, "<f4", width, gap + 1)
        start = gap + 1 + size
    if (block[start:] + stream.read(_BLOCK)).strip():
        raise KbError(
            f"{stream.name}, line 1: the header promises {count:,} words of {width} numbers, "
            "but more data follows them. Mend the header."
        )

"""Cutting text into words and marks, each with a key that stands for its folded spelling."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from kb.arrays import MIX
from kb.spelling import fold

# Text is handled as one byte to a character, so offsets into it are offsets into the string.
_FOREIGN_LETTER, _DASH, _OTHER_MARK = 0x80, 0x7F, ord("*")
_PADDING = " " * 8
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
# Spreadsheets and mainframes write these where a space or a line break is meant.
_INVISIBLE = {"Cc", "Cf", "Zs", "Zl", "Zp"}


@cache
def _byte(code: int) -> int:
    character = chr(code)
    if character == "\n":
        return code
    if unicodedata.category(character) in _INVISIBLE:
        return ord(" ")
    if character in "–—―":
        return _DASH
    plain = fold(character)
    if plain.isascii() and (len(plain) == 1 or plain == "..."):
        return ord(plain[0])
    return _FOREIGN_LETTER | code & 0x7F if character.isalnum() else _OTHER_MARK


_ASCII = np.array([_byte(code) for code in range(128)], np.uint8)


@dataclass
class Words:
    codes: np.ndarray  # the text's code points, and some spaces after them
    folded: np.ndarray  # the same, a byte each
    start: np.ndarray
    end: np.ndarray
    key: np.ndarray


def is_letter(folded: np.ndarray) -> np.ndarray:
    return (folded - np.uint8(ord("a")) < 26) | (folded >= _FOREIGN_LETTER)


def is_digit(folded: np.ndarray) -> np.ndarray:
    return folded - np.uint8(ord("0")) < 10


def _fold(text: str) -> tuple[np.ndarray, np.ndarray]:
    codes = np.frombuffer((text + _PADDING).encode("utf-32-le", "replace"), np.uint32)
    folded = _ASCII.take(codes, mode="clip")
    rare = np.flatnonzero(codes > 127)
    distinct, places = np.unique(codes[rare], return_inverse=True)
    folded[rare] = np.array([_byte(code) for code in distinct.tolist()], np.uint8)[places]
    return codes, folded


def split_words(text: str) -> Words:
    """Words hold "x-ray", "2.5", "4:10", "p.m" and "wasn't" together; "'s" stands alone."""
    codes, folded = _fold(text)
    letter, digit = is_letter(folded), is_digit(folded)
    word = letter | digit
    inner = np.flatnonzero(word[:-2] & (folded[1:-1] > ord(" ")) & ~word[1:-1] & word[2:]) + 1
    mark, ends_next = folded[inner], ~word[inner + 2]
    letters = letter[inner - 1] & letter[inner + 1]
    apostrophe = (mark == ord("'")) & letter[inner + 1]
    joins = (
        (mark == ord("-"))
        | (mark == ord("_"))
        | (np.isin(mark, list(b".,:")) & digit[inner - 1] & digit[inner + 1])
        | (np.isin(mark, list(b"./")) & letters & ~word[inner - 2] & ends_next)
        | (apostrophe & (folded[inner + 1] == ord("t")) & ends_next)
    )
    word[inner[joins | apostrophe]] = True
    continues = np.zeros(len(word), bool)
    continues[1:] = word[1:] & word[:-1]
    continues[inner[apostrophe & ~joins]] = False

    visible = folded > ord(" ")
    start = np.flatnonzero(visible & ~continues)
    end = np.flatnonzero(visible[:-1] & ~continues[1:]) + 1
    return Words(codes, folded, start, end, _keys(folded, start, end))


def _keys(folded: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A hash of each word's first 16 bytes, last 8 and length."""
    eight_bytes = np.ndarray((len(folded) - 7,), "<u8", folded.data, strides=(1,))
    size = end - start
    key = (eight_bytes[start] & _FIRST_BYTES.take(size, mode="clip")) * MIX
    long = np.flatnonzero(size > 8)
    for at in (np.minimum(start[long] + 8, end[long] - 8), end[long] - 8):
        mixed = key[long] ^ key[long] >> np.uint64(29)
        key[long] = (mixed + eight_bytes[at] + size[long].astype(np.uint64)) * MIX
    return key


def keys_of_lines(text: str) -> np.ndarray:
    """The key of each line, taken as one word."""
    _, folded = _fold(text + "\n")
    end = np.flatnonzero(folded == ord("\n"))
    return _keys(folded, np.append(0, end[:-1] + 1), end)


def split_lines(lines: list[str]) -> tuple[Words, np.ndarray]:
    """The words of many short texts, and which text each word is in."""
    words = split_words("\n".join(lines))
    line_ends = np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)) + 1)
    return words, np.searchsorted(line_ends, words.start, side="right")

"""From bytes to text."""

import codecs
import re
from contextlib import suppress

from charset_normalizer import from_bytes

WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
COLOUR_CODE = r"\x1b\[[0-9;]*m"
# Pages and messages that claim one of these are mostly in UTF-8 or Windows-1252.
_DOUBTED_CHARSET = re.compile(r"8859-1$|latin-?1$|ascii|utf-?(16|32)", re.IGNORECASE)


def encoding_of(data: bytes, may_be_wide: bool = True) -> str:
    """UTF-8, UTF-16 or UTF-32 if the bytes are that, and otherwise Windows-1252.

    Windows-1252 is no candidate, since any bytes fit it, and it sometimes wins over true UTF-8.
    """
    # English in a wide encoding is full of NULs. Without them, a short note may pass for Chinese.
    candidates = ["utf_8", *WIDE] if may_be_wide and b"\0" in data else ["utf_8"]
    # All the bytes must decode. Samples only choose among candidates, and take most of the time.
    steps, size = (5, 512) if candidates[1:] else (1, 8)
    best = from_bytes(data, steps, size, cp_isolation=candidates, preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"


def as_utf8(data: bytes) -> bytes:
    """Whole lines of UTF-8 or Windows-1252."""
    if data.isascii() or encoding_of(data, may_be_wide=False) == "utf_8":
        return data
    return data.decode("cp1252", "replace").encode()


def decoded(body: bytes, charset: str | None) -> str:
    """A page or message, which may declare its character set."""
    if charset and not _DOUBTED_CHARSET.search(charset):
        with suppress(LookupError, ValueError):
            return body.decode(charset)
    return body.decode(encoding_of(body), "replace").removeprefix(codecs.BOM_UTF8.decode())


def unix_lines(data: bytes) -> bytes:
    """Without NULs, a terminal's colour codes or CRs."""
    if b"\x1b" in data:
        data = re.sub(COLOUR_CODE.encode(), b"", data)
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

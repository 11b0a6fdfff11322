"""HTML: a page is a document, with a blank line between its blocks."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from kb.errors import KbError
from kb.sources.batching import batched
from kb.sources.model import Batch, Layout, ReadOptions
from kb.sources.stream import Stream

NOT_PROSE = (
    "head, script, style, noscript, template, pre, svg, math, iframe, nav, select, button, "
    "textarea, [hidden], [role=navigation], sup.reference"
)
BLOCKS = (
    "address, article, aside, blockquote, caption, center, dd, details, div, dl, dt, fieldset, "
    "figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, ol, "
    "p, section, summary, table, td, th, ul"
)
# Stand-ins that no page holds, since a line break in HTML is only a space.
BLOCK_END, LINE_END = "\ufdd0", "\ufdd1"
# Parsing takes time in the square of the depth: a third of a second at this one.
DEEPEST = 10_000
# The start or end of an element that may hold another of its kind.
NESTING_TAG = re.compile(
    r"<(/?)(?!(?:area|br|col|dd|dt|hr|img|input|li|link|meta|option|p|source|td|th|tr|wbr)\b)"
    r"[a-z][^<>]*(?<!/)>",
    re.IGNORECASE,
)


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    return one_document(prose(stream.whole_text(), stream.name), "page", options)


def one_document(text: str, name: str, options: ReadOptions) -> Iterator[Batch]:
    documents = [(text, name)]
    if options.paragraphs:
        documents = [(block, f"paragraph {n}") for n, block in enumerate(text.split("\n\n"), 1)]
    return batched(documents, Layout(is_prose=True))


def prose(markup: str, where: str, leaving_out: str = "head") -> str:
    """The text that a reader sees. `leaving_out` selects more elements to drop."""
    if markup.count("<") > DEEPEST:
        steps = (-1 if slash else 1 for slash in NESTING_TAG.findall(markup))
        if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > DEEPEST:
            raise KbError(f"{where} nests more than {DEEPEST:,} elements. Save it as plain text.")
    page = LexborHTMLParser(markup)
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(page.css(f":is({NOT_PROSE}, {leaving_out})")):
        node.replace_with(BLOCK_END if node.tag == "pre" else "")
    for node in page.css(BLOCKS):
        node.insert_before(BLOCK_END)
        node.insert_after(BLOCK_END)
    for node in page.css("br"):
        node.insert_before(LINE_END)
    text = (page.root.text() if page.root else "").replace("\xad", "")
    lines = (
        " ".join(line.split()) for line in text.replace(BLOCK_END, 2 * LINE_END).split(LINE_END)
    )
    return re.sub(r"\n\n\n+", "\n\n", "\n".join(lines)).strip()

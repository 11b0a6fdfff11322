"""PDF: a file is a document, and evidence gives the page."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import zip_longest

import pypdfium2 as pdfium

from kb.errors import KbError
from kb.sources.batching import clean_text, frame_of
from kb.sources.model import RECORD_BYTES, Batch, Layout, ReadOptions
from kb.sources.stream import Stream, cut_short, too_long

# PDFium may be used by only one thread at a time.
_PDFIUM = threading.Lock()
# A running header or footer is looked for in so many lines at each end of a page.
MARGIN_LINES = 2
# A line shorter than this share of a full one ends its paragraph, or is a heading.
SHORT_LINE = 0.7
# PDFium's mark for a hyphen at the end of a line.
LINE_END_HYPHEN = "\ufffe"
NUMBER = re.compile(r"\d+")

Page = list[str]


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    pages, scans = _pages(stream)
    if not any(pages) and scans:
        raise KbError(
            f"{stream.name} is a scan without text. Add text with OCR, such as OCRmyPDF's."
        )
    notes = [f"{stream.name}: {scans} of its {len(pages)} pages are scans without text."]
    lines = list(_with_paragraph_ends(_without_margins(pages)))
    documents = [lines] if lines else []
    if options.paragraphs:
        ends = [place + 1 for place, (_, line) in enumerate(lines) if not line]
        documents = [lines[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    frame = frame_of(
        [("\n".join(line for _, line in d).strip(), f"page {d[0][0]}") for d in documents],
        line=[document[0][0] for document in documents],
        line_offsets=[" ".join(str(page - d[0][0]) for page, _ in d) for d in documents],
    )
    yield Batch(frame, layout=Layout(is_prose=True), notes=notes if scans else [])


def _pages(stream: Stream) -> tuple[list[Page], int]:
    """Each page's lines, and how many pages hold only a picture."""
    pages, scans, size = [], 0, 0
    try:
        with stream.local_copy() as path, _PDFIUM, closing(pdfium.PdfDocument(path)) as document:
            for page in document:
                text = clean_text(page.get_textpage().get_text_range())
                pages.append([line.strip() for line in text.split("\n") if line.strip()])
                scans += not text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
                page.close()
                if (size := size + len(text)) > RECORD_BYTES:
                    raise too_long(stream.name)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise KbError(f"{stream.name} has a password. Save a copy without one.") from None
        raise cut_short(stream.name) from None
    return pages, scans


def _without_margins(pages: list[Page]) -> list[Page]:
    """Without page numbers and running titles, which would break a sentence that runs over."""

    def margins(page: Page) -> dict[int, str]:
        places = [*range(len(page))[:MARGIN_LINES], *range(len(page))[-MARGIN_LINES:]]
        return {p: NUMBER.sub("0", page[p]) for p in places if not page[p].endswith(".")}

    counts = Counter(line for page in pages for line in set(margins(page).values()))
    # Left and right pages may have titles of their own.
    running = {line for line, count in counts.items() if count > max(len(pages) / 3, 1)}
    return [
        [line for place, line in enumerate(page) if in_margin.get(place) not in running]
        for page, in_margin in zip(pages, map(margins, pages), strict=True)
    ]


def _with_paragraph_ends(pages: list[Page]) -> Iterator[tuple[int, str]]:
    """Each line with its page, and an empty line after each paragraph."""
    lines = [(number, line) for number, page in enumerate(pages, 1) for line in page]
    widths = [sorted(map(len, page))[len(page) * 3 // 4] if page else 0 for page in pages]
    for (number, line), (_, following) in zip_longest(lines, lines[1:], fillvalue=(0, "")):
        # The extractor knows from its dictionary whether such a hyphen belongs to the word.
        for piece in line.replace(LINE_END_HYPHEN, "-\n").strip().split("\n"):
            yield number, piece
        is_short = len(line) < SHORT_LINE * widths[number - 1]
        if not following or (is_short and not following[0].islower()):
            yield number, ""

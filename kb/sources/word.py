"""Word (.docx): a file is a document, with its tables and footnotes and its changes accepted."""

import io
from collections.abc import Iterator

import mammoth

from kb.sources.html import one_document, prose
from kb.sources.model import Batch, ReadOptions
from kb.sources.office import office_file
from kb.sources.stream import Stream, failing_as

# A note's mark would stick to the word before it.
NOTE_MARKS = "a[href^='#footnote-'], a[href^='#endnote-']"


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    data = office_file(stream, "Save it as plain text")
    with failing_as(stream.name):
        page = mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _: []).value
    text = prose(page, stream.name, leaving_out=NOTE_MARKS)
    return one_document(text, "document", options)

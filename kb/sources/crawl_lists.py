"""Common Crawl's lists of files, such as wet.paths.gz: a path or a URL to a line."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from kb.errors import KbError
from kb.sources.formats import format_by_name
from kb.sources.model import Part, Source, is_web, without_secrets
from kb.sources.stream import Stream

LIST_NAME = re.compile(r"\.paths(\.gz)?$", re.IGNORECASE)
# Where the paths lead in a list that was saved to disk.
COMMON_CRAWL = "https://data.commoncrawl.org"


def listed_sources(listing: Source, given: str) -> Iterator[Source]:
    """Paths start at the root of the server from which the list was `given`."""
    from kb.sources.fetching import WebFile

    root = urljoin(given if is_web(given) else COMMON_CRAWL, "/")
    with Stream(Part(listing)) as stream:
        paths = stream.whole_text().split()
    size = None
    for path in dict.fromkeys(paths):
        url = urljoin(root, path)
        if not is_web(url) or format_by_name(urlsplit(url).path) != "warc":
            raise KbError(f"{listing.name} lists {without_secrets(url):.200}, no WET or WARC file.")
        if size is None:  # it only measures progress, so the first file's will do for all
            with WebFile(url, is_known=False) as first:
                first.start()
                size = first.size or 0
        # A crawl's files never change, so each is known by its path, on any mirror.
        name = urlsplit(url).path.lstrip("/")
        yield Source(name, size, url, version=name)

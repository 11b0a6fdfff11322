"""Sources that a URL names: downloads, object stores, and the datasets of the Hugging Face Hub."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import fsspec
from fsspec.utils import glob_translate

from kb.errors import KbError
from kb.sources.fetching import WebFile, hub_address
from kb.sources.formats import format_by_name
from kb.sources.local import WILDCARD, fixed_folder, is_hidden, spooled
from kb.sources.model import Source, is_web, without_secrets
from kb.sources.stream import failing_as

# A larger file is read straight from its server, if that can resume. A smaller one is copied
# first, so that it is known by its bytes.
COPIED_BYTES = 32 << 20
HUB_DATASET = re.compile(r"hf://datasets/([^/@]+/[^/@]+)(?:@([^/]+))?/?(.*)")


def locate_url(url: str, spool: Path) -> Source | Iterator[Source]:
    if is_web(url):
        return _on_the_web(url, spool)
    if dataset := HUB_DATASET.fullmatch(url):
        return _on_the_hub(dataset[1], dataset[2] or "main", dataset[3].rstrip("/"))
    return _through_fsspec(url)


def _on_the_web(url: str, spool: Path) -> Source:
    with WebFile(url, is_known=False) as file:
        file.start()
        address = urlsplit(url)
        name = PurePosixPath(unquote(address.path)).name or address.hostname or "download"
        if file.serves_ranges and file.size and file.size > COPIED_BYTES:
            return Source(name, file.size, url, version=f"{without_secrets(url)} {file.version}")
        return spooled(io.BufferedReader(file), name, spool)


def _on_the_hub(dataset: str, revision: str, path: str) -> Iterator[Source]:
    """The data files under a folder, or those that a file's name or a pattern matches."""
    is_pattern = bool(WILDCARD.search(path) or format_by_name(path))
    folder = str(fixed_folder(PurePosixPath(path))).strip(".") if is_pattern else path
    listing = f"{hub_address()}/api/datasets/{dataset}/tree/{revision}/{quote(folder, safe='')}"
    for entry in _entries(listing.rstrip("/") + "?recursive=true", f"The listing of {dataset}"):
        file = entry["path"]
        is_data = entry["type"] == "file" and format_by_name(file) not in (None, "markdown")
        if is_data and (not is_pattern or re.match(glob_translate(path), file)):
            url = f"{hub_address()}/datasets/{dataset}/resolve/{revision}/{quote(file)}"
            name = f"{dataset.partition('/')[2]}/{file}"
            yield Source(name, entry["size"], url, version=entry["oid"])


def _entries(url: str | None, name: str) -> Iterator[dict[str, Any]]:
    while url:
        with WebFile(url, is_known=False) as page, failing_as(name):
            entries = json.loads(page.readall())
        yield from entries
        url = page.next_page


def _through_fsspec(url: str) -> Source | Iterator[Source]:
    shown = without_secrets(url)
    try:
        system, path = fsspec.core.url_to_fs(url)
        if system.isfile(path):
            return Source(PurePosixPath(path).name, system.size(path) or 0, url)
        is_glob = bool(WILDCARD.search(path))
        entries = system.glob(path, detail=True) if is_glob else system.find(path, detail=True)
    except (ImportError, ValueError) as error:
        raise KbError(f"Cannot open {shown}: {error}") from None
    except Exception as error:
        raise KbError(
            f"Cannot open {shown} ({type(error).__name__}). Check the address and your credentials."
        ) from None
    if not entries:
        raise KbError(f"There is no file at {shown}. Check the address.")
    folder = fixed_folder(PurePosixPath(path)) if is_glob else PurePosixPath(path)
    # Keep what the URL says around the path: a host, credentials, an enclosing archive.
    first, chained, outer = url.partition("::")
    before, _, after = first.rpartition(path) if path else (first, "", "")
    sources = []
    for file, entry in sorted(entries.items()):
        relative = PurePosixPath(file).relative_to(folder)
        if entry["type"] == "file" and not is_hidden(relative):
            address = before + file + after.lstrip("/") if before else system.unstrip_protocol(file)
            name = str(folder.name / relative)
            sources.append(Source(name, entry["size"] or 0, address + chained + outer))
    return iter(sources)

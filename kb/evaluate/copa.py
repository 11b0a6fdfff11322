"""Fetching COPA (Roemmele, Bejan and Gordon 2011), which kb does not bundle."""

import hashlib
import http.client
import io
import tarfile
import urllib.request
from pathlib import Path

import platformdirs

from kb.errors import KbError
from kb.evaluate.items import Items, items_in_xml

URL = "https://asgordon.github.io/downloads/COPA-resources.tgz"
SHA256 = "5145348834d2081ad90da0397d1db3d70fa044e506bd8ce224194d24b04cdbbe"
_MOST_BYTES = 20 << 20
_TIMEOUT_SECONDS = 20


def cached_archive() -> Path:
    return platformdirs.user_cache_path("kb", appauthor=False) / "COPA-resources.tgz"


def _is_copa(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == SHA256


def _download() -> bytes:
    remedy = (
        f"Get {URL} another way and save it as {cached_archive()}, or unpack it and run: "
        "kb eval --dev copa-dev.xml --test copa-test.xml"
    )
    try:
        with urllib.request.urlopen(URL, timeout=_TIMEOUT_SECONDS) as response:
            data = response.read(_MOST_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise KbError(f"Could not download COPA ({error}). {remedy}") from error
    if not _is_copa(data):
        raise KbError(f"The download is not COPA: its SHA-256 differs. {remedy}")
    return data


def copa() -> tuple[Items, Items]:
    """The development and test sets, downloaded unless the cache has them."""
    path = cached_archive()
    # The hash is checked at every use, so a write that was cut short is only fetched again.
    if not path.is_file() or not _is_copa(data := path.read_bytes()):
        data = _download()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:

        def items(name: str) -> Items:
            member = archive.extractfile(f"COPA-resources/datasets/{name}")
            return items_in_xml(member.read().decode() if member else "", name)

        return items("copa-dev.xml"), items("copa-test.xml")

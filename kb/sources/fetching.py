"""A file on a web server, read as a local one is. It goes on where a connection broke."""

import io
import os
import time
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3

from kb.errors import KbError
from kb.sources.model import without_secrets

Result = TypeVar("Result")

# A connection that sends nothing for this long is made anew. A whole download has no limit.
STALL_SECONDS = 30.0
# The pauses between attempts that bring no byte, in seconds: five minutes in all.
PAUSES = (0.5, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 60.0, 60.0, 60.0)
# The most that a server's Retry-After is obeyed.
LONGEST_PAUSE = 300
BUSY_STATUSES = {408, 429, 500, 502, 503, 504}
# Reading past so many bytes is quicker than a new request.
SKIPPED_BYTES = 1 << 20


def hub_address() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def open_url(url: str, is_known: bool = True) -> BinaryIO:
    return io.BufferedReader(WebFile(url, is_known), SKIPPED_BYTES)


class _Busy(Exception):
    def __init__(self, response: requests.Response) -> None:
        asked = response.headers.get("Retry-After", "")
        self.status = response.status_code
        self.seconds = min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else 0


class WebFile(io.RawIOBase):
    """A server that has never answered is not waited for, unless `is_known`: it may be a typo.

    When the attempts run out, ConnectionError ends the build and leaves its work to be resumed.
    """

    def __init__(self, url: str, is_known: bool) -> None:
        self._url, self._is_known = url, is_known
        self._response: requests.Response | None = None
        # Where the caller is, and where the open response is.
        self._position = self._received = 0
        # These are known after `start`. The version changes when the file does.
        self.size: int | None = None
        self.version: str | None = None
        self.serves_ranges = False
        self.next_page: str | None = None

    def start(self) -> None:
        self._patiently(self._connect)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self.size is None:
            self.start()
        self._position = (0, self._position, self.size or 0)[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._patiently(lambda: self._receive(len(buffer)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _patiently(self, attempt: Callable[[], Result]) -> Result:
        for pause in (*PAUSES, None):
            try:
                return attempt()
            except _Busy as busy:
                cause, asked = f"status {busy.status}", busy.seconds
            except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
                cause, asked = type(error).__name__, 0  # its text may repeat a credential
            self._disconnect()
            if not self._is_known:
                raise self._refusal(cause)
            if pause is not None:
                time.sleep(max(pause, asked))
        raise ConnectionError(
            f"{without_secrets(self._url)} keeps failing ({cause}). Repeat the command to go on"
        )

    def _receive(self, size: int) -> bytes:
        if self.size is not None and self._position >= self.size:
            return b""
        if self._response is None or not 0 <= self._position - self._received <= SKIPPED_BYTES:
            self._connect()
        while self._response is not None:
            unwanted = self._position - self._received
            data = self._response.raw.read1(min(unwanted, SKIPPED_BYTES) or size)
            self._received += len(data)
            if not data and self._received < (self.size or 0):
                raise requests.ConnectionError
            if not unwanted or not data:
                return data
        return b""

    def _connect(self) -> None:
        self._disconnect()
        headers = {"Range": f"bytes={self._position}-", "Accept-Encoding": "identity"}
        if self._url.startswith(hub_address() + "/") and (token := os.environ.get("HF_TOKEN")):
            headers["Authorization"] = f"Bearer {token}"  # requests drops it for another host
        response = requests.get(self._url, headers=headers, stream=True, timeout=STALL_SECONDS)
        self._response, self._is_known = response, True
        if response.status_code == requests.codes.range_not_satisfiable:  # past the file's end
            return self._disconnect()
        if response.status_code in BUSY_STATUSES:
            raise _Busy(response)
        if not response.ok:
            raise self._refusal(f"{response.status_code} {(response.reason or '').lower():.40}")
        self._note_headers(response)

    def _note_headers(self, response: requests.Response) -> None:
        headers = response.headers
        self.serves_ranges = response.status_code == requests.codes.partial_content
        self._received = self._position if self.serves_ranges else 0
        length = headers.get("Content-Range" if self.serves_ranges else "Content-Length", "")
        total = length.rpartition("/")[2]
        self.size = int(total) if total.isdecimal() else None
        version = f"{self.size} {headers.get('ETag') or headers.get('Last-Modified')}"
        if self.version not in (None, version):
            raise self._refusal("it changed while it was read")
        self.version = version
        following = response.links.get("next", {}).get("url", "")
        is_same_host = urlsplit(following).netloc == urlsplit(self._url).netloc
        self.next_page = following if is_same_host else None

    def _disconnect(self) -> None:
        if self._response is not None:
            self._response.close()
        self._response = None

    def _refusal(self, cause: str) -> KbError:
        return KbError(
            f"Cannot download {without_secrets(self._url)} ({cause}). "
            "Check the address and the connection."
        )

"""Where a build keeps its shards and partial counts: a private folder, or shared storage."""

import io
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import fsspec
import polars as pl

from kb.errors import KbError
from kb.sources.model import is_url

_FRAMES_HELD = 64


@dataclass(frozen=True)
class WorkFolder:
    # A local path, or a URL that fsspec opens.
    folder: str
    # The first frames also stay in memory, which spares a small build reading them four times.
    _held: dict[str, pl.DataFrame] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple:
        return WorkFolder, (self.folder,)

    @cached_property
    def _place(self) -> tuple[Any, str]:
        """The file system, and the folder's path on it."""
        if not is_url(self.folder):  # fsspec would take "::" in a path for a chain of URLs
            return fsspec.filesystem("file"), self.folder
        try:
            return fsspec.url_to_fs(self.folder)
        except (ValueError, ImportError) as error:
            raise KbError(f"The address given with --storage cannot be used: {error}") from error

    def created(self) -> "WorkFolder":
        """The same work, ready for use, under a name that holds in any working folder."""
        system, root = self._place
        system.makedirs(root, exist_ok=True)
        if "file" in system.protocol:
            system.chmod(root, 0o700)
        return self if is_url(self.folder) else WorkFolder(str(Path(self.folder).absolute()))

    def write(self, name: str, data: bytes | memoryview) -> None:
        """All of it or nothing, even if two workers write the same name."""
        system, root = self._place
        partial = f"{root}/{name}.{uuid.uuid4().hex}.partial"
        with system.open(partial, "wb") as file:
            file.write(data)
        system.mv(partial, f"{root}/{name}")

    def share(self, path: str, name: str) -> str:
        """Copy a local file in, and give the address at which workers find it."""
        system, root = self._place
        system.put_file(path, f"{root}/{name}")
        return f"{self.folder}/{name}"

    def read(self, name: str, start: int = 0, end: int | None = None) -> bytes:
        system, root = self._place
        return system.cat_file(f"{root}/{name}", start=start, end=end)

    def write_frame(self, name: str, frame: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        frame.write_ipc(buffer)
        self.write(name, buffer.getbuffer())
        if name in self._held or len(self._held) < _FRAMES_HELD:
            self._held[name] = frame

    def read_frame(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        if name in self._held:
            return self._held[name][columns] if columns else self._held[name]
        return pl.read_ipc(self.read(name), columns=columns)

    def holds_frame(self, name: str) -> bool:
        """False also for one that a power cut left incomplete."""
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):
            data = self.read(name)
            return data.endswith(b"ARROW1") and pl.read_ipc(data) is not None
        return False

    def remove(self) -> None:
        system, root = self._place
        with suppress(OSError):
            system.rm(root, recursive=True)

"""Where a build keeps its shards and partial counts: a private folder, or shared storage."""

import io
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kb.errors import KbError

_FRAMES_HELD = 64


@dataclass(frozen=True)
class WorkFolder:
    # A local path, or a URL that fsspec opens.
    folder: str
    # The first frames also stay in memory, which spares a small build reading them four times.
    _held: dict[str, pl.DataFrame] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple:
        return WorkFolder, (self.folder,)

    def _remote(self, name: str = "") -> tuple[Any, str] | None:
        if "://" not in self.folder:
            return None
        from fsspec.core import url_to_fs  # 45 ms that a local build need not spend

        try:
            return url_to_fs(f"{self.folder}/{name}")
        except (ValueError, ImportError) as error:
            raise KbError(f"The address given with --storage cannot be used: {error}") from error

    def created(self) -> "WorkFolder":
        """The same work, ready for use, under a name that holds in any working folder."""
        if remote := self._remote():
            remote[0].makedirs(remote[1], exist_ok=True)
            return self
        Path(self.folder).mkdir(mode=0o700, parents=True, exist_ok=True)
        return WorkFolder(str(Path(self.folder).absolute()))

    def write(self, name: str, data: bytes | memoryview) -> None:
        """All of it or nothing, even if two workers write the same name."""
        partial = f"{name}.{uuid.uuid4().hex}.partial"
        if remote := self._remote(name):
            filesystem, path = remote
            filesystem.pipe_file(path.removesuffix(name) + partial, bytes(data))
            filesystem.mv(path.removesuffix(name) + partial, path)
        else:
            Path(self.folder, partial).write_bytes(data)
            Path(self.folder, partial).replace(Path(self.folder, name))

    def read(self, name: str, start: int = 0, end: int | None = None) -> bytes:
        if remote := self._remote(name):
            return remote[0].cat_file(remote[1], start, end)
        with Path(self.folder, name).open("rb") as file:
            file.seek(start)
            return file.read(None if end is None else end - start)

    def write_frame(self, name: str, frame: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        frame.write_ipc(buffer)
        self.write(name, buffer.getbuffer())
        if name in self._held or len(self._held) < _FRAMES_HELD:
            self._held[name] = frame

    def read_frame(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        if name in self._held:
            return self._held[name][columns] if columns else self._held[name]
        if self._remote():
            return pl.read_ipc(self.read(name), columns=columns)
        scan = pl.scan_ipc(Path(self.folder, name), glob=False, hive_partitioning=False)
        return scan.select(columns or pl.all()).collect()

    def holds_frame(self, name: str) -> bool:
        """False also for one that a power cut left incomplete."""
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):
            data = self.read(name)
            return data.endswith(b"ARROW1") and pl.read_ipc(data) is not None
        return False

    def remove(self) -> None:
        if remote := self._remote():
            with suppress(FileNotFoundError):
                remote[0].rm(remote[1], recursive=True)
        else:
            shutil.rmtree(self.folder, ignore_errors=True)

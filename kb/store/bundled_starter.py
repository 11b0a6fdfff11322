"""The bundled knowledge base, ready to open."""

from pathlib import Path

from kb.store.starter_cache import PACKED, cached_starter


def starter_path() -> Path:
    """The starter, unpacked if this is its first use."""
    path = cached_starter()
    if not path.exists():
        from kb.store.packing import unpack

        unpack(PACKED, path)
    return path

"""What workbooks and Word files share: they are held whole, and may be locked."""

import io
import zipfile

from kb.errors import KbError
from kb.sources.stream import Stream, failing_as

# Such a file cannot be streamed, and takes several times its unpacked size in memory.
OFFICE_BYTES = 512 << 20


def office_file(stream: Stream, remedy: str) -> bytes:
    data = stream.read(OFFICE_BYTES + 1)
    with failing_as(stream.name):
        if len(data) > OFFICE_BYTES or _unpacked_size(data) > OFFICE_BYTES:
            raise KbError(
                f"{stream.name} unpacks to more than the {OFFICE_BYTES >> 20} MB that such a file "
                f"may hold. {remedy}, which has no limit."
            )
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise KbError(f"{stream.name} has a password. Save a copy without one.")
    return data


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    return sum(member.file_size for member in members if "/media/" not in member.filename)

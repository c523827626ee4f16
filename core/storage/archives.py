"""ZIP files that are read whole or not at all."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping

from core.messages.errors import InputError

MAX_BYTES = 1000 * 2**20  # unpacked
_DAMAGED = "It is not a ZIP file, or it is damaged. Download it again."
_END_RECORD = b"PK\x05\x06"
_MANY = 0xFFFF  # an end record counts no further


def packed(files: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def unpacked(data: bytes) -> dict[str, bytes]:
    """Every member is read, since only that checks its name and its checksum."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            # zipfile passes over the members after a damaged length, and never counts them.
            [counted] = struct.unpack_from("<H", data, data.rindex(_END_RECORD) + 10)
            methods = {member.compress_type for member in members}
            is_plain = methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
            if not is_plain or counted != min(len(members), _MANY):
                raise zipfile.BadZipFile
            if sum(member.file_size for member in members) <= MAX_BYTES:
                return {member.filename: archive.read(member) for member in members}
    except (
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        RuntimeError,
        EOFError,
        OSError,
        ValueError,
    ):
        raise InputError(_DAMAGED) from None
    raise InputError(f"It is damaged, or unpacks to more than {MAX_BYTES // 2**20} MB.")

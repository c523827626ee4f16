"""Pixels as a PNG file.

Pillow tries every filter on every row, and cannot be told not to: at 600 dpi that is nearly half
of a figure's time. A chart's row is mostly the row above, so that one filter serves.
"""

import struct
import zlib

import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA, _LESS_THE_ROW_ABOVE = 6, 2  # the format's codes
_INCHES_PER_METRE = 1 / 0.0254


def as_png(pixels: np.ndarray, dpi: int) -> bytes:
    """``pixels`` are (height, width, 4) bytes."""
    height, width, _ = pixels.shape
    packer, packed = zlib.compressobj(level=1), []
    line, above = np.full(1 + 4 * width, _LESS_THE_ROW_ABOVE, np.uint8), np.uint8(0)
    for row in pixels.reshape(height, -1):
        np.subtract(row, above, out=line[1:])
        packed.append(packer.compress(line.data))
        above = row
    per_metre = round(dpi * _INCHES_PER_METRE)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, _RGBA, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + b"".join(packed) + packer.flush(),
        b"IEND",
    )
    return _SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )

"""Read what both decoders must know of a JPEG 2000 file, and neither tells."""

import struct
from typing import NamedTuple

from texref.data.decoding.grey import RESAVE, ImageError

SIGNATURES = (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51")
CMYK, RGB, GREY, YCC = b"\x0c", b"\x10", b"\x11", b"\x12"  # The codes of colour spaces.


class Header(NamedTuple):
    """What a file says of its samples. ``mode`` is Pillow's name for its colours."""

    rows: int
    cols: int
    bands: int
    bits: int
    signed: bool
    mode: str
    reordered: bool  # Whether a box may give the bands another order.


def read_header(data: bytes) -> Header:
    """Read the SIZ segment (ISO 15444-1, A.5.1), and the colour space from the boxes before it."""
    start = data.index(SIGNATURES[1])
    right, bottom, left, top, bands, depth = struct.unpack_from(">8x4I16xHB", data, start)
    boxes = data[:start]
    space, reordered = boxes.partition(b"colr\x01")[2][5:6], b"cdef" in boxes
    if b"pclr" in boxes or space not in (b"", b"\0", CMYK, RGB, GREY, YCC):
        raise ImageError(f"it is a JPEG 2000 file with a palette or a rare colour space. {RESAVE}")
    mode = "CMYK" if space == CMYK else {2: "LA", 3: "RGB", 4: "RGBA"}.get(bands, "L")
    if space == GREY and not (bands == 2 and reordered):  # No band is alpha.
        mode = "L"
    return Header(bottom - top, right - left, bands, depth % 128 + 1, depth > 127, mode, reordered)

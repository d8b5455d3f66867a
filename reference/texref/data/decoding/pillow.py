"""Decode with Pillow, but only the forms that the tests prove it to read rightly."""

import os
import re
from collections.abc import Callable
from functools import partial
from io import BufferedReader
from typing import Any

import numpy as np
from PIL import ExifTags, Image, __version__

from texref.data.decoding import jpeg2000
from texref.data.decoding.grey import (
    RESAVE,
    Decoded,
    ImageError,
    Page,
    ValueRange,
    checked_shape,
    choose_page,
    colour_map,
    from_samples,
    is_dim,
    is_narrow,
)

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "PPM", "SUN", "WEBP", "AVIF", "JPEG2000", "TGA")
BYTE_MODES = ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "RGBX", "CMYK", "YCbCr", "HSV")
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# The depths that are read, by colour model and kind of number (unsigned, signed or float).
TIFF_DEPTHS = {
    (0, 1): (1, 2, 4, 8),  # White is zero.
    (1, 1): (1, 2, 4, 8, 12, 16, 32),  # Grey.
    (1, 2): (16, 32),
    (1, 3): (32,),
    (2, 1): (8, 16),  # RGB.
    (3, 1): (1, 2, 4, 8),  # A palette.
    (5, 1): (8, 16),  # CMYK.
    (6, 1): (8,),  # YCbCr.
}
OLD_PILLOW = [int(part) for part in __version__.split(".")[:2]] < [13, 1]
Tag = ExifTags.Base


class BeyondPillowError(ImageError):
    """Pillow is not trusted with this file, so it needs tifffile and imagecodecs."""


def open_page(file: BufferedReader, page: int | None) -> Page:
    """Open the wanted picture of a file."""
    head = file.peek(64)
    if not head:
        raise OSError(0, "the file is empty")
    if head.startswith(TIFF_SIGNATURES + jpeg2000.SIGNATURES):
        image, bits = _or_beyond(_open, file, head, page)
        decode = partial(_or_beyond, _decode, image, bits)
    else:
        image, bits = _open(file, head, page)
        decode = partial(_decode, image, bits)
    return Page(checked_shape(image.height, image.width), decode)


def _or_beyond(step: Callable[..., Any], *arguments: Any) -> Any:
    """Run a step, and pass the file on if it fails: it may be sound, but new to Pillow."""
    try:
        return step(*arguments)
    except (ImageError, MemoryError, Image.DecompressionBombError):
        raise
    except Exception as error:
        raise BeyondPillowError("it is in a form that Pillow lacks, or is truncated") from error


def _open(file: BufferedReader, head: bytes, page: int | None) -> tuple[Image.Image, int]:
    """Return the image at the wanted page, and the bits of each sample in the file."""
    formats = ["PNG", "JPEG"]
    if not head.startswith((b"\x89PNG", b"\xff\xd8")):
        Image.init()  # This takes as long as reading a hundred small files.
        formats = [name for name in FORMATS if name in Image.OPEN]
    # Given a path, Pillow maps a raw TIFF into memory and scrambles it if it is turned.
    image = Image.open(file, formats=formats)
    # A camera's previews and depth maps are not pages.
    pages = list(range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)))
    if image.format == "TIFF":
        pages = [n for n in pages if _is_tiff_page(image, n, file)]
    checked_shape(image.height, image.width)
    image.seek(pages[choose_page(len(pages), page)])
    return image, _bits(image, file, head)


def _is_tiff_page(image: Any, frame: int, file: BufferedReader) -> bool:
    """Tell whether a frame is a page and not a preview. Pass on a form that is not trusted."""
    image.seek(frame)
    tag = image.tag_v2.get
    if tag(Tag.NewSubfileType, 0) & 1:
        return False
    bits, number = tag(Tag.BitsPerSample, (1,))[0], tag(Tag.SampleFormat, (1,))[0]
    model, bands = tag(Tag.PhotometricInterpretation, bits > 8), tag(Tag.SamplesPerPixel, 1)
    raw, little_endian = tag(Tag.Compression, 1) == 1, image.tag_v2.prefix == b"II"
    planes = tag(Tag.PlanarConfiguration) == 2
    listed = bits in TIFF_DEPTHS.get((model, number), ())
    if model < 2 and bands > 1:
        listed &= (model, bits, tag(Tag.ExtraSamples)) == (1, 8, (2,))  # Grey and alpha.
    if model == 6 and raw:
        raise ImageError(f"texref does not read uncompressed YCbCr. {RESAVE}")
    if OLD_PILLOW and raw and planes:
        listed &= (bits == 8 and model > 0) or (bits == 32 and little_endian)
    if OLD_PILLOW and not raw:
        listed &= (number == 1 or little_endian) and not (planes and bands == 2)
    # ImageJ, tifffile and MetaMorph may put a whole stack behind one directory.
    stack = re.search(r'images=(?!1\b)|"truncated"', str(tag(Tag.ImageDescription))) or tag(33629)
    if stack and raw and image.n_frames == 1:
        listed &= os.fstat(file.fileno()).st_size < 2 * sum(tag(Tag.StripByteCounts, ()))
    if not listed or tag(Tag.NewSubfileType, 0) & 4 or tag(32997, 1) > 1:  # A mask, or a volume.
        raise BeyondPillowError("Pillow does not read this TIFF's depth, colours or stack rightly")
    return True


def _bits(image: Any, file: BufferedReader, head: bytes) -> int:
    """Return the depth of the samples, which Pillow's modes do not tell."""
    if image.format == "TIFF":
        return int(image.tag_v2.get(Tag.BitsPerSample, (1,))[0])
    if image.format == "PNG":
        return head[24]
    if image.format == "PPM" and image.mode in ("I", "RGB"):
        largest = re.sub(rb"#[^\r\n]*", b"", head).split(maxsplit=4)[3]
        return 16 if int(largest) == 65535 else 0
    if image.format == "SUN" and head[23] == 2 and image.width * head[15] % 16:
        raise ImageError(f"it is a run-length Sun raster with padded rows. {RESAVE}")
    if image.format == "JPEG2000":
        file.seek(0)
        header = jpeg2000.read_header(file.read())
        listed = 8 < header.bits <= 16 if image.mode == "I;16" else header.bits == 8
        if not listed or header.signed or header.reordered or header.bands > len(header.mode):
            raise BeyondPillowError("Pillow does not read this JPEG 2000's depth or bands rightly")
        return header.bits
    return 8


def _decode(image: Any, bits: int, stated: ValueRange | None) -> Decoded:
    """Decode an open image, and mend the few things that Pillow gets wrong."""
    image.load()
    orientation = image.getexif().get(Tag.Orientation)
    key = image.info.get("transparency")
    if image.mode not in BYTE_MODES:
        return _from_deep(image, bits, stated, key), orientation
    if bits == 16:  # Pillow keeps only the high bytes of colour.
        high = np.asarray(image.convert("RGB"))
        is_doubtful = is_dim(high.astype(np.uint16) << 8) or is_narrow(high, 255)
        whole_range = stated == (0, 65535) if stated else not is_doubtful
        if key is not None or not whole_range:
            raise BeyondPillowError(
                "it is 16-bit colour, and Pillow reads only the high bytes. They serve only "
                "with --range 0 65535 (value_range in Python) and no transparent colour"
            )
    if image.mode == "L" and bits < 8 and key and key < 2**bits:  # Pillow widens all but this.
        image.info["transparency"] = key * 255 // (2**bits - 1)
    if image.format == "TIFF" and image.mode in ("P", "PA"):
        image.putpalette(colour_map(image.tag_v2[Tag.ColorMap]).tobytes())
    return image, orientation


def _from_deep(image: Any, bits: int, stated: ValueRange | None, key: int | None) -> Image.Image:
    """Bring grey samples of over 8 bits to bytes. The value ``key`` is transparent."""
    values = np.asarray(image)
    if image.mode == "I" and image.format != "TIFF":
        values = values.astype(np.uint16)
    elif image.mode == "I" and image.tag_v2.get(Tag.SampleFormat, (1,))[0] == 1:
        values = values.view(np.uint32)
    if image.format == "JPEG2000":
        values = values >> 16 - bits
    # Pillow has stretched a PGM of any other depth to 16 bits.
    grey = from_samples(values[..., None], "L", bits or 16, stated if bits else (0, 65535))
    if key is not None:
        grey.putalpha(Image.fromarray(values != key))
    return grey

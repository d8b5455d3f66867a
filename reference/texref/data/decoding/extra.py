"""Decode with tifffile and imagecodecs, the ``images`` extra, what Pillow is not trusted with."""

import logging
from functools import partial
from io import BufferedReader
from itertools import takewhile
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps

from texref.core.checks import InputError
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
)

TIFF_MODES = {
    "MINISWHITE": "L",
    "MINISBLACK": "L",
    "PALETTE": "P",
    "RGB": "RGB",
    "SEPARATED": "CMYK",
    "YCBCR": "RGB",
}

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # We report on files ourselves.


def open_page(file: BufferedReader, page: int | None) -> Page:
    """Open the wanted picture of a TIFF, JPEG 2000 or 16-bit colour PNG file."""
    file.seek(0)
    if file.peek(2).startswith((b"II", b"MM")):
        return _open_tiff(tifffile.TiffFile(file, is_ome=False), page)
    data = file.read()
    if data.startswith(jpeg2000.SIGNATURES):
        header = jpeg2000.read_header(data)
        band = choose_page(header.bands if header.mode == "L" else 1, page)
        return Page(checked_shape(*header[:3]), partial(_decode_jpeg2000, data, header, band))
    image = Image.open(file)
    if image.format != "PNG" or getattr(image, "is_animated", False):
        raise ImageError(f"its 16-bit colour can be read only with --range 0 65535. {RESAVE}")
    values = imagecodecs.png_decode(data)
    mode = {2: "LA", 3: "RGB", 4: "RGBA"}[values.shape[2]]
    turn = image.getexif().get(ExifTags.Base.Orientation)
    return Page(values.shape[:2], lambda stated: (from_samples(values, mode, 16, stated), turn))


def _decode_jpeg2000(
    data: bytes, header: jpeg2000.Header, band: int, stated: ValueRange | None
) -> Decoded:
    values = np.atleast_3d(imagecodecs.jpeg2k_decode(data, planar=False))
    return from_samples(values[..., band:], header.mode, header.bits, stated), 1


def _open_tiff(tiff: Any, wanted: int | None) -> Page:
    """Open one plane of a TIFF. Planes are counted over its pages, their frames and their bands."""
    pages = [page.aspage() for page in tiff.pages]
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise InputError("a page is missing")
    planes = [
        (n, frame, band)
        for n, page in enumerate(pages)
        if not page.subfiletype & 5
        for frame in range(_frames(tiff, page))
        for band in range(page.samplesperpixel if _mode(page) == "L" else 1)
    ]
    n, frame, band = planes[choose_page(len(planes), wanted)]
    page = pages[n]
    attached = takewhile(lambda other: other.subfiletype & 5, pages[n + 1 :])
    masks = [other for other in attached if not other.subfiletype & 1]
    shape = checked_shape(page.imagelength, page.imagewidth, page.samplesperpixel * page.imagedepth)
    return Page(shape, partial(_decode_tiff, page, frame, band, masks))


def _frames(tiff: Any, page: Any) -> int:
    """Count a page's frames: ImageJ, tifffile and MetaMorph may store a whole stack as one."""
    if len(tiff.pages) > 1 or not page.is_final or tiff.filehandle.size < 2 * page.nbytes:
        return int(page.imagedepth)
    promised = min((tiff.imagej_metadata or {}).get("images", 1), 100_000)
    return int(max(promised, tiff.series[0].size // page.size * page.imagedepth))


def _mode(page: Any) -> str:
    """Return Pillow's name for a page's colours, such as "RGBA", or refuse the page."""
    model = getattr(page.photometric, "name", page.photometric)
    if model not in TIFF_MODES or page.dtype is None or page.dtype.kind == "c":
        raise ImageError(f"texref does not read the colour model {model} in {page.dtype}. {RESAVE}")
    if model == "YCBCR" and page.compression not in (6, 7):  # Only JPEG's decoder gives RGB.
        raise ImageError(f"texref does not read this form of YCbCr. {RESAVE}")
    mode = TIFF_MODES[model]
    alpha = {1: "a", 2: "A"}.get(next(iter(page.extrasamples), 0), "")
    return mode + alpha if mode == "RGB" or (mode, page.samplesperpixel) == ("L", 2) else mode


def _decode_tiff(
    page: Any, frame: int, band: int, masks: list[Any], stated: ValueRange | None
) -> Decoded:
    """Decode one frame of a page from ``band`` on, with any mask as its transparency."""
    handle, mode, bits = page.parent.filehandle, _mode(page), page.bitspersample
    if max(np.add(page.dataoffsets, page.databytecounts)) > handle.size:
        raise InputError("its pixels run past its end")
    if frame < page.imagedepth:
        stored = page.asarray(squeeze=False)[:, frame]
    else:
        handle.seek(page.dataoffsets[0] + frame * page.nbytes)
        stored = handle.read_array(page.parent.byteorder + page.dtype.char, page.size)
        stored = stored.reshape(page.shaped)[:, 0]
    values = np.concatenate(stored, axis=-1)[..., band:]  # Bands lie first or last.
    if mode == "P":
        values, mode, bits = colour_map(page.colormap)[values[..., 0].astype(np.uint16)], "RGB", 8
    image = from_samples(values, mode, bits, stated)
    if page.tags.valueof("PhotometricInterpretation") == 0:
        image = Image.merge(image.mode, [ImageOps.invert(image.getchannel(0)), *image.split()[1:]])
    for mask in masks:
        image.putalpha(Image.fromarray(mask.asarray() != 0))
    return image, page.tags.valueof("Orientation")

"""Read an image file as grey bytes, or say why that would be a guess (chapter 7)."""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from texref.core.arrays import Bytes
from texref.core.checks import InputError, as_choice, as_image, as_integer
from texref.data.decoding import pillow
from texref.data.decoding.grey import RESAVE, TOO_LARGE, Page, ValueRange, as_value_range, flatten
from texref.data.decoding.grey import ImageError as ImageError
from texref.data.files import PathLike

Reading = Mapping[str, Any] | None
"""Options for ``read_image``."""
Result = TypeVar("Result")


def read_image(
    path: PathLike,
    *,
    value_range: ValueRange | None = None,
    background: int | None = None,
    page: int | None = None,
) -> Bytes:
    """Read an image file as a 2-D array of grey bytes, upright as a viewer shows it.

    A file with two fair readings raises ``ImageError``, which names the option to give:

    ``value_range``  (black, white) in files of more than 8 bits, such as (0, 4095)
    ``background``   the grey level that shows through transparent pixels
    ``page``         the page, frame or band of a file that has several, from 1
    """
    check_reading(value_range, background, page)
    stated = None if value_range is None else as_value_range(value_range)
    return _use(path, page, lambda opened: flatten(*opened.decode(stated), background))


def image_shape(path: PathLike, page: int | None = None) -> tuple[int, int]:
    """Return a file's two sides, without decoding it. Orientation may swap them."""
    return _use(path, page, lambda opened: opened.shape)


def is_image(path: PathLike) -> bool:
    """Tell whether a file starts as an image does, whatever its name."""
    try:
        return bool(image_shape(path, 1))
    except ImageError as error:
        return isinstance(error.__cause__, ImageError | Image.DecompressionBombError)


def check_reading(
    value_range: ValueRange | None = None, background: int | None = None, page: int | None = None
) -> None:
    """Refuse reading options that make no sense."""
    if value_range is not None:
        as_value_range(value_range)
    if background is not None:
        as_integer(background, "background", 0, 255)
    if page is not None:
        as_integer(page, "page", 1, 100_000)


def as_reading(reading: Reading) -> dict[str, Any]:
    """Return the checked options of a batch function, without those that are None."""
    options = dict(reading or {})
    for name in options:
        as_choice(name, "a key of reading", ("value_range", "background", "page"))
    check_reading(**options)
    return {name: value for name, value in options.items() if value is not None}


def to_grey(pixels: ArrayLike | Image.Image) -> Bytes:
    """Turn RGB bytes of shape (rows, cols, 3), or a Pillow image, grey as ``read_image`` does.

    >>> to_grey([[[255, 0, 0], [0, 255, 0], [9, 9, 9]]]).tolist()
    [[76, 150, 9]]
    """
    if isinstance(pixels, Image.Image):
        as_choice(pixels.mode, "the image's mode", pillow.BYTE_MODES, ". Use read_image(path)")
        return flatten(pixels.convert("RGBA"), 1, None)
    array = np.asanyarray(pixels)
    if array.ndim != 3 or array.shape[2] != 3:
        raise InputError(
            f"to_grey takes shape (rows, cols, 3), not {array.shape}. "
            "If an alpha channel is opaque, drop it with pixels[..., :3]"
        )
    return to_grey(Image.fromarray(as_image(array.reshape(len(array), -1)).reshape(array.shape)))


def pixel_digest(image: Bytes) -> str:
    """Name a picture by its pixels, so that a renamed or resaved copy is recognised."""
    digest = hashlib.sha256(b"%d %d " % image.shape)
    digest.update(np.ascontiguousarray(image).data)
    return digest.hexdigest()[:32]


def raise_together(errors: list[ImageError]) -> None:
    """Report all the files that failed, so that one run finds them all."""
    if len(errors) > 1:
        raise ImageError("\n  ".join([f"{len(errors)} images cannot be used:", *map(str, errors)]))
    if errors:
        raise errors[0]


def _use(path: PathLike, page: int | None, use: Callable[[Page], Result]) -> Result:
    """Open a picture with Pillow or else the extra, and name the file in whatever goes wrong."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            try:
                return use(pillow.open_page(file, page))
            except pillow.BeyondPillowError as reason:
                try:
                    from texref.data.decoding import extra
                except ImportError:
                    advice = "Add the extra texref[images]: pip install tifffile imagecodecs"
                    raise ImageError(f"{reason}. {advice}") from None
                return use(extra.open_page(file, page))
    except MemoryError:
        raise
    except Exception as error:  # A decoder can raise nearly anything on a damaged file.
        raise ImageError(f"{path}: {_describe(error)}") from error


def _describe(error: Exception) -> str:
    """Say in a user's words why a decoder failed."""
    if isinstance(error, ImageError):
        return str(error)
    if isinstance(error, Image.DecompressionBombError):
        return TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return f"it is not in a form that texref reads (such as HEIC or camera raw). {RESAVE}"
    if re.search("support|implemented|too large", repr(error), re.IGNORECASE):
        return f"it is not in a form that texref reads ({error}). {RESAVE}"
    return getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"

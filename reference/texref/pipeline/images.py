"""Step 1: turn what the user gave into a list of images whose sizes are known."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Bytes
from texref.core.checks import InputError, as_image
from texref.data.files import PathLike
from texref.data.folders import composed, find_images
from texref.data.images import ImageError, image_shape, raise_together, read_image
from texref.data.labels import Labelling, labelled_files
from texref.engine.runner import Engine, as_engine
from texref.text import some_of

ImageLike = PathLike | ArrayLike
"""An image file, a folder of them, or an image."""
Labelled = PathLike | Mapping[str, Iterable[ImageLike]]
"""A folder of labelled images, or a mapping from each class to its images."""
FEW_PIXELS, MANY_PIXELS = 2**22, 2**28  # Past these, only a file's header is read before its turn.


@dataclass(frozen=True)
class InputImage:
    """An image with its name and size. ``source`` is its pixels, or the file that holds them."""

    name: str
    shape: tuple[int, ...]
    source: Bytes | Path
    reading: Mapping[str, Any]

    def pixels(self) -> Bytes:
        """Return the image, reading its file if that has not been done."""
        if isinstance(self.source, Path):
            return read_image(self.source, **self.reading)
        return self.source


def gather(
    images: Iterable[ImageLike], reading: Mapping[str, Any], engine: Engine
) -> list[InputImage]:
    """Return the images among arrays, files and folders. Report bad files before any slow work."""
    return _look_at(list_sources(images), reading, engine)


def _look_at(
    sources: list[Path | Bytes], reading: Mapping[str, Any], engine: Engine
) -> list[InputImage]:
    """Read the first files whole, and only the headers of the rest, which are read in turn."""
    inputs, errors, held = [], [], 0
    # The plain loops are slow, so it is worth some memory to meet a bad file before the wait.
    # Asking may load numba, or search for it in vain: ask once, and only of a large job.
    compiles = cache(partial(as_engine(engine).compiles, math.inf))
    for n, source in enumerate(sources):
        try:
            if not isinstance(source, Path):
                inputs.append(InputImage(f"image {n}", source.shape, source, reading))
            elif held < FEW_PIXELS or (held < MANY_PIXELS and not compiles()):
                pixels = read_image(source, **reading)
                inputs.append(InputImage(str(source), pixels.shape, pixels, reading))
                held += pixels.size
            else:
                shape = image_shape(source, reading.get("page"))
                inputs.append(InputImage(str(source), shape, source, reading))
        except ImageError as error:
            errors.append(error)
    raise_together(errors)
    if not inputs:
        raise InputError("there are no images. Give at least one")
    return inputs


def gather_labelled(
    images: Labelled, labelling: Labelling, reading: Mapping[str, Any], engine: Engine
) -> tuple[list[InputImage], list[str]]:
    """Return the images of a labelled set, and the class of each."""
    if isinstance(images, str | os.PathLike):
        files = labelled_files(images, labelling)
        paths, labels = [file.path for file in files], [file.label for file in files]
        return gather(paths, reading, engine), labels
    if not isinstance(images, Mapping) or not all(isinstance(name, str) for name in images):
        raise TypeError('give a folder of class folders, or {"class name": [image, ...], ...}')
    if not labelling.by_folders:
        raise TypeError("pattern and labels need a folder: a mapping already names its classes")
    classes = {name: list_sources(members) for name, members in images.items()}
    if empty := [name for name, members in classes.items() if not members]:
        raise InputError(f"these classes have no images: {some_of(empty)}")
    sources = [source for members in classes.values() for source in members]
    inputs = _look_at(sources, reading, engine)
    return inputs, [composed(name) for name, members in classes.items() for _ in members]


def list_sources(images: Iterable[ImageLike], folders: bool = True) -> list[Path | Bytes]:
    """Check the arrays among some images, and replace each folder by its files, or refuse it."""
    if isinstance(images, str | os.PathLike):
        images = [images]
    is_matrix = getattr(images, "ndim", 0) == 2
    if not isinstance(images, Iterable) or isinstance(images, Mapping) or is_matrix:
        raise TypeError("give a list of images. For one image, write [image]")
    # Anything else makes its images as it goes, and may refill one buffer with them.
    settled = type(images) in (list, tuple) or isinstance(images, np.ndarray)
    sources: list[Path | Bytes] = []
    for image in images:
        if not isinstance(image, str | os.PathLike):
            sources.append(as_image(image) if settled else as_image(image).copy())
        elif not Path(image).is_dir():
            sources.append(Path(image))
        elif folders:
            sources += find_images(image)
        else:
            raise InputError(f"{image} is a folder. List its files instead, one for each label")
    _check_not_one_image(sources)
    return sources


def _check_not_one_image(sources: list[Path | Bytes]) -> None:
    """Refuse one colour image, whose rows would pass for a stack of very narrow images."""
    shapes = {getattr(source, "shape", (0, 0)) for source in sources}
    if len(sources) > 1 and len(shapes) == 1:
        ((rows, cols),) = shapes
        if cols in (1, 3, 4) and max(len(sources), rows) > 4:  # A few worked examples may be so.
            raise TypeError("this is one image with colour channels: give [to_grey(image)]")

"""Make cases of the porter's own images, and run a port on image files, one at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from texref.core.checks import as_choice, as_image
from texref.data.geometry import centre_crop
from texref.data.images import read_image
from texref.oracle.model import Array
from texref.oracle.operations import DEFAULTS, OPERATIONS, Inputs
from texref.oracle.outcomes import Outcome, Runner, Status
from texref.oracle.ports import Port
from texref.oracle.suite.case import Case, reference_case
from texref.text import with_bar

IMAGE_OPERATIONS = ("gf_operator", "histogram", "gf_features", "wavedec2", "pbe_features")
ABOUT = {"source": "image", "purpose": "your own image"}  # A replay knows such a case by these.
DEFAULT_LEVEL = DEFAULTS["wavedec2"]["level"]
LARGEST_IMAGE = 2**25  # Pixels.
BYTES_PER_PIXEL = 5.2  # In a request: three digits, a comma and a space, and a row's brackets.
KEPT_FAILURES = 5  # Of each operation, for its diagnosis.


class ImageCheck(NamedTuple):
    """Records how a port fared on one file, with its worst error as a ``share`` of the tolerance.

    ``whole`` is the shape of the file's image, and ``pixels`` that of the part that was checked.
    """

    operation: str
    file: str
    status: Status
    message: str
    share: float
    pixels: tuple[int, ...]
    whole: tuple[int, ...]


@dataclass
class ImageRun:
    """Holds every check, the first failures to diagnose, and the largest passes to time."""

    checks: list[ImageCheck] = field(default_factory=list)
    failures: dict[str, list[Outcome]] = field(default_factory=dict)
    largest: dict[str, Case] = field(default_factory=dict)

    def add(self, outcome: Outcome, whole: tuple[int, ...]) -> None:
        """Record the outcome on an image whose shape before cropping was ``whole``."""
        case, result = outcome.case, (outcome.status, outcome.message, outcome.share)
        self.checks.append(ImageCheck(case.operation, case.name, *result, case.sides, whole))
        if outcome.failed and len(self.failures.setdefault(case.operation, [])) < KEPT_FAILURES:
            self.failures[case.operation].append(outcome)
        if (
            outcome.status == Status.PASSED
            and case.size >= self.largest.get(case.operation, case).size
        ):
            self.largest[case.operation] = case


def image_case(operation: str, image: ArrayLike, **options: Any) -> Case:
    """Make a case of your own image, for one of the operations that take one.

    >>> image_case("gf_operator", [[122, 103, 92], [166, 121, 93], [213, 160, 107]]).expected
    array([[221]], dtype=uint8)
    """
    defaults = DEFAULTS[as_choice(operation, "operation", IMAGE_OPERATIONS)]
    if unknown := sorted(options.keys() - defaults.keys()):
        raise TypeError(f"{operation} has no option {unknown[0]}")
    pixels = as_image(image).copy()
    # The slow reference runs on the smallest corner that the level allows. That is only so that
    # it refuses bad options, or an image that is too small for them.
    level = options.get("level", DEFAULT_LEVEL)
    side = 2 ** (level if level in range(DEFAULT_LEVEL, 17) else DEFAULT_LEVEL)
    OPERATIONS[operation](pixels[:side, :side], **options)
    return reference_case(operation, "your-image", {"image": pixels, **options}, **ABOUT)


def run_images(
    port: Port,
    operations: Sequence[str],
    files: Sequence[Path],
    read_options: Inputs,
    options: Inputs,
) -> ImageRun:
    """Check those of the operations that take an image, each with the ``options`` that it has.

    ``read_options`` holds the keywords for ``read_image``.
    """
    run = ImageRun()
    runners = {
        n: Runner(port) for n in operations if n in IMAGE_OPERATIONS and n in port.operations
    }
    most = LARGEST_IMAGE
    if not port.takes_arrays:  # Only a Python port does. A program gets its pixels as text.
        most = int(min(most, port.largest_request / BYTES_PER_PIXEL))
    for file in with_bar(files, len(files), "images", wanted=True):
        whole = read_image(file, **read_options)
        image = _middle(whole, most)
        level = min(options.get("level", DEFAULT_LEVEL), min(image.shape).bit_length() - 1)
        for operation, runner in runners.items():
            given = {
                n: v for n, v in (options | {"level": level}).items() if n in DEFAULTS[operation]
            }
            if given.get("level") == 0 or (operation.startswith("gf_") and min(image.shape) < 3):
                continue  # The image is too small for this operation.
            runner.forget_speed()  # These images were asked for, however long they take.
            case = reference_case(operation, str(file), {"image": image} | given, **ABOUT)
            run.add(runner.run(case), whole.shape)
    return run


def _middle(image: Array, most: int) -> Array:
    """Crop an image to at most so many pixels, about its middle."""
    rows, cols = image.shape
    height = min(rows, max(math.isqrt(most), most // cols))
    return centre_crop(image, height, min(cols, most // height))

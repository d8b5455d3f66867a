"""Run a port on the porter's own image files, one at a time, so that any number fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from texref.data.geometry import centre_crop
from texref.data.images import read_image
from texref.oracle.model import Array
from texref.oracle.outcomes import Asker, Outcome, Status
from texref.oracle.ports import Port
from texref.oracle.suite.own_images import IMAGE_OPERATIONS, cases_of
from texref.text import with_bar

LARGEST_IMAGE = 2**25  # Pixels.
BYTES_PER_PIXEL = 5.2  # In a request: three digits, a comma and a space, and a row's brackets.
KEPT_FAILURES = 5  # Of each operation, for its diagnosis.


class Checked(NamedTuple):
    """What came of one operation on one file. ``pixels`` were checked, of the file's ``whole``."""

    operation: str
    file: str
    status: Status
    message: str
    share: float
    pixels: tuple[int, ...]
    whole: tuple[int, ...]


@dataclass
class ImageRun:
    """Every check, and the first few failures whole."""

    checks: list[Checked] = field(default_factory=list)
    failures: dict[str, list[Outcome]] = field(default_factory=dict)


def run_images(
    port: Port, operations: Sequence[str], files: Sequence[Path], reading: dict[str, Any], bar: bool
) -> ImageRun:
    """Check those of the operations that take an image and that the port offers."""
    run = ImageRun()
    askers = {name: Asker(port) for name in operations if name in IMAGE_OPERATIONS}
    offered = [name for name in askers if name in port.operations]
    most = min(
        LARGEST_IMAGE, math.inf if port.takes_arrays else port.largest_request / BYTES_PER_PIXEL
    )
    for file in with_bar(files, len(files), "images", bar):
        image = read_image(file, **reading)
        for case in cases_of(str(file), _middle(image, int(most)), offered):
            asker = askers[case.operation]
            asker.seconds_per_value = math.inf  # These were asked for, however slow.
            outcome = asker.put(case)
            found = outcome.status, outcome.message, outcome.share
            run.checks.append(Checked(case.operation, case.name, *found, case.sides, image.shape))
            if outcome.failed and len(run.failures.setdefault(case.operation, [])) < KEPT_FAILURES:
                run.failures[case.operation].append(outcome)
    return run


def _middle(image: Array, most: int) -> Array:
    """Crop an image to at most so many pixels, about its middle."""
    rows, cols = image.shape
    height = min(rows, max(math.isqrt(most), most // cols))
    return centre_crop(image, height, min(cols, most // height))

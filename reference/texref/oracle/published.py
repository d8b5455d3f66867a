"""Read the published vectors, which are the truth that everything else is held to."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from texref.core.checks import InputError

_IN_WHEEL = Path(__file__).parents[1] / "spec"
SPEC = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "spec"
FOLDER = SPEC / "vectors"


class ReferenceChangedError(InputError):
    """This copy of texref does not give the published answers, so it cannot judge others."""


def reference_changed(what: str) -> ReferenceChangedError:
    """Return the error that says in ``what`` this copy differs from the published one."""
    return ReferenceChangedError(
        f"this copy of the reference was changed: {what}. That says nothing about the code "
        "being checked. Undo the edit (git diff shows it), or install texref again"
    )


@cache
def read_vectors(name: str) -> Any:
    """Return the contents of an operation's file of vectors, or of the file "filters"."""
    try:
        return json.loads((FOLDER / f"{name}.json").read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise reference_changed(f"{FOLDER / name}.json is missing or damaged") from error


def low_pass() -> dict[str, list[float]]:
    """Return the low-pass taps of each wavelet."""
    return dict(read_vectors("filters")["low_pass"])

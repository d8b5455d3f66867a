"""The parts of the lab and their marks."""

from collections.abc import Iterable
from typing import NamedTuple

from texref.core.checks import as_choice

EXERCISE_MARKS = 5
PROPERTIES, PORT = "properties", "port"
PART_MARKS = 20  # For each of those two.
PORTED = ("gf_features", "pbe_features")
BYTES = "Pixels arrive as uint8, whose arithmetic wraps round at 256."


class Exercise(NamedTuple):
    """What an exercise may build on, and what a student needs beyond its docstring."""

    uses: tuple[str, ...] = ()
    note: str = ""


EXERCISES = {
    "gf_add": Exercise(),
    "gf_operator": Exercise(("gf_add",), "The image has at least 3 rows and 3 columns."),
    "histogram": Exercise(),
    "normalized_cumulative": Exercise(
        note="Counts can be so large that their squares overflow int64."
    ),
    "gf_features": Exercise(("gf_operator", "histogram", "normalized_cumulative")),
    "dwt": Exercise(
        ("filter_pair",),
        'filter_pair(wavelet) gives the taps (lo, hi) of "haar" and of "db1" to "db10".\n'
        "The signal may be shorter than they are.",
    ),
    "wavedec2": Exercise(("dwt",), f"Sides may be odd. {BYTES}"),
    "select_coefficients": Exercise(note="Rows and columns count from 0. Keys can exceed int64."),
    "patch_energy": Exercise(note="The patch is odd, and may be larger than the band."),
    "pbe_features": Exercise(("wavedec2", "select_coefficients", "patch_energy")),
    "euclidean_distance": Exercise(
        note="The vectors may arrive as uint8, which wraps round at 256."
    ),
    "knn_classify": Exercise(("euclidean_distance",), "Labels may be numbers or names."),
}
PARTS = (*EXERCISES, PROPERTIES, PORT)


def module_name(part: str) -> str:
    """Return the name of a part's file, without ".py"."""
    return f"ex{PARTS.index(part) + 1:02}_{part}"


def marks_for(part: str) -> int:
    """Return a part's full marks."""
    return EXERCISE_MARKS if part in EXERCISES else PART_MARKS


def chosen_parts(names: Iterable[str] | None) -> list[str]:
    """Read parts given by name or number, in the lab's order. None means all."""
    numbers = {str(n): part for n, part in enumerate(PARTS, 1)}
    advice = f", or its number from 1 to {len(PARTS)}"
    wanted = {
        as_choice(numbers.get(str(name).lstrip("0"), name), "an exercise", PARTS, advice)
        for name in (PARTS if names is None else names)
    }
    return [part for part in PARTS if part in wanted]

"""The parts of the lab, and the instructor's choice of which are set and what each is worth.

A *part* is any of the 14 numbered exercises. The first 12, in ``EXERCISES``, each ask for one of
the reference's functions. Part 13 asks for property tests, and part 14 for a NumPy port.
"""

import json
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from texref.core.checks import InputError, as_choice

EXERCISES = (
    "gf_add", "gf_operator", "histogram", "normalized_cumulative", "gf_features", "dwt", "wavedec2",
    "select_coefficients", "patch_energy", "pbe_features", "euclidean_distance", "knn_classify",
)  # fmt: skip
PROPERTIES, PORT = "properties", "port"
PARTS = (*EXERCISES, PROPERTIES, PORT)
PART_BY_NUMBER = {str(n): part for n, part in enumerate(PARTS, 1)}
PORTED = ("gf_features", "pbe_features")
FAST = "fast_"  # Starts the ported functions' names in a notebook, which has only one namespace.
FAST_NAMES = tuple(FAST + name for name in PORTED)
LAB_FILE = "lab.toml"
MOST_MARKS = 1000
THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def number_of(part: str) -> int:
    """Return a part's number, from 1."""
    return PARTS.index(part) + 1


def module_name(part: str) -> str:
    """Return the name of a part's file in the handout, without ".py"."""
    return f"ex{number_of(part):02}_{part}"


def as_part(name: object) -> str:
    """Read a part given by name or by number."""
    advice = f", or its number from 1 to {len(PARTS)}"
    return as_choice(PART_BY_NUMBER.get(str(name).lstrip("0"), name), "an exercise", PARTS, advice)


def chosen_parts(names: Iterable[object]) -> list[str]:
    """Read parts given by name or by number, and put them in the lab's order."""
    return sorted(set(map(as_part, names)), key=number_of)


def part_in_name(name: str) -> str | None:
    """Find the part that a file is named after, as in "ex9_patch_energy" or "EX01 (1)"."""
    name = re.sub(r"[\W_]+", "_", name.lower())
    named = [part for part in PARTS if re.search(rf"(?<![a-z]){part}(?![a-z])", name)]
    number = re.search(r"(?<![a-z])ex(?:ercise)?_?0*(\d+)", name)
    numbered = PART_BY_NUMBER.get(number[1]) if number else None
    return named[-1] if named and numbered not in named else numbered


@dataclass(frozen=True)
class Lab:
    """What lab.toml holds. ``marks`` gives the worth of each part that is set.

    ``install`` is what students give to pip, and ``python`` the version that marks their work.
    """

    marks: dict[str, float]
    install: str = ""
    python: str = THIS_PYTHON

    @classmethod
    def usual(cls, parts: Sequence[str] = PARTS) -> Self:
        """Set some parts, with their usual marks."""
        return cls({part: 5 if part in EXERCISES else 20 for part in parts})

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a lab.toml, or raise ``InputError`` with what is wrong in it."""
        try:
            found = tomllib.loads(path.read_text("utf-8-sig"))
            if unknown := found.keys() - {"install", "python", "marks"}:
                raise InputError(
                    f"{min(unknown)} is unknown: there are install, python and [marks]"
                )
            install, python = found.get("install", ""), found.get("python", THIS_PYTHON)
            if not isinstance(install, str):
                raise InputError("put the value of install in quotes")
            if not isinstance(python, str) or not re.fullmatch(r"3\.(1[1-9]|[2-9][0-9])", python):
                raise InputError('python must be "3.11" or later: two numbers, in quotes')
            return cls(_checked_marks(found.get("marks")), install, python)
        except UnicodeError:
            raise InputError(f"{path}: save it as UTF-8") from None
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    def narrowed(self, parts: Sequence[str]) -> Self:
        """Keep only some of the parts that are set, or all if none is named."""
        if unset := [part for part in parts if part not in self.marks]:
            raise InputError(f"exercise {number_of(unset[0])} ({unset[0]}) is not set in this lab")
        return replace(self, marks={part: self.marks[part] for part in parts or self.marks})

    def as_toml(self) -> str:
        """Return the text of a lab.toml."""
        lines = [f"install = {json.dumps(self.install)}"] if self.install else []
        lines += [f'python = "{self.python}"  # The version that marks the work.', ""]
        lines += ["# The exercises that are set, and the marks of each.", "[marks]"]
        lines += [f"{part} = {marks:g}" for part, marks in self.marks.items()]
        return "\n".join(lines) + "\n"


def _checked_marks(table: object) -> dict[str, float]:
    """Read the table [marks] of a lab.toml, and put it in the lab's order."""
    if not isinstance(table, dict) or not table:
        raise InputError("it needs a line [marks], and below it lines such as gf_add = 5")
    marks = {}
    for name, value in table.items():
        if (part := as_part(name)) in marks:
            raise InputError(f"{part} is given twice")
        if type(value) not in (int, float) or not 0 <= value <= MOST_MARKS:
            raise InputError(f"{name} must be a number from 0 to {MOST_MARKS}, not {value!r}")
        marks[part] = value
    return {part: marks[part] for part in chosen_parts(marks)}

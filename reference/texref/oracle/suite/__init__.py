"""The fixed cases that a port is asked: the published vectors, and the cases of real size.

The answer to a case of real size is frozen as a digest, which shows an error in any element but
cannot say where. So the model works the answer out again, and it is used only if it has the
digest that the reference's loops gave.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from texref.core.checks import InputError
from texref.data.files import PathLike, check_target, write_text
from texref.oracle.operations import DEFAULTS, LAYOUTS, OPERATIONS, modelled
from texref.oracle.published import FOLDER, read_vectors, reference_changed
from texref.oracle.suite import large_gf, large_knn, large_pbe
from texref.oracle.suite.case import Case
from texref.oracle.suite.large_inputs import NamedInput, Purpose
from texref.oracle.suite.tolerances import UNITS
from texref.oracle.values import arrays_in, flat

DIGESTS = Path(__file__).with_name("digests.json")


def cases(
    *patterns: str,
    precision: str | None = None,
    invalid: bool = False,
    large: bool = False,
    layouts: bool = False,
) -> list[Case]:
    """Return the fixed cases whose operation or id matches a pattern, such as "dwt/db2-*".

    With no pattern, all match. With a ``precision``, only the cases that are fair in it.
    ``invalid`` adds those whose input must be refused, ``large`` those of real size, and
    ``layouts`` those whose arrays are not plain rows in memory.
    """
    chosen: dict[Case, None] = {}
    for pattern in patterns or ("*",):
        operation, _, name = pattern.partition("/")
        found = [
            case
            for each in filter(partial(fnmatchcase, pat=operation), OPERATIONS)
            for case in (*_vector_cases(each), *(_large_cases(each) if large or layouts else ()))
            if fnmatchcase(case.name, name or "*")
            and (layouts if case.layout else large or not case.arrays)
        ]
        if not found:
            raise InputError(
                f"no case matches {pattern!r}. The operations: {', '.join(OPERATIONS)}"
            )
        chosen |= dict.fromkeys(found)
    fair = [case for case in chosen if precision is None or case.fair(precision)]
    return [case for case in fair if invalid or not case.invalid]


def export_vectors(folder: PathLike, force: bool = False, only: Sequence[str] = ()) -> list[Path]:
    """Copy the vectors into a folder, or ``only`` those that match, and return their paths."""
    chosen = cases(*only, invalid=True)
    ids, texts = {case.id for case in chosen}, {}
    for operation in dict.fromkeys(case.operation for case in chosen):
        head, *lines, end = (FOLDER / f"{operation}.json").read_text("utf-8").splitlines()
        pairs = zip(lines, _vector_cases(operation), strict=True)  # Each case is one line.
        kept = ",\n".join(line.rstrip(",") for line, case in pairs if case.id in ids)
        texts[Path(folder, f"{operation}.json")] = f"{head}\n{kept}\n{end}\n"
    if any("wavelet" in DEFAULTS[case.operation] for case in chosen):
        texts[Path(folder, "filters.json")] = (FOLDER / "filters.json").read_text("utf-8")
    for path in texts:
        check_target(path, "vectors", force)
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)


def named_inputs(operation: str) -> Iterator[NamedInput]:
    """Yield an operation's inputs of real size."""
    makers = vars(large_gf) | vars(large_pbe) | vars(large_knn)
    for each in makers[operation]() if operation != "gf_add" else ():
        yield each
        first, rows = next(iter(each.inputs.items()))
        if each.purpose == Purpose.LAYOUT and first in ("image", "band") and rows.size < 1000:
            equal = {first: np.tile(rows[0], (len(rows), 1))}  # Only these can be broadcast.
            yield NamedInput(f"{each.name}-equal-rows", Purpose.LAYOUT, each.inputs | equal)


def digest(given: NamedInput, answer: Any) -> str:
    """Condense an input and its answer into 16 hexadecimal digits."""
    condensed = hashlib.sha256()
    for array in [*arrays_in(list(given.inputs.values())), *(arrays_in(answer) or [flat(answer)])]:
        values = array if array.dtype == np.uint8 else (array + 0.0).astype("<f8")  # -0 is 0.
        condensed.update(repr(array.shape).encode() + values.tobytes())
    return condensed.hexdigest()[:16]


@cache
def _vector_cases(operation: str) -> list[Case]:
    return [
        Case(
            operation,
            each["id"].partition("/")[2],
            each["input"],
            each.get("expected"),
            each["source"],
            each["clauses"][0] if each.get("invalid") else None,
            each["purpose"],
            published=each.get("tolerance", dict.fromkeys(UNITS, 0.0)),
        )
        for each in read_vectors(operation)["cases"]
    ]


@cache
def _large_cases(operation: str) -> list[Case]:
    found, digests = [], json.loads(DIGESTS.read_bytes())[operation]
    for given in named_inputs(operation):
        answer = cache(partial(_frozen_answer, operation, given, digests.get(given.name)))
        found.append(
            case := Case(operation, given.name, given.inputs, answer, purpose=given.purpose)
        )
        for layout, words in LAYOUTS.items() if given.purpose == Purpose.LAYOUT else ():
            if (layout == "broadcast") == given.name.endswith("-equal-rows"):
                name, purpose = f"{given.name}-{layout}", f"an array that is {words}"
                found.append(replace(case, name=name, purpose=purpose, layout=layout))
    return found


def _frozen_answer(operation: str, given: NamedInput, frozen: str | None) -> Any:
    answer = modelled(operation, given.inputs)
    if digest(given, answer) != frozen:
        raise reference_changed(f"its oracle's answer to {operation}/{given.name} has changed")
    return answer

"""Describe one diagnosed failure, in lines that each have a title."""

import json
import textwrap
from typing import Any

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.diagnosis import Diagnosis
from texref.oracle.diagnosis.places import observe
from texref.oracle.mistakes import Mistake
from texref.oracle.operations import LAYOUTS, PARAMETERS
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.suite.case import Case
from texref.oracle.values import as_json, flat, format_shape, shape
from texref.text import printable, some_of

Lines = list[tuple[str, str]]
MOST_PLACES = 8  # A long array with no more values than this beside its zeros is told by them.


def diagnosis_lines(found: Diagnosis) -> Lines:
    """Return the titled lines of a diagnosis."""
    smallest, stage, shrunk, mistake = found.smallest, found.stage, found.shrunk, found.mistake
    lines = [("case", smallest.case.id), ("input", format_inputs(smallest.case))]
    if smallest.case.layout:
        lines.append(("layout", LAYOUTS[smallest.case.layout]))
    lines += _outcome_lines(smallest, found.precision)
    if stage:
        lines.append(("stage", f"{stage.case.operation} is the first to fail, on a part of that"))
    elif found.earliest != smallest.case.operation:
        lines.append(("stage", f"{found.earliest}, to judge by the mistake"))
    if shrunk and shrunk.outcome is not smallest:
        case = shrunk.outcome.case
        lines.append(("shrunk to", f"{case.operation}({format_inputs(case)})"))
        lines += _outcome_lines(shrunk.outcome, found.precision)
    if shrunk and shrunk.edge:
        lines.append(("edge", shrunk.edge))
    lines.append(("clause", ", ".join(found.clauses)))
    if mistake:
        lines.append(("reading" if mistake.reading else "mistake", advice(mistake)))
    lines += [("clue", clue) for clue in found.clues]
    lines += [("built for", purpose) for purpose in found.purposes]
    if found.others and not mistake:
        lines.append(("also fail", some_of(found.others, 4)))
    return lines


def format_lines(lines: Lines) -> str:
    """Indent and wrap titled lines. A command stays on one line, to be copied."""
    result = []
    for title, text in lines:
        parts = [printable(part) for part in text.split("\n")]
        if title != "replay":
            parts = [
                piece for part in parts for piece in textwrap.wrap(part, 86, break_on_hyphens=False)
            ]
        result.append(f"  {title:12}" + ("\n" + " " * 14).join(parts))
    return "\n".join(result)


def format_inputs(case: Case, longest: int = 300) -> str:
    """Write a case's arguments as in a call. An array of over ``longest`` characters is cut."""
    names = [name for name in PARAMETERS[case.operation] if name in case.inputs]
    return ", ".join(f"{name}={_format_value(case.inputs[name], longest)}" for name in names)


def advice(mistake: Mistake) -> str:
    """Name a mistake, and say what to do about it."""
    text = f"{mistake.name}: {mistake.symptom}."
    if mistake.reading:
        text += f" The paper allows this, but clause {mistake.clause} chose otherwise."
    return f"{text} {mistake.advice}"


def observation(outcome: Outcome, precision: str) -> str | None:
    """Say how many values of a wrong result differ, and where."""
    if outcome.status != Status.WRONG or outcome.case.invalid:
        return None
    return observe(Comparison(outcome.case, outcome.result, precision))


def _outcome_lines(outcome: Outcome, precision: str) -> Lines:
    lines = [("difference" if outcome.status == Status.WRONG else "error", outcome.message)]
    if observed := observation(outcome, precision):
        lines.append(("observed", observed))
    return lines


def _format_value(value: Any, longest: int) -> str:
    """Write a value whole, or else by the places of its few nonzeros, or else in summary."""
    if not (lengths := shape(value)):
        return json.dumps(as_json(value))
    values = flat(value)
    places = np.flatnonzero(values)
    is_sparse = len(places) <= MOST_PLACES and np.prod(lengths) == values.size
    room = longest // 3 if is_sparse else longest  # Rows of zeros are hard to count.
    if values.size <= room and len(text := json.dumps(as_json(value))) <= room:
        return text
    if is_sparse:
        indices = np.transpose(np.unravel_index(places, lengths)).tolist()
        others = [f"{_number(values[n])} at {at}" for n, at in zip(places, indices, strict=True)]
        zeros = f"{format_shape(lengths)} zeros"
        return f"({zeros}, but {', '.join(others)})" if others else f"({zeros})"
    start = "[" * len(lengths) + ", ".join(map(_number, values[:30]))
    levels, counts = np.unique(values, return_counts=True)
    about = f"{format_shape(lengths)} in all, from {levels[0]:.7g} to {levels[-1]:.7g}"
    if counts.max() > values.size / 2:
        about += f", of which {counts.max():,} are {levels[counts.argmax()]:.7g}"
    return f"{start[:60].rpartition(',')[0]}, ... ({about})"


def _number(value: Any) -> str:
    return repr(float(value)).removesuffix(".0")

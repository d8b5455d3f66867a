"""Put a diagnosis into titled lines."""

import json
import textwrap
from typing import Any

from texref.oracle.diagnosis import Diagnosis
from texref.oracle.mistakes import Mistake
from texref.oracle.operations import LAYOUTS, PARAMETERS
from texref.oracle.outcomes import Status
from texref.oracle.suite.case import Case
from texref.oracle.values import arrays_in, as_json, flat, shape, sides
from texref.text import printable, some_of


def format_inputs(case: Case, longest: int = 300) -> str:
    """Write a case's arguments as in a call, with long arrays cut short."""
    names = [name for name in PARAMETERS[case.operation] if name in case.inputs]
    return ", ".join(f"{name}={_show(case.inputs[name], longest)}" for name in names)


def fields(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    """Return the titled lines of a diagnosis."""
    smallest, stage, mistake = diagnosis.smallest, diagnosis.stage, diagnosis.mistake
    lines = [("case", smallest.case.id), ("input", format_inputs(smallest.case))]
    if smallest.case.layout:
        lines.append(("layout", LAYOUTS[smallest.case.layout]))
    lines.append(("difference" if smallest.status == Status.WRONG else "error", smallest.message))
    if diagnosis.extent:
        lines.append(("observed", diagnosis.extent))
    if stage:
        lines.append(("stage", f"{stage.case.operation} is the first to differ: {stage.message}"))
        lines.append(("its input", format_inputs(stage.case)))
    elif diagnosis.earliest != smallest.case.operation:
        lines.append(("stage", f"{diagnosis.earliest}, to judge by the mistake"))
    lines.append(("clause", ", ".join(diagnosis.clauses)))
    if mistake:
        lines.append(("reading" if mistake.reading else "mistake", advice(mistake)))
    lines += [("clue", clue) for clue in diagnosis.clues]
    lines += [("built for", purpose) for purpose in diagnosis.purposes]
    return lines + [("also fail", some_of(diagnosis.others, 6))] * bool(diagnosis.others)


def format_lines(lines: list[tuple[str, str]]) -> str:
    """Indent titled lines. A command stays on one line, to be copied."""
    result = []
    for title, text in lines:
        parts = [printable(part) for part in text.split("\n")]
        if title != "replay":
            parts = [
                piece for part in parts for piece in textwrap.wrap(part, 86, break_on_hyphens=False)
            ]
        result.append(f"  {title:12}" + ("\n" + " " * 14).join(parts))
    return "\n".join(result)


def advice(mistake: Mistake) -> str:
    """Name a mistake, and say what to do."""
    fair = f" The paper allows this, but clause {mistake.clause} chose otherwise." * mistake.reading
    return f"{mistake.name}: {mistake.symptom}.{fair} {mistake.advice}"


def _show(value: Any, longest: int) -> str:
    if sum(array.size for array in arrays_in(value)) > longest:
        text = "[" * len(shape(value)) + json.dumps(flat(value)[:30].tolist())[1:]
    elif len(text := json.dumps(as_json(value))) <= longest:
        return text
    return f"{text[:60].rpartition(',')[0]}, ... ({sides(shape(value))} in all)"

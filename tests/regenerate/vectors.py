"""Rewrite the vectors from the core:  python -m tests.regenerate.vectors"""

import json
from functools import cache

from tests.regenerate.vector_cases import fixed_cases
from tests.regenerate.vector_purposes import purpose
from tests.support import SPEC
from texref.core.filters import LOW_PASS
from texref.oracle.operations import OPERATIONS, SPEC_VERSION
from texref.oracle.suite.tolerances import UNITS, tolerance


@cache
def vector_files():
    """Return the text of each file, by name. Each case is one line."""
    files = {}
    for operation in OPERATIONS:
        head = f'{{"texref": "vectors", "spec": "{SPEC_VERSION}", "operation": "{operation}"'
        lines = ",\n".join(line(case) for case in fixed_cases(operation))
        files[f"{operation}.json"] = f'{head}, "cases": [\n{lines}\n]}}\n'
    taps = ",\n".join(f'"{name}": {json.dumps(low)}' for name, low in LOW_PASS.items())
    head = f'{{"texref": "filters", "spec": "{SPEC_VERSION}"'
    files["filters.json"] = f'{head}, "low_pass": {{\n{taps}\n}}}}\n'
    return files


def line(case):
    about = {"id": case.id, "purpose": purpose(case), "clauses": case.clauses}
    if case.invalid:
        rest = {"invalid": True, "input": case.inputs}
    else:
        found = {p: tolerance(case.operation, case.inputs, case.expected, p, True) for p in UNITS}
        allowed = {precision: error for precision, error in found.items() if error is not None}
        rest = {"tolerance": allowed, "input": case.inputs, "expected": case.expected}
    whole = about | {"source": case.source} | rest
    return json.dumps(whole, separators=(",", ":"), allow_nan=False)


if __name__ == "__main__":
    for name, text in vector_files().items():
        (SPEC / "vectors" / name).write_bytes(text.encode())

"""The cases of real size, whose answers are frozen as digests.

A digest shows an error in any element but cannot say where, so the model works the answer out
again, in a moment, and it is used only if it has the digest that the reference's loops gave.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from texref.oracle.operations import LAYOUTS, modelled
from texref.oracle.published import changed
from texref.oracle.suite import image_plans, neighbour_plans, wavelet_plans
from texref.oracle.suite.case import Case
from texref.oracle.suite.plan import LAYOUT, Plan
from texref.oracle.values import arrays_in, flat

DIGESTS = Path(__file__).with_name("digests.json")
_PLANNERS = vars(image_plans) | vars(wavelet_plans) | vars(neighbour_plans)


@cache
def real_cases(operation: str) -> tuple[Case, ...]:
    """Return an operation's cases of real size. Each works out its answer when first asked."""
    return tuple(case for plan in plans(operation) for case in _cases(operation, plan))


def plans(operation: str) -> Iterator[Plan]:
    """Yield an operation's plans."""
    for plan in _PLANNERS[operation]() if operation != "gf_add" else ():
        yield plan
        first, rows = next(iter(plan.inputs.items()))
        if plan.purpose == LAYOUT and first in ("image", "band") and rows.size < 1000:
            equal_rows = np.tile(rows[0], (len(rows), 1))  # Only these can be broadcast.
            yield Plan(f"{plan.name}-equal-rows", LAYOUT, plan.inputs | {first: equal_rows})


def digest(plan: Plan, answer: Any) -> str:
    """Condense an input and its answer."""
    condensed = hashlib.sha256()
    for array in [*arrays_in(list(plan.inputs.values())), *(arrays_in(answer) or [flat(answer)])]:
        values = array if array.dtype == np.uint8 else (array + 0.0).astype("<f8")  # -0 is 0.
        condensed.update(repr(array.shape).encode() + values.tobytes())
    return condensed.hexdigest()[:16]


def _cases(operation: str, plan: Plan) -> Iterator[Case]:
    answer = cache(partial(_frozen_answer, operation, plan))
    yield (case := Case(operation, plan.name, plan.inputs, answer, purpose=plan.purpose))
    for name, layout in LAYOUTS.items() if plan.purpose == LAYOUT else ():
        if (name == "broadcast") == plan.name.endswith("-equal-rows"):
            purpose = f"an array that is {layout}"
            yield replace(case, name=f"{plan.name}-{name}", purpose=purpose, layout=name)


def _frozen_answer(operation: str, plan: Plan) -> Any:
    answer = modelled(operation, plan.inputs)
    if digest(plan, answer) != _digests()[operation].get(plan.name):
        raise changed(f"its oracle does not give the frozen answer to {operation}/{plan.name}")
    return answer


@cache
def _digests() -> Any:
    return json.loads(DIGESTS.read_bytes())

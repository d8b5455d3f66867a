"""Ask a port again, to see whether something other than its input makes it fail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.model import all_bands
from texref.oracle.operations import LAYOUTS, modelled
from texref.oracle.outcomes import Outcome, Status, put
from texref.oracle.ports import Port
from texref.oracle.suite.case import Case

STATEFUL = (
    "it passes as the first request of a new process, so the result depends on earlier calls: "
    "look for a cache, or a buffer that is not cleared or not resized"
)
ERRATIC = (
    "the same request gives different results in new processes: look for a race between "
    "threads, or memory that is read before it is set"
)


def afresh(port: Port, outcome: Outcome) -> Outcome:
    """Put a case as the first request of a new process."""
    port.restart()
    return put(port, outcome.case)


def alike(first: Outcome, second: Outcome, precision: str) -> bool:
    """Tell whether two tries of one case came to the same."""
    if first.status != second.status or first.status != Status.WRONG:
        return first.status == second.status
    comparison = Comparison(first.case, first.result, precision)
    return comparison.got is None or comparison.matches(second.result)


def state_clue(failure: Outcome, outcomes: Sequence[Outcome], precision: str) -> str:
    """Say that a failure depends on earlier calls and, if it repeats one's answer, on which."""
    result = Comparison(failure.case, failure.result, precision)
    for earlier in reversed(outcomes[: outcomes.index(failure)]):
        same_size = earlier.case.size == failure.case.size
        if earlier.status == Status.PASSED and same_size and result.matches(earlier.case.expected):
            return f"{STATEFUL}. Its result is the answer to {earlier.case.id}, asked before it"
    return f"{STATEFUL}. A rare race between threads would look the same"


def layout_clue(port: Port, failures: Sequence[Outcome]) -> str | None:
    """Blame the layout if every failure has an unusual one, and the same values pass without."""
    layouts = dict.fromkeys(each.case.layout or "" for each in failures)
    if "" in layouts or put(port, replace(failures[0].case, layout=None)).failed:
        return None
    return (
        "the same values pass in a plain array, and fail in one that is "
        f"{'; or '.join(LAYOUTS[name] for name in list(layouts)[:3])}. Follow the array's "
        'strides and alignment, or copy it with np.array(x, order="C") first'
    )


def first_failing_stage(port: Port, case: Case) -> Outcome | None:
    """Ask for each step within a case, with the right input to that step."""
    stages = (each for each in _stages(case, port.precision) if each.operation in port.operations)
    outcomes = (put(port, each) for each in stages if each.fair(port.precision))
    return next((outcome for outcome in outcomes if outcome.failed), None)


def _stages(case: Case, precision: str) -> Iterator[Case]:
    given = case.settings

    def step(operation: str, *options: str, **inputs: Any) -> Case:
        inputs |= {name: given[name] for name in options}
        return Case(operation, "stage", inputs, partial(modelled, operation, inputs))

    image = np.asarray(given.get("image", []))
    if case.operation == "gf_operator":
        total = 0
        for pixel in image[:3, :3].ravel().tolist():
            yield (addition := step("gf_add", a=total, b=pixel))
            total = addition.expected
    elif case.operation == "gf_features":
        yield (operated := step("gf_operator", image=image))
        yield (counts := step("histogram", image=operated.expected))
        yield step("normalized_cumulative", counts=counts.expected)
    elif case.operation == "wavedec2":
        for line in (image[:, 0], image[0]):
            yield step("dwt", "wavelet", "mode", signal=line)
    elif case.operation == "pbe_features":
        whole = step("wavedec2", "wavelet", "level", image=image, mode="periodization")
        yield from _stages(whole, precision)
        yield whole
        bands = [band.astype(precision).astype(float) for band in all_bands(whole.expected)]
        yield from (chosen := [step("select_coefficients", "percent", band=b) for b in bands])
        for band, each in zip(bands, chosen, strict=True):
            for row, col in each.expected[:8].tolist():
                yield step("patch_energy", "patch", "energy", band=band, row=row, col=col)
    elif case.operation == "knn_classify":
        for sample in given["train"][:20]:
            yield step("euclidean_distance", a=sample, b=given["query"])

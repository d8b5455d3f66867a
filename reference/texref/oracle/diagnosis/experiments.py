"""Ask a port further questions about a failure: again, in a new process, and stage by stage."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from operator import xor

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.diagnosis.shrinking import Shrunk, shrink
from texref.oracle.model import RIGHT
from texref.oracle.operations import DEFAULTS, LAYOUTS, STAGES, Inputs
from texref.oracle.outcomes import Outcome, Status, run_case
from texref.oracle.ports import Port
from texref.oracle.suite.case import Case, reference_case
from texref.text import some_of

MOST_REPEATS, REPEATING_SECONDS = 8, 0.2
SENDING_SECONDS = 1e-7  # For each value of a request.
MOST_CALLS = 3000  # In shrinking, which the clock usually ends first.
STATEFUL = (
    "the result depends on earlier calls: look for a cache, or a buffer that is not cleared or "
    "not resized. In a new process, it changes when it follows"
)
ERRATIC = (
    "the same requests give different results in new processes: look for a race between "
    "threads, or memory that is read before it is set"
)
UNREPEATED = (
    "this result did not come again, in a new process or after the same requests. It depends on "
    "chance, as with a race between threads or unset memory, or on calls of other operations"
)


def repeats(port: Port, failure: Outcome) -> bool:
    """Tell whether a wrong result comes again each time that the running process is asked."""
    return failure.status != Status.WRONG or all(
        _same(port, failure, each) for each in _ask_repeatedly(port, failure)
    )


def repeats_in_new_process(port: Port, failure: Outcome) -> bool:
    """Tell whether a failure comes again as the first request of a new process."""
    port.restart()
    return _same(port, failure, run_case(port, failure.case))


def history_clue(port: Port, failure: Outcome, outcomes: Sequence[Outcome]) -> str | None:
    """Say whether a failure depends on chance or on earlier calls, and on which if that shows."""
    alone = _outcome_after(port, [], failure)
    if alone is None:
        return ERRATIC
    if _same(port, failure, alone):
        return None
    for words, history in _histories(failure, outcomes, port.precision):
        after = _outcome_after(port, history, failure)
        if after is None:
            return ERRATIC
        if not _same(port, alone, after):
            return f"{STATEFUL} {words}"
    return UNREPEATED


def _histories(
    failure: Outcome, outcomes: Sequence[Outcome], precision: str
) -> Iterator[tuple[str, list[Case]]]:
    """Yield the earlier cases that may have spoilt a result, the fewest first, with their words."""
    before = outcomes[: outcomes.index(failure)]
    answered = (each.case for each in before if each.status in (Status.PASSED, Status.WRONG))
    earlier = [case for case in answered if not case.invalid]
    result = Comparison(failure.case, failure.result, precision)
    copied = [c for c in earlier if c.size == failure.case.size and result.matches(c.expected)]
    if copied:
        yield f"{some_of((case.id for case in copied), 1)}, whose answer it repeats", copied
    if earlier:
        yield earlier[-1].id, earlier[-1:]
        yield "the cases that came before it", earlier


def _outcome_after(port: Port, history: list[Case], failure: Outcome) -> Outcome | None:
    """Return the outcome of a failure's case in a new process that has answered the ``history``.

    Two such processes are each asked several times. If they ever disagree, return None.
    """
    tries = []
    for _ in range(2):
        port.restart()
        for case in history:
            run_case(port, case)
        tries.append(list(_ask_repeatedly(port, failure)))
    agree = all(_same(port, *pair) for pair in zip(*tries, strict=True))
    return tries[0][0] if agree else None


def _ask_repeatedly(port: Port, failure: Outcome) -> Iterator[Outcome]:
    """Send a failure's case again, and a few more times if it gave a result quickly."""
    yield run_case(port, failure.case)
    if failure.status == Status.WRONG:
        seconds = failure.seconds + SENDING_SECONDS * failure.case.size
        for _ in range(min(MOST_REPEATS, int(REPEATING_SECONDS / seconds))):
            yield run_case(port, failure.case)


def layout_clue(port: Port, failures: Sequence[Outcome]) -> str | None:
    """Blame the layout if every failure has an unusual one, and the same values pass without."""
    layouts = dict.fromkeys(each.case.layout or "" for each in failures)
    if "" in layouts or run_case(port, replace(failures[0].case, layout=None)).failed:
        return None
    return (
        "the same values pass in a plain array, and fail in one that is "
        f"{'; or '.join(LAYOUTS[name] for name in list(layouts)[:3])}. Follow the array's "
        'strides and alignment, or copy it with np.array(x, order="C") first'
    )


def shrink_on_port(port: Port, failure: Outcome, seconds: float) -> Shrunk:
    """Shrink a failure for about so many seconds, even if the port hangs on a candidate."""
    port.deadline = time.monotonic() + seconds + 0.5
    try:
        attempt = partial(run_case, port)
        return shrink(failure, attempt, port.precision, MOST_CALLS, seconds)
    finally:
        port.deadline = math.inf


def first_failing_stage(port: Port, case: Case) -> Outcome | None:
    """Run each stage within a case on the right input to that stage, until one fails."""
    offered = (e for e in _stage_cases(case, port.precision) if e.operation in port.operations)
    outcomes = (run_case(port, each) for each in offered if each.fair(port.precision))
    return next((outcome for outcome in outcomes if outcome.failed), None)


def _stage_cases(case: Case, precision: str) -> Iterator[Case]:
    """Yield cases for a case's stages, each after those for its own stages."""
    for stage in STAGES.get(case.operation, ()):
        options = {name: v for name, v in case.arguments.items() if name in DEFAULTS[stage]}
        for arrays in _stage_inputs(stage, case.arguments, precision):
            inner = reference_case(stage, "stage", arrays | options)
            yield from _stage_cases(inner, precision)
            yield inner


def _stage_inputs(stage: str, given: Inputs, precision: str) -> list[Inputs]:
    """Return some of what a stage receives when the operation above it is ``given`` its inputs."""
    image = np.asarray(given.get("image", []))
    match stage:
        case "gf_add":
            pixels = image[:3, :3].ravel().tolist()
            totals = accumulate(pixels, xor, initial=0)
            return [{"a": a, "b": b} for a, b in zip(totals, pixels, strict=False)]
        case "histogram":
            return [{"image": RIGHT.gf_operator(image)}]
        case "normalized_cumulative":
            return [{"counts": RIGHT.histogram(RIGHT.gf_operator(image))}]
        case "dwt":
            return [{"signal": image[:, 0]}, {"signal": image[0]}]
        case "idwt":
            coarsest, (_, cv, _), *_ = given["coefficients"]
            return [
                {"approximation": np.array(coarsest[0][: len(cv[0])]), "detail": np.array(cv[0])}
            ]
        case "select_coefficients" | "patch_energy":
            exact = RIGHT.bands(image, given["wavelet"], given["level"])
            bands = [band.astype(precision).astype(float) for band in exact]
            if stage == "select_coefficients":
                return [{"band": band} for band in bands]
            strongest = ((b, *at) for b in bands for at in RIGHT.select_coefficients(b)[:8])
            return [{"band": band, "row": row, "col": col} for band, row, col in strongest]
        case "euclidean_distance":
            return [{"a": sample, "b": given["query"]} for sample in given["train"][:20]]
    return [{"image": image}]


def _same(port: Port, first: Outcome, second: Outcome) -> bool:
    """Tell whether two tries of one case ended in the same way."""
    if first.status != second.status or first.status != Status.WRONG:
        return first.status == second.status
    comparison = Comparison(first.case, first.result, port.precision)
    return comparison.got is None or comparison.matches(second.result)

"""Time a port against the plain and the compiled reference, all three in the same way."""

import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

from texref.oracle.outcomes import Status, put
from texref.oracle.ports import Port, python_port
from texref.oracle.suite.case import Case
from texref.oracle.suite.real_sizes import real_cases

TIMED = {
    "gf_operator": "large-grass-205x205",
    "histogram": "large-grass-205x205",
    "normalized_cumulative": "large-grass-256",
    "gf_features": "large-grass-205x205",
    "dwt": "large-noise-128",
    "idwt": "large-noise-128",
    "wavedec2": "large-gravel-128x128",
    "waverec2": "large-gravel-128x128",
    "select_coefficients": "large-gravel-64x64",
    "patch_energy": "large-gravel-64x64-row-32-col-32-patch-5-absolute",
    "pbe_features": "large-gravel-128x128",
    "euclidean_distance": "large-pbe-4909",
    "knn_classify": "large-gf-photos-191x256-k-1",
}
LEAST_CALLS, LEAST_SECONDS = 4, 0.2
COMPILING_SECONDS = 300


class Timing(NamedTuple):
    """The best times of one case, in seconds. ``with_json`` if the port gave none of its own."""

    case: Case
    port: float
    with_json: bool
    plain: float | None
    compiled: float | None


def race(port: Port, operations: Sequence[str]) -> list[Timing]:
    """Time the operations at the papers' sizes. Without numba there is no compiled time."""
    cases = [
        case for name in operations for case in real_cases(name) if case.name == TIMED.get(name)
    ]
    own = {case: found for case in cases if (found := _best(port, case))}
    plain = _reference_times("texref", list(own))
    compiled = _reference_times("texref.fast", list(own)) if find_spec("numba") else {}
    return [Timing(case, *own[case], plain.get(case), compiled.get(case)) for case in own]


def _reference_times(module: str, cases: list[Case]) -> dict[Case, float]:
    with Port(python_port(module), COMPILING_SECONDS) as reference:
        return {case: found[0] for case in cases if (found := _best(reference, case))}


def _best(port: Port, case: Case) -> tuple[float, bool] | None:
    """The first call may compile or fill caches, so only the quickest counts."""
    outcomes = [put(port, case)]
    end = time.monotonic() + LEAST_SECONDS
    while outcomes[-1].status == Status.PASSED:
        if len(outcomes) >= LEAST_CALLS and time.monotonic() > end:
            # A coarse clock reads 0 for a short call. Then only the mean says anything.
            seconds = [each.seconds for each in outcomes]
            best = min(seconds) or sum(seconds[1:]) / len(seconds[1:])
            return best, not all(each.timed for each in outcomes)
        outcomes.append(put(port, case))
    return None

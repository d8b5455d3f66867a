"""Time a port against the plain and the compiled reference, all three in the same way."""

import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

from texref.oracle.outcomes import Outcome, Status, run_case
from texref.oracle.ports import Port, python_port
from texref.oracle.suite import cases
from texref.oracle.suite.case import Case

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
LARGEST_FOR_PLAIN = 2**20  # Values. The plain loops would take minutes on more.


class Timing(NamedTuple):
    """The best times of one case, in seconds. The port's is ``with_json`` if it gave none."""

    case: Case
    port: float
    with_json: bool
    plain: float | None
    compiled: float | None

    def speed_up(self, reference: float | None) -> float | None:
        """Return how many times faster the port is than a reference that took so many seconds."""
        return reference / self.port if reference and self.port else None


def time_port(port: Port, operations: Sequence[str], images: dict[str, Case]) -> list[Timing]:
    """Time each operation at the papers' size, and on its case in ``images`` if it has one."""
    chosen = []
    for name in (name for name in operations if name in TIMED):
        chosen += cases(f"{name}/{TIMED[name]}", large=True)
        chosen += [images[name]] if name in images else []
    own = {case: found for case in chosen if (found := _best_time(port, case, LEAST_CALLS))}
    plain = _reference_times("texref", [c for c in own if c.size <= LARGEST_FOR_PLAIN], 1)
    compiled = _reference_times("texref.fast", list(own), LEAST_CALLS) if find_spec("numba") else {}
    return [Timing(case, *own[case], plain.get(case), compiled.get(case)) for case in own]


def _reference_times(module: str, chosen: list[Case], calls: int) -> dict[Case, float]:
    with Port(python_port(module), COMPILING_SECONDS) as reference:
        return {case: found[0] for case in chosen if (found := _best_time(reference, case, calls))}


def _best_time(port: Port, case: Case, least_calls: int) -> tuple[float, bool] | None:
    """Return the time of the quickest call and whether it includes JSON, or None on a failure."""
    outcomes: list[Outcome] = []
    end = time.monotonic() + LEAST_SECONDS
    while len(outcomes) < least_calls or time.monotonic() < end:
        outcomes.append(run_case(port, case))
        if outcomes[-1].status != Status.PASSED:
            return None
    seconds = [each.seconds for each in outcomes]
    # A coarse clock reads 0 for a short call. Then only the mean of the later calls says anything.
    best = min(seconds) or sum(seconds[1:]) / max(len(seconds) - 1, 1)
    return best, not all(each.timed for each in outcomes)

"""Tell a run's result to a person."""

import math
from collections.abc import Callable, Iterator

from texref.oracle.diagnosis import Diagnosis
from texref.oracle.image_runs import Checked
from texref.oracle.operations import SPEC_VERSION, builds_on
from texref.oracle.outcomes import FAILURES, Status
from texref.oracle.reports import summary
from texref.oracle.reports.failure import fields, format_lines
from texref.oracle.run import Run, tally
from texref.oracle.values import sides
from texref.text import counted, printable, some_of, table

Replay = Callable[[Diagnosis], str]
"""Gives the command that shows a failure again."""


def as_text(run: Run, replay: Replay) -> str:
    """Return the tables, each failure's diagnosis, and the verdict with what it covers."""
    total, largest = tally([*run.all_outcomes, *run.image_checks]), summary.largest(run)
    columns = [name for name, count in total.items() if count or name in ("passed", "failed")]
    absent = summary.not_offered(run)
    rows = [
        [
            name,
            *map(tally(each).get, columns),
            sides(largest[name].sides) if name in largest else "",
        ]
        for name, each in run.outcomes.items()
        if name not in absent
    ]
    parts = [table(["operation", *columns, "largest passed"], rows), *_images(run), *_timings(run)]
    parts += [_failure(run, operation, replay) for operation in run.diagnoses]
    notes = summary.notes(run)
    if total["lenient"]:
        notes.append("'lenient' counts invalid inputs that were not refused; --strict fails them")
    if total["not run"]:
        notes.append("an operation's cases are not run after a hang or many crashes")
    if notes:
        parts.append("\n".join(f"note: {printable(note)}" for note in notes))
    lines = [f"left out: {printable(line)}" for line in summary.left_out(run) or ["nothing"]]
    if top := max(largest.values(), key=lambda case: case.size, default=None):
        lines.insert(0, f"largest input that passed: {sides(top.sides)}, in {top.operation}")
    if mine := [each.pixels for each in run.image_checks if each.status == Status.PASSED]:
        lines.insert(0, f"largest of your images that passed: {sides(max(mine, key=math.prod))}")
    counts = ", ".join(f"{total[name]} {name}" for name in columns)
    lines.append(
        f"{'PASS' if run.passed else 'FAIL'} (spec {SPEC_VERSION}, {run.precision}): {counts}"
    )
    return "\n\n".join([*parts, "\n".join(lines)])


def _failure(run: Run, operation: str, replay: Replay) -> str:
    diagnosis = run.diagnoses[operation]
    files = [e.file for e in run.image_checks if e.operation == operation and e.status in FAILURES]
    failed = counted(tally(run.outcomes[operation])["failed"] + len(files), "case")
    images = [("images", some_of(files))] if files else []
    if diagnosis.earliest != operation and diagnosis.earliest in run.diagnoses:
        head = (
            f"FAIL {operation}: {failed}. Mend {diagnosis.earliest} first, where the fault begins."
        )
        return "\n".join([head, *[format_lines(images)] * bool(files)])
    lines = fields(diagnosis) + images
    if steps := [name for name in run.diagnoses if builds_on(operation, name)]:
        lines.append(("first", f"mend {', '.join(steps)}, which this builds on"))
    lines.append(("replay", replay(diagnosis)))
    return f"FAIL {operation}: {failed}. The smallest:\n{format_lines(lines)}"


def _images(run: Run) -> Iterator[str]:
    rows = []
    for name, worst in summary.worst_images(run).items():
        counts = tally([each for each in run.image_checks if each.operation == name])
        rows.append([name, worst.file, counts["passed"], counts["failed"], _share(worst)])
    if rows:
        yield table(["your images", "worst file", "passed", "failed", "error / tolerance"], rows, 2)


def _share(check: Checked) -> str:
    if check.status not in (Status.PASSED, Status.WRONG):
        return check.status.value
    return "differs" if math.isinf(check.share) else f"{check.share:.2g}"


def _timings(run: Run) -> Iterator[str]:
    def against(reference: float | None, own: float) -> list[str]:
        ratio = reference / own if reference and own else None
        shown = "-" if ratio is None else f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        return [_milliseconds(reference), shown]

    rows = [
        [
            each.case.operation,
            sides(each.case.sides),
            _milliseconds(each.port) + "*" * each.with_json,
            *against(each.plain, each.port),
            *against(each.compiled, each.port),
        ]
        for each in run.timings
    ]
    header = ["speed", "input", "port ms", "plain ms", "speed-up", "compiled ms", "speed-up"]
    lines = [table(header, rows)]
    if any(each.with_json for each in run.timings):
        lines.append('* includes JSON and pipes, because the replies have no "seconds"')
    if not any(each.compiled for each in run.timings):
        lines.append("the compiled reference needs numba")
    if rows:
        yield "\n".join(lines)


def _milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1000 * seconds:,.4f}"

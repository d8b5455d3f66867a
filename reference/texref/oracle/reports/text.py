"""Write the report of a run for a person to read."""

import math
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator

from texref.oracle.operations import SPEC_VERSION, builds_on
from texref.oracle.outcomes import FAILURES, Status
from texref.oracle.reports import Replay, largest_passed, left_out, not_offered, notes
from texref.oracle.reports.failure import diagnosis_lines, format_lines
from texref.oracle.run import Run, tally
from texref.oracle.values import format_shape
from texref.text import counted, printable, some_of, table

# PowerShell splits a bare word such as -Dname.x, so an option may hold no dot or colon.
BARE = re.compile(r"-[\w-]*|[\w./][\w./:+-]*")
# One shell or another acts on these even between double quotes.
ACTIVE = re.compile(r'["$`%!\u201c-\u201e]|\\\\|\\$|^$')


def as_text(run: Run, replay: Replay, show_lenient: bool = False) -> str:
    """Return the tables, each failure's diagnosis, and the verdict with what it covers."""
    total, largest, absent = run.counts(*run.outcomes), largest_passed(run), not_offered(run)
    shown = [name for name in total if total[name] and (name != "lenient" or show_lenient)]
    columns = list(dict.fromkeys(["passed", "failed", *shown]))
    sizes = {name: format_shape(case.sides) for name, case in largest.items()}
    counts = {name: run.counts(name) for name in run.outcomes if name not in absent}
    if absent:
        counts["not offered"] = run.counts(*absent)
    rows = [[name, *map(counts[name].get, columns), sizes.get(name, "")] for name in counts]
    parts = [table(["operation", *columns, "largest passed"], rows), *_images(run), *_timings(run)]
    parts += [_failure(run, operation, replay) for operation in run.diagnoses]
    remarks = notes(run)
    if "lenient" in columns:
        remarks.append("'lenient' counts invalid inputs that were not refused; --strict fails them")
    if "not run" in columns:
        remarks.append("an operation's cases are not run after a hang or many crashes")
    if remarks:
        parts.append("\n".join(f"note: {printable(note)}" for note in remarks))
    lines = []
    if passed := [each.pixels for each in run.image_checks if each.status == Status.PASSED]:
        lines.append(
            f"largest of your images that passed: {format_shape(max(passed, key=math.prod))}"
        )
    if top := max(largest, key=lambda name: largest[name].size, default=None):
        lines.append(f"largest input that passed: {sizes[top]}, in {top}")
    lines += [f"left out: {printable(line)}" for line in left_out(run) or ["nothing"]]
    verdict = f"{'PASS' if run.passed else 'FAIL'} (spec {SPEC_VERSION}, {run.precision})"
    lines.append(f"{verdict}: {', '.join(f'{total[name]} {name}' for name in columns)}")
    return "\n\n".join([*parts, "\n".join(lines)])


def command_line(words: Iterable[str]) -> str:
    """Join words into a command that can be pasted into sh, cmd and PowerShell alike.

    A word that no quoting suits everywhere is quoted for this system's shell.
    """
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if BARE.fullmatch(word):
        return word
    if not ACTIVE.search(word):
        return f'"{word}"'
    if sys.platform == "win32":
        return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)  # A space forces quotes.
    return shlex.quote(word)


def _failure(run: Run, operation: str, replay: Replay) -> str:
    diagnosis = run.diagnoses[operation]
    head = f"FAIL {operation}: {counted(run.counts(operation)['failed'], 'case')}."
    files = [e.file for e in run.image_checks if e.operation == operation and e.status in FAILURES]
    images = [("images", some_of(files))] if files else []
    if diagnosis.earliest != operation and diagnosis.earliest in run.diagnoses:
        head += f" Mend {diagnosis.earliest} first, where the fault begins."
        return f"{head}\n{format_lines(images)}".rstrip()
    lines = diagnosis_lines(diagnosis) + images
    if stages := [name for name in run.diagnoses if builds_on(operation, name)]:
        lines.append(("first", f"mend {', '.join(stages)}, which this builds on"))
    lines.append(("replay", replay(diagnosis)))
    return f"{head} The smallest:\n{format_lines(lines)}"


def _images(run: Run) -> Iterator[str]:
    """Yield the table of the porter's own images, if any were judged."""
    rows = []
    for name in run.outcomes:
        judged = [
            e
            for e in run.image_checks
            if e.operation == name and e.status in (Status.PASSED, *FAILURES)
        ]
        if worst := max(judged, key=lambda e: (e.status in FAILURES, e.share), default=None):
            share = "differs" if math.isinf(worst.share) else f"{worst.share:.2g}"
            if worst.status not in (Status.PASSED, Status.WRONG):
                share = worst.status.value
            rows.append([name, worst.file, tally(judged)["passed"], tally(judged)["failed"], share])
    if rows:
        yield table(["your images", "worst file", "passed", "failed", "error / tolerance"], rows, 2)


def _timings(run: Run) -> Iterator[str]:
    """Yield the table of speeds, if any were measured."""
    rows = []
    for timing in run.timings:
        mark = "*" if timing.with_json else ""
        row = [timing.case.operation, format_shape(timing.case.sides)]
        row.append(_milliseconds(timing.port) + mark)
        for reference in (timing.plain, timing.compiled):
            ratio = timing.speed_up(reference)
            shown = "-" if ratio is None else f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
            row += [_milliseconds(reference), shown]
        rows.append(row)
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

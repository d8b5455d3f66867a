"""Mark one student or a whole class: choose the file for each part, run it, and score it."""

import importlib.util
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from texref.course.exercises import (
    EXERCISES,
    FAST_NAMES,
    PARTS,
    PORT,
    PORTED,
    PROPERTIES,
    Lab,
    module_name,
)
from texref.course.scoring import (
    NOT_STARTED,
    Mark,
    StudentFunction,
    mark_function,
    mark_ported,
    mark_properties,
)
from texref.course.students import Student
from texref.course.submission import answers, copies_of, has_work, is_for, parse
from texref.course.uploads import File
from texref.course.worker import Worker
from texref.engine.workers import in_processes
from texref.oracle import check_reference
from texref.oracle.ports.process import PortError
from texref.text import some_of, with_bar

TIMEOUT = 10.0
COULD_NOT_RUN = "the code could not be run"
MarksOrReason = list[Mark] | str  # A student's marks, or why there are none.


def check_installation(parts: Collection[str], files: Sequence[File]) -> None:
    """Refuse to mark where a fault of this installation would be blamed on a student."""
    check_reference()
    installed = all(map(importlib.util.find_spec, ("hypothesis", "pytest")))
    if not installed and PROPERTIES in parts and any(has_work(f, PROPERTIES) for f in files):
        raise ImportError("exercise 13 needs two more packages: pip install hypothesis pytest")
    trees = (parse(cell) for file in files if file.is_notebook for cell in file.cells)
    if not importlib.util.find_spec("IPython") and any(isinstance(t, SyntaxError) for t in trees):
        raise ImportError("reading notebooks needs one more package: pip install ipython")


def why_unmarkable(files: Sequence[File]) -> str:
    """Say why some files are no lab at all, or nothing if they are one."""
    if any(is_for(file, part) for file in files for part in PARTS):
        return ""
    if problems := [f"{file}: {file.problem}" for file in files if file.problem]:
        return some_of(problems)
    return f"there is no exercise among {some_of(files)}" if files else "there are no files"


@dataclass(frozen=True)
class Grader:
    """Marks a ``lab``. ``seed`` chooses the random inputs, and ``timeout`` limits one call."""

    lab: Lab = field(default_factory=Lab.usual)
    seed: int = 0
    timeout: float = TIMEOUT
    scratch: str | None = None  # Workers run in new folders inside this one.

    def grade(self, files: Sequence[File], only: Sequence[str] = ()) -> Iterator[Mark]:
        """Yield one student's mark for each part that is set, or for ``only`` some."""
        worth = self.lab.narrowed(only).marks
        # With some of exercises 1 to 12 named, exercise 13 looks for their mistakes alone.
        tested = worth if set(only) & set(EXERCISES) else self.lab.marks
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            marker = _Marker(Worker(files, self.timeout, Path(folder)), self.seed, tested)
            try:
                for part in worth:
                    yield replace(marker.mark(part), part=part, out_of=worth[part])
            finally:
                marker.worker.stop()

    def grade_class(
        self, students: list[Student], only: Sequence[str], jobs: int
    ) -> list[MarksOrReason]:
        """Return each student's result, using up to ``jobs`` processes."""
        with tempfile.TemporaryDirectory(prefix="texref-", ignore_cleanup_errors=True) as scratch:
            work = partial(replace(self, scratch=scratch)._result, only)
            if min(jobs, len(students)) == 1:
                return list(with_bar(map(work, students), len(students), "students", True))
            with closing(in_processes(work, students, min(jobs, len(students)))) as results:
                return list(with_bar(results, len(students), "students", True))

    def _result(self, only: Sequence[str], student: Student) -> MarksOrReason:
        """Mark one student of a class, or say why that cannot be done."""
        if student.rivals:
            return (
                f"{' and '.join(student.rivals)} answer the same exercise, and may be two people. "
                "If so, give --groups or put each in a folder at the top. If not, give --best-copy"
            )
        try:
            return why_unmarkable(student.files) or list(self.grade(student.files, only))
        except (PortError, OSError, RecursionError) as error:  # One student must not stop a class.
            return f"the grader failed: {error}"


class _Marker:
    """Marks each part of one student's lab once. Properties must catch mistakes in ``tested``."""

    def __init__(self, worker: Worker, seed: int, tested: Collection[str]) -> None:
        self.worker, self.seed, self.tested = worker, seed, tested
        self.mark = cache(self._mark_best_copy)

    def _mark_best_copy(self, part: str) -> Mark:
        """Mark each file that may count for a part, and return the best mark."""
        files = self.worker.files
        if not (copies := copies_of(part, files)):
            if any(is_for(f, part) or (part == PROPERTIES and f.is_notebook) for f in files):
                return Mark(0, NOT_STARTED)
            return Mark(0, f"there is no file {module_name(part)}.py")
        marks = {file: self._mark_file(file, part) for file in copies}
        chosen = max(copies, key=lambda file: marks[file].share)
        best = replace(marks[chosen], file=str(chosen))
        if others := [str(f) for f in files if f.cells != chosen.cells and has_work(f, part)]:
            best.feedback.append(("copies", f"{chosen} counts, and not {some_of(others)}"))
        if not chosen.is_notebook and "\ufffd" in chosen.cells[0] and "\0" not in chosen.cells[0]:
            best.feedback.append(("note", f"save {chosen} as UTF-8, or Python will not run it"))
        return best

    def _mark_file(self, file: File, part: str) -> Mark:
        """Mark a part in one file. If marks are lost, also tell what failed outside functions."""
        try:
            loaded = self.worker.ask(file, "load")
        except PortError as error:
            return Mark(0, COULD_NOT_RUN, [("error", str(error))])
        defined = loaded["functions"]
        if part == PROPERTIES:
            mark = mark_properties(self.worker, file, loaded["tests"], self.tested)
        elif part == PORT:
            names = FAST_NAMES if {*FAST_NAMES} & {*defined} else PORTED
            mark = _averaged(
                {each: self._mark_function(file, part, each, defined) for each in names}
            )
        else:
            mark = self._mark_function(file, part, part, defined)
        causes = [why for name, why in loaded["why missing"].items() if answers(name, part)]
        errors = list(dict.fromkeys(causes + loaded["errors"]))[:3]
        if errors and mark.share < 1:
            summary = mark.summary if mark.feedback else COULD_NOT_RUN
            feedback = [("error", error) for error in errors] + mark.feedback
            return replace(mark, summary=summary, feedback=feedback)
        return mark

    def _mark_function(self, file: File, part: str, name: str, defined: list[str]) -> Mark:
        if name not in defined:
            return Mark(0, f"there is no function {name}")
        function = StudentFunction(self.worker, file, name, part, lambda n: self.mark(n).share == 1)
        mark = (mark_ported if part == PORT else mark_function)(function, self.seed)
        if function.stopped:  # What it left in memory must not cost the next function.
            self.worker.stop()
        return mark


def _averaged(marks: dict[str, Mark]) -> Mark:
    """Join the marks of the port's functions, which are worth the same."""
    feedback = []
    for name, mark in marks.items():
        if mark.feedback:
            feedback += [("function", name), *mark.feedback]
    summary = "; ".join(f"{name}: {mark.summary}" for name, mark in marks.items())
    share = sum(mark.share for mark in marks.values()) / len(marks)
    return Mark(share, summary, feedback, any(mark.secret for mark in marks.values()))
